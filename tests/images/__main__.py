"""`make images`: build both images, and take them from an empty Redis to recommendations.

It needs only Python's standard library and the engine.
"""

import argparse
import secrets
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.images.engines import ENGINES

IMAGES = {"serving": "rgnn-serving", "training": "rgnn-training"}
INSIDE = Path(__file__).with_name("inside.py").read_text()
SECONDS_TO_START = 120


def announce(step):
    print(f"\n== {step}", flush=True)


def inside(*arguments):
    return ["python", "-c", INSIDE, *arguments]


@contextmanager
def running(command):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


class Deployment:
    def __init__(self, engine, stack):
        self.engine, self.stack, self.variables = engine, stack, {}

    def rgnn(self, target, *arguments):
        return [*self.engine.config(IMAGES[target])["Entrypoint"], *arguments]

    def run(self, target, program, stdin=b"", check=True, **options):
        with self.engine.container(IMAGES[target], program, self.variables) as command:
            ran = subprocess.run(command, input=stdin, **options)
        if check and ran.returncode:
            sys.exit(f"That failed in {IMAGES[target]}, with status {ran.returncode}")
        return ran

    def read(self, target, program):
        return self.run(target, program, stdout=subprocess.PIPE).stdout

    def start(self, target, program):
        container = self.engine.container(IMAGES[target], program, self.variables)
        return self.stack.enter_context(running(self.stack.enter_context(container)))

    def start_redis(self, port):
        password, folder = secrets.token_hex(), self.stack.enter_context(TemporaryDirectory())
        options = f"--bind 127.0.0.1 --port {port} --requirepass {password} --loglevel warning"
        options += " --appendonly yes --appendfsync always"
        self.stack.enter_context(running([*self.engine.redis(folder), *options.split()]))
        self.variables["RGNN_STORE"] = f"redis://:{password}@127.0.0.1:{port}/0"

    def start_api(self, port):
        key = secrets.token_hex()
        self.variables |= {"RGNN_HOST": "127.0.0.1", "RGNN_PORT": port, "RGNN_API_KEY": key}
        self.variables["RGNN_LOG_LEVEL"] = "warning"
        api = self.start("serving", self.rgnn("serving", "serve", "--workers", "2"))
        _, *health_check = self.engine.config(IMAGES["serving"])["Healthcheck"]["Test"]
        deadline = time.monotonic() + SECONDS_TO_START
        while self.run("serving", health_check, check=False, capture_output=True).returncode:
            if api.poll() is not None or time.monotonic() > deadline:
                sys.exit("The service did not become healthy")
            time.sleep(1)


def main_job(deployment, data):
    ports = deployment.read("serving", inside("free_ports", "3")).decode().split()
    redis_port, api_port, scheduler_port = ports

    announce("Starting Redis and the service")
    deployment.start_redis(redis_port)
    deployment.start_api(api_port)

    announce("Importing and training")
    reviews = data.read_bytes() if data else deployment.read("training", inside("sample_reviews"))
    deployment.run("training", deployment.rgnn("training", "import", "-"), stdin=reviews)
    deployment.run("training", deployment.rgnn("training", "train"))
    deployment.run("serving", inside("visit", "first-newcomer"))

    announce("Training again, on Dask")
    scheduler = f"tcp://127.0.0.1:{scheduler_port}"
    on_loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    deployment.start("training", ["dask", "scheduler", "--port", scheduler_port, *on_loopback])
    deployment.start("training", ["dask", "worker", scheduler, "--nthreads", "1", *on_loopback])
    deployment.run("training", inside("wait_for_worker", scheduler))
    deployment.run("training", deployment.rgnn("training", "train", "--cluster", scheduler))
    deployment.run("serving", inside("visit", "second-newcomer"))


def main():
    parser = argparse.ArgumentParser(prog="make images", allow_abbrev=False)
    parser.add_argument("--engine", choices=ENGINES, required=True)
    parser.add_argument("--data", type=Path)
    given, build_options = parser.parse_known_args()
    engine = ENGINES[given.engine]
    for target, image in IMAGES.items():
        announce(f"Building {image}")
        engine.build("--target", target, "--tag", image, *build_options)
    with ExitStack() as stack:
        deployment = Deployment(engine, stack)
        announce("Examining the images")
        sizes = {t: deployment.read(t, inside("examine", t)).decode().strip() for t in IMAGES}
        main_job(deployment, given.data)
        announce("Stopping the containers, which buildah reports as errors")
    announce("Both images work")
    for target, size in sizes.items():
        print(f"{IMAGES[target]}: {size}")


main()
