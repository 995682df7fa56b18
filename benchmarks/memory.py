"""A command's memory, with that of the processes that it starts."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

GB = 1e9


def resident(pid: int | None = None) -> int:
    """Bytes in memory now, of this process unless another is named."""
    return psutil.Process(pid).memory_info().rss


def high_water(pid: int) -> int:
    """Its most bytes so far. It needs Linux, as `ru_maxrss` would start at the parent's."""
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0  # A process that has ended has none.


def with_children(pid: int) -> int:
    """Bytes in memory now. Mapped files count, and a page that several share counts once.

    It needs Linux.
    """
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total
