"""Time whole runs of `rgnn train FILE`, alone or in turns with another checkout of this project.

python -m benchmarks.training hotels.parquet --against ../rgnn-0.1.0
python -m benchmarks.tiling beer 1000000 million.jsonl
python -m benchmarks.training million.jsonl --against ../rgnn-0.1.0 --rounds 1

Both checkouts run in this Python, which must have the dependencies of each. It needs Linux.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.checkouts import THIS, python_path
from benchmarks.memory import GB, high_water, with_children
from benchmarks.tiling import write
from rgnn_cli.sample import sample_shop

WARM_UP_REVIEWS = 500


class Cost(NamedTuple):
    seconds: float
    memory: int  # of all the run's processes together, sampled
    coordinator: int


def run(checkout: Path, file: Path) -> Cost:
    """Import, train and publish into a new store. Each line of progress is shown with its time."""
    env = os.environ | python_path(checkout)
    command = [sys.executable, "-m", "rgnn_cli", "train", file, "--store", "rgnn.db", "--force"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    start, together, own = time.monotonic(), [0], 0

    def relay(process: subprocess.Popen) -> None:
        for line in process.stdout:
            figures = f"{time.monotonic() - start:6.0f} s{together[-1] / GB:6.2f}{own / GB:6.2f} GB"
            print(f"{figures}  {line}", end="", file=sys.stderr, flush=True)

    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, env=env, **output) as process,
        ThreadPoolExecutor(1) as beside,
    ):
        beside.submit(relay, process)
        while process.poll() is None:
            together.append(with_children(process.pid))
            own = max(own, high_water(process.pid))
            time.sleep(0.5)
        seconds = time.monotonic() - start
    if process.returncode:
        sys.exit(f"rgnn train failed in {checkout}")
    return Cost(seconds, max(together), own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--against", type=Path, help="the checkout to compare with")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    checkouts = {"this": THIS}
    if other := arguments.against:
        checkouts["other"] = other.resolve()
        with TemporaryDirectory() as folder:  # Release 0.1.0 compiles loops on its first training.
            write(sample_shop()[:WARM_UP_REVIEWS], few := Path(folder, "few.jsonl"))
            for checkout in checkouts.values():
                run(checkout, few)

    costs: dict[str, list[Cost]] = {name: [] for name in checkouts}
    for turn in range(arguments.rounds):
        for name in sorted(checkouts, reverse=turn % 2 == 0):
            costs[name].append(cost := run(checkouts[name], arguments.file.resolve()))
            memory = f"{cost.memory / GB:.2f} GB, the coordinator {cost.coordinator / GB:.2f}"
            print(f"{name:6}{cost.seconds:8.1f} s, {memory}", flush=True)
    for field in ("seconds", "memory") if other else ():
        pairs = zip(costs["this"], costs["other"], strict=True)
        ratios = [getattr(ours, field) / getattr(theirs, field) for ours, theirs in pairs]
        print(f"{field}, this ÷ other: {median(ratios):.2f} ({min(ratios):.2f}-{max(ratios):.2f})")


if __name__ == "__main__":
    main()
