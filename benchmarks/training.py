"""Time whole runs of `rgnn train FILE`, in turns with another checkout of this project.

python -m benchmarks.training ../rgnn-0.1.0 hotels
python -m benchmarks.training ../rgnn-0.1.0 beer --reviews 1000000 --rounds 1
python -m benchmarks.training ../rgnn-0.1.0 music --first-run

Both checkouts run in this Python, which must have the dependencies of each. It needs Linux.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.real_sets import data_file, load
from benchmarks.scale import GB, high_water
from benchmarks.tiling import tiled, write

PACKAGES = ("core", "training", "service", "cli")
WARM_UP_REVIEWS = 500


def run(checkout: Path, file: Path, first_run: bool = False) -> tuple[float, int]:
    """The seconds and peak bytes of importing, training and publishing into a new store."""
    with TemporaryDirectory() as folder:
        env = os.environ | {"PYTHONPATH": os.pathsep.join(str(checkout / p) for p in PACKAGES)}
        if first_run:
            env |= {"NUMBA_CACHE_DIR": folder, "PYTHONPYCACHEPREFIX": folder}
        command = [sys.executable, "-m", "rgnn_cli", "train", file, "--store", "rgnn.db", "--force"]
        start, peak = time.monotonic(), 0
        with subprocess.Popen(command, cwd=folder, env=env, stdout=sys.stderr) as process:
            while process.poll() is None:
                peak = max(peak, high_water(process.pid))
                time.sleep(0.1)
        if process.returncode:
            sys.exit(f"rgnn train failed in {checkout}")
        return time.monotonic() - start, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    parser.add_argument("data")
    parser.add_argument("--reviews", type=int, help="repeat the set under new ids to this size")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--first-run", action="store_true", help="with no compiled code cached")
    arguments = parser.parse_args()
    checkouts = {"this": Path(__file__).resolve().parents[1], "other": arguments.other.resolve()}
    if not all((checkouts["other"] / package).is_dir() for package in PACKAGES):
        parser.error(f"{arguments.other} is no checkout of this project")

    with TemporaryDirectory() as folder:
        file, reviews = data_file(arguments.data).resolve(), load(arguments.data).reviews
        if arguments.reviews:
            write(tiled(reviews, arguments.reviews), file := Path(folder, "tiled.jsonl"))
        if not arguments.first_run:
            write(reviews[:WARM_UP_REVIEWS], few := Path(folder, "few.jsonl"))
            for checkout in checkouts.values():
                run(checkout, few)
        ratios = []
        for turn in range(arguments.rounds):
            seconds = {}
            for name in sorted(checkouts, reverse=turn % 2 == 1):
                seconds[name], peak = run(checkouts[name], file, arguments.first_run)
                print(f"{name:6}{seconds[name]:8.1f} s{peak / GB:7.2f} GB", flush=True)
            ratios.append(seconds["this"] / seconds["other"])
    print(f"this ÷ other: {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
