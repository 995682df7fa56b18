"""Import, train and publish a real set tiled to each size, on Redis; then start serving it.

python -m benchmarks.scale beer 100000 1000000 [--crowd 200000]

It reads memory from /proc, so it needs Linux.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.load import KEY, Load
from benchmarks.memory import GB, high_water, resident, with_children
from benchmarks.real_sets import load
from benchmarks.tiling import by_strangers, tiled, write
from rgnn.review import Review
from rgnn_service.recommender import Recommender
from tests.redis_servers import RedisServer, wait_until
from tests.service.http.servers import Service

STARTS = 3


def run(redis: RedisServer, *arguments: str | Path) -> dict[str, float]:
    """A command's minutes, its own peak memory, and the sampled peak with workers and Redis."""
    start, peak, together = time.monotonic(), 0, 0
    command = [sys.executable, "-m", "rgnn_cli", *arguments, "--store", redis.url]
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        while process.poll() is None:
            peak = max(peak, high_water(process.pid))
            together = max(together, with_children(process.pid) + resident(redis.process.pid))
            time.sleep(1)
    if process.returncode:
        sys.exit(f"rgnn {arguments[0]} failed")
    return {
        f"{arguments[0]}, minutes": (time.monotonic() - start) / 60,
        f"{arguments[0]}, peak GB": peak / GB,
        f"{arguments[0]}, peak GB with workers and Redis": together / GB,
    }


def redis_bytes(redis: RedisServer) -> int:
    memory = redis.client.info("memory")
    return int(memory["used_memory"] - memory["mem_not_counted_for_evict"])


def serve(redis: RedisServer, texts: Sequence[Review]) -> dict[str, float]:
    """The time until /readyz, and the memory then and after predictions and writes."""
    with Recommender(redis.url) as recommender:
        users = [user for user, _ in recommender.store.reviews.revisions("user")]
        items = recommender.search("item", limit=1_000)
    pairs = [{"user": user, "item": items[k % len(items)]} for k, user in enumerate(users)]
    batches = [{"pairs": pairs[k : k + 1_000]} for k in range(0, len(pairs), 1_000)]
    said = [{"rating": review.rating, "text": review.text} for review in texts[:5_000]]
    posts = [pair | body for pair, body in zip(pairs, said, strict=False)]
    seconds = []
    for turn in range(STARTS):
        start = time.monotonic()
        with Service(redis.url, api_key=KEY) as service:
            wait_until(lambda: service.api.get("/readyz").is_success, seconds=600)
            seconds.append(time.monotonic() - start)
            ready = resident(service.process.pid)
            if turn == STARTS - 1:
                Load(service.url, [("POST", "/predict/batch", b) for b in batches], 4).run(5)
                Load(service.url, [("POST", "/reviews", post) for post in posts]).run(10)
                busy = resident(service.process.pid)
    return {
        "seconds to ready": median(seconds),
        "serving, GB when ready": ready / GB,
        "serving, GB after load": busy / GB,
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
            **serve(redis, reviews),
        }
        if crowd:
            write(by_strangers(reviews, crowd), file)
            run(redis, "import", file)
            figures |= {
                f"{crowd:,} more users: {name}": x for name, x in serve(redis, reviews).items()
            }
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
        print(*(f"  {name:50}{x:12,.3f}" for name, x in figures.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
