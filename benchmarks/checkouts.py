"""Running any checkout of this project from this Python, which must have its dependencies."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.load import KEY
from tests.redis_servers import RedisServer, wait_until
from tests.service.http.servers import Service

THIS = Path(__file__).resolve().parents[1]
PACKAGES = ("core", "training", "service", "cli")

_STEPS = 20  # A network is as quick to run after a few steps of training as after all.


def python_path(checkout: Path) -> dict[str, str]:
    if not all((checkout / package).is_dir() for package in PACKAGES):
        sys.exit(f"{checkout} is no checkout of this project")
    return {"PYTHONPATH": os.pathsep.join(str(checkout.resolve() / p) for p in PACKAGES)}


@contextmanager
def served(checkouts: Sequence[Path], file: Path) -> Iterator[list[tuple[Service, str]]]:
    """For each checkout, a worker that serves its own model of the file, and its Redis's URL."""
    for ending in signal.SIGTERM, signal.SIGHUP:  # These must stop the servers too.
        signal.signal(ending, signal.default_int_handler)
    paths = list(map(python_path, checkouts))
    with ExitStack() as stack:
        urls, trainings = [], []
        for path in paths:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            urls.append(stack.enter_context(RedisServer(folder)).url)
            options = "--store", urls[-1], "--force", f"--set=steps={_STEPS}"
            command = [sys.executable, "-m", "rgnn_cli", "train", str(file.resolve()), *options]
            training = subprocess.Popen(
                command, cwd=folder, env=os.environ | path, stdout=sys.stderr
            )
            trainings.append(training)
            stack.callback(training.wait)  # After an interrupt, Popen's own exit would not wait.
            stack.callback(training.terminate)
        if any(training.wait() for training in trainings):
            sys.exit("rgnn train failed")

        services = [Service(url, api_key=KEY) for url in urls]
        for service, path in zip(services, paths, strict=True):
            service.environment |= path
            stack.enter_context(service)
        wait_until(lambda: all(s.api.get("/readyz").is_success for s in services), seconds=120)
        yield list(zip(services, urls, strict=True))
