"""The chart's API container as a local process: its own arguments and variables, on loopback."""

import subprocess
from contextlib import ExitStack

import httpx
import pytest

from tests.deploy.chart import EVERYTHING, container, pods, render, variables
from tests.production.processes import RGNN, environment
from tests.redis_servers import RedisServer


@pytest.fixture(scope="package")
def redis(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis"), password="secret") as server:
        yield server


@pytest.fixture(scope="package")
def api(redis):
    pod = pods(render(EVERYTHING))["api"]
    secret = {"RGNN_STORE": redis.url, "RGNN_API_KEY": "writes", "RGNN_READ_KEY": "reads"}
    (port,) = container(pod)["ports"]
    arguments = container(pod)["args"].copy()
    arguments[arguments.index(str(port["containerPort"]))] = "0"
    env = environment(**variables(pod, secret), RGNN_LOG_LEVEL="error", RGNN_STORE_TIMEOUT="30")
    with ExitStack() as stack:
        process = subprocess.Popen([*RGNN, *arguments], env=env, stdout=subprocess.PIPE, text=True)
        stack.enter_context(process)
        stack.callback(process.kill)
        url = process.stdout.readline().split()[-1]
        key = {"Authorization": "Bearer writes"}
        yield stack.enter_context(
            httpx.Client(base_url=url, headers=key, timeout=60, trust_env=False)
        )
