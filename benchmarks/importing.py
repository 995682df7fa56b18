"""CPU time and peak memory of reading a file, and of one ten times as long. Needs Linux.

python -m benchmarks.importing [ROWS]
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.memory import high_water
from rgnn.files import check, to_json_line
from rgnn_cli.sample import sample_shop


def write_files(folder: Path, rows: int) -> list[Path]:
    import polars as pl  # not at the top, where it would count in every reader's memory

    shop = pl.read_ndjson(b"".join(map(to_json_line, sample_shop())))
    frame = shop.sample(rows, with_replacement=True, seed=0)
    frame = frame.with_columns(user=pl.format("shopper-{}", pl.int_range(rows)))
    writers = {
        "csv": frame.write_csv,
        "jsonl": frame.write_ndjson,
        "json": frame.write_json,
        "parquet": frame.write_parquet,
    }
    for suffix, write in writers.items():
        write(folder / f"reviews.{suffix}")
    return [folder / f"reviews.{suffix}" for suffix in writers]


def measure(path: Path) -> str:
    start = time.process_time()
    with check(path) as checked:
        count = sum(1 for _ in checked.changes())
    seconds = time.process_time() - start
    peak = high_water(os.getpid())
    return f"{path.suffix[1:]:8}{count:>10,} reviews{seconds:7.1f} s{peak // 2**20:5} MiB"


def main(rows: int) -> None:
    for size in (rows, 10 * rows):
        with TemporaryDirectory() as folder:
            for path in write_files(Path(folder), size):
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
                    print(fresh_process.submit(measure, path).result(), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
