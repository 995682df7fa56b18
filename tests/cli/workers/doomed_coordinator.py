"""Keeps a value with local processes, and then waits for a task that never ends.

python -m tests.cli.workers.doomed_coordinator MARKER
"""

import signal
import sys
from pathlib import Path

from rgnn_cli.main import unwind_on_signals
from rgnn_cli.workers.local import local_processes
from tests.cli.workers import tasks

if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda number, _: sys.exit(128 + number))
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under `nohup`.
    unwind_on_signals()
    with local_processes(1, {}) as workers:
        kept = workers.share("the words of a review")
        workers.run(tasks.hang, Path(sys.argv[1]))
