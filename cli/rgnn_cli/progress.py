"""Progress on standard error: a bar with the time left on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from rgnn.progress import Progress
from rgnn_cli import output

SECONDS_BETWEEN_LINES = 10.0


class Lines:
    """A line when a stage begins, and another now and then while it lasts."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._begun: set[str] = set()
        self._written = clock()

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if stage not in self._begun:
            self._begun.add(stage)
            output.note(stage)
        elif self._clock() - self._written >= SECONDS_BETWEEN_LINES:
            output.note(f"{stage}: {_amount(done, total)}" if done else stage)
        else:
            return
        self._written = self._clock()


class Bar:
    """One line that follows the current stage."""

    def __init__(self, console: Console) -> None:
        self.display = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TextColumn("{task.fields[amount]}"),
            bars.TimeRemainingColumn(compact=True),
            console=console,
            transient=True,
            redirect_stdout=False,
        )
        self._stage: str | None = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if stage != self._stage:
            for finished in self.display.task_ids:
                self.display.remove_task(finished)
            self._task = self.display.add_task(output.inert(stage), total=total, amount="")
            self._stage = stage
        self.display.update(self._task, completed=done, total=total, amount=_amount(done, total))


@contextmanager
def shown() -> Iterator[Progress]:
    """Print results after the block, since the bar holds the terminal's last line until then."""
    console = Console(stderr=True)
    if sys.stderr.isatty() and console.is_interactive:
        bar = Bar(console)
        with bar.display:
            yield bar
    else:
        yield Lines()


def _amount(done: int, total: int | None) -> str:
    if total:
        return f"{done:,} of {total:,}"
    return f"{done:,}" if done else ""
