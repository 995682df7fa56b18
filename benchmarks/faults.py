"""The fault test at full length. It exits with 1 if anything was lost or left wrong.

python -m benchmarks.faults [--store sqlite|redis] [--seed N]
"""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from rgnn.scale import Scale
from rgnn_cli.sample import sample_shop
from rgnn_training.settings import Settings
from rgnn_training.train import train
from tests.production.storm import storm


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=["sqlite", "redis"], help="default: one, then the other")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--writes", type=int, default=20_000)
    parser.add_argument("--seconds", type=int, default=1_800, help="the most that a storm lasts")
    limits = vars(parser.parse_args())
    kinds = [kind] if (kind := limits.pop("store")) else ["sqlite", "redis"]

    shop = sample_shop()
    trained = train(shop, Scale(), Settings(steps=60))  # how good it is does not matter here
    failed = False
    for kind in kinds:
        start = time.monotonic()
        with TemporaryDirectory() as folder:
            outcome = storm(kind, Path(folder), shop, trained, **limits)
        kills = ", ".join(f"{count} {victim}" for victim, count in sorted(outcome.kills.items()))
        print(
            f"{kind}, {time.monotonic() - start:.0f} s",
            f"  kills: {outcome.kills.total()} ({kills}); completed publishes: {outcome.publishes}",
            f"  writes: {outcome.acknowledged:,} acknowledged, {outcome.failed:,} attempts failed",
            f"  backlog: {outcome.backlog:,} steps, gone in {outcome.seconds_to_settle:.1f} s",
            f"  problems: {len(outcome.problems)}",
            *(f"    {problem}" for problem in outcome.problems[:20]),
            sep="\n",
            flush=True,
        )
        failed |= bool(outcome.problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
