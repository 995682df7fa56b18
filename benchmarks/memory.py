"""A command's memory, with that of the processes that it starts. It needs Linux."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

GB = 1e9


def resident(pid: int) -> int:
    """Bytes in memory now."""
    return _status(pid, "VmRSS")


def high_water(pid: int) -> int:
    """Its most bytes so far. `ru_maxrss` would start at the parent's."""
    return _status(pid, "VmHWM")


def with_children(pid: int) -> int:
    """Bytes in memory now. Mapped files count, and a page that several share counts once."""
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def _status(pid: int, name: str) -> int:
    found = re.search(rf"{name}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0  # none once the process has ended
