"""Import, train and publish a real set tiled to each size, on Redis; then start serving it.

python -m benchmarks.scale beer 100000 1000000
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.load import KEY, Load
from benchmarks.real_sets import load
from benchmarks.tiling import by_strangers, tiled, write
from rgnn_service.recommender import Recommender
from tests.redis_servers import RedisServer, wait_until
from tests.service.http.servers import Service

GB = 1e9


def resident(pid: int) -> int:
    """Bytes in memory of a process and its children, with what they share counted once."""
    try:
        family = [process := psutil.Process(pid), *process.children(recursive=True)]
        return sum(member.memory_full_info().pss for member in family)
    except psutil.NoSuchProcess:
        return 0


def run(redis: RedisServer, *arguments: str | Path) -> dict[str, float]:
    """A command's minutes, its own peak memory, and the sampled peak together with Redis."""
    start, together = time.monotonic(), 0
    command = [sys.executable, "-m", "rgnn_cli", *arguments, "--store", redis.url]
    process = subprocess.Popen(command, stdout=sys.stderr)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        together = max(together, resident(process.pid) + resident(redis.process.pid))
        time.sleep(1)
    if ended[1]:
        sys.exit(f"rgnn {arguments[0]} failed")
    return {
        f"{arguments[0]}, minutes": (time.monotonic() - start) / 60,
        f"{arguments[0]}, peak GB": ended[2].ru_maxrss * 1024 / GB,
        f"{arguments[0]}, peak GB with Redis": together / GB,
    }


def redis_bytes(redis: RedisServer) -> int:
    memory = redis.client.info("memory")
    return int(memory["used_memory"] - memory["mem_not_counted_for_evict"])


def serve(redis: RedisServer) -> dict[str, float]:
    """From the start of the process to /readyz, and memory then and after varied predictions."""
    with Recommender(redis.url) as recommender:
        users = [user for user, _ in recommender.store.reviews.revisions("user")]
        items = recommender.search("item", limit=1_000)
    pairs = [{"user": user, "item": items[k % len(items)]} for k, user in enumerate(users)]
    batches = [{"pairs": pairs[k : k + 1_000]} for k in range(0, len(pairs), 1_000)]
    seconds = []
    for _ in range(3):
        start = time.monotonic()
        with Service(redis.url, api_key=KEY) as service:
            wait_until(lambda: service.api.get("/readyz").is_success, seconds=600)
            seconds.append(time.monotonic() - start)
            ready = resident(service.process.pid)
            Load(service.url, [("POST", "/predict/batch", b) for b in batches], 4).run(5)
            busy = resident(service.process.pid)
    return {
        "seconds to ready": median(seconds),
        "serving, GB when ready": ready / GB,
        "serving, GB after predictions": busy / GB,
    }


def measure(name: str, size: int, folder: Path, crowd: int) -> dict[str, float]:
    reviews = load(name).reviews
    write(tiled(reviews, size), file := folder / "reviews.jsonl")
    with RedisServer(folder / "redis") as redis:
        empty = redis_bytes(redis)
        figures = run(redis, "import", file)
        imported = redis_bytes(redis)
        figures |= run(redis, "train", "--artifacts", folder)
        with Recommender(redis.url) as recommender:
            status = recommender.status()
        [bundle] = folder.glob("model-*.zip")
        profiles = redis_bytes(redis) - imported - bundle.stat().st_size
        figures = {
            "users": status.users,
            "items": status.items,
            **figures,
            "Redis bytes a review": (imported - empty) / status.reviews,
            "Redis bytes a profile": profiles / (status.users + status.items),
            **serve(redis),
        }
        if crowd:
            write(by_strangers(reviews, crowd), file)
            run(redis, "import", file)
            figures |= {f"{crowd:,} more users: {name}": x for name, x in serve(redis).items()}
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("sizes", nargs="+", type=int)
    parser.add_argument("--crowd", type=int, default=0, help="users to add, with no new item")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        with TemporaryDirectory() as folder:
            figures = measure(arguments.data, size, Path(folder), arguments.crowd)
        print(f"{arguments.data}, {size:,} reviews")
        print(*(f"  {name:50}{x:12,.2f}" for name, x in figures.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
