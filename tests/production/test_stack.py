"""The Compose stack with no Docker engine: each service's own command, as a local process."""

import json
import os
import shutil
import stat
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from rgnn.files import to_json_line
from rgnn_service.settings import ServiceSettings
from tests.production import installs
from tests.production.installs import ROOT
from tests.production.processes import environment
from tests.redis_servers import free_port


@pytest.fixture(scope="module")
def compose():
    for command in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(command[0]) and not run([*command, "version"]).returncode:
            return [*command, "--file", ROOT / "docker-compose.yml"]
    if os.environ.get("CI") == "true":
        pytest.fail("CI must check the stack: install docker-compose")
    pytest.skip("Docker Compose is not installed")


@pytest.fixture(scope="module")
def services(compose, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    run(["make", "--file", ROOT / "Makefile", ".env"], cwd=folder, check=True)
    assert stat.S_IMODE((folder / ".env").stat().st_mode) == 0o600
    config = run([*compose, "--env-file", folder / ".env", "config", "--format", "json"])
    assert config.returncode == 0, config.stderr
    return json.loads(config.stdout)["services"]


def run(command, env=None, **options):
    env = env or environment()
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120, **options)


@contextmanager
def running(command, env, folder):
    folder.mkdir()
    with subprocess.Popen(command, env=env, cwd=folder) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(condition, processes):
    deadline = time.monotonic() + 600
    while not condition():
        assert [process.poll() for process in processes] == [None] * len(processes)
        assert time.monotonic() < deadline
        time.sleep(0.3)


def test_the_stack_does_not_start_without_secrets(compose):
    refused = run([*compose, "--env-file", os.devnull, "config"], environment(REDIS_PASSWORD=""))
    assert refused.returncode != 0
    assert "make .env" in refused.stderr


def test_the_stack_is_closed_and_keeps_its_data(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert [port["host_ip"] for port in services["api"]["ports"]] == ["127.0.0.1"]
    assert services["api"]["ports"][0]["target"] == int(installs.variables("serving")["RGNN_PORT"])
    assert [volume["target"] for volume in services["redis"]["volumes"]] == ["/data"]
    assert "--appendonly yes --appendfsync always" in " ".join(services["redis"]["command"])
    for name in ("api", "trainer"):
        assert int(installs.last(services[name]["build"]["target"], "USER")) != 0
        assert services[name]["read_only"]
        assert services[name]["tmpfs"] == [installs.variables("runtime")["HOME"]] == ["/tmp"]


@pytest.mark.parametrize("port", ["9000", "tcp://10.96.0.7:80"])
def test_the_health_check_calls_the_port_that_the_service_takes(monkeypatch, port):
    monkeypatch.setenv("RGNN_PORT", port)
    monkeypatch.setattr("http.client.HTTPConnection", lambda *address: sys.exit(address))
    with pytest.raises(SystemExit) as called:
        exec(installs.command("serving", "HEALTHCHECK")[-1], {})
    assert called.value.args == ("127.0.0.1", ServiceSettings.load().port)


def test_the_stack_goes_from_empty_to_predicting(services, shop, tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    wheel = installs.build_wheel(tmp_path / "source")
    packed = set(zipfile.ZipFile(wheel).namelist())
    assert installs.package_files() <= packed
    bins = {
        "api": installs.install(wheel, tmp_path / "serving"),
        "trainer": installs.install(wheel, tmp_path / "training", extra="train"),
    }
    redis_port, api_port = free_port(), free_port()

    def container(name):
        """Its command and environment. Only the addresses change, to free ones on loopback."""
        service, stage = services[name], services[name]["build"]["target"]
        env = installs.variables(stage) | service["environment"]
        env["RGNN_STORE"] = env["RGNN_STORE"].replace("@redis:6379", f"@127.0.0.1:{redis_port}")
        env |= {"RGNN_HOST": "127.0.0.1", "RGNN_PORT": str(api_port), "HOME": str(tmp_path)}
        env["OMP_NUM_THREADS"] = "1"  # on a busy machine, more threads only wait for each other
        env["PATH"] = f"{bins[name]}:{os.defpath}"
        return [*installs.command(stage, "ENTRYPOINT"), *service["command"]], env

    def redis_is_healthy():
        check = services["redis"]["healthcheck"]["test"][1]
        check = check.replace("redis-cli", f"redis-cli -p {redis_port}")
        return not run(
            ["sh", "-c", check], environment(**services["redis"]["environment"])
        ).returncode

    (_, api_env), (_, trainer_env) = container("api"), container("trainer")
    refused = run(["rgnn", "train"], api_env, cwd=tmp_path)
    assert f"\n  {bins['api']}/python -m pip install 'bm25s" in refused.stderr

    with ExitStack() as stack:
        redis = [*services["redis"]["command"], "--bind", "127.0.0.1", "--port", str(redis_port)]
        processes = [stack.enter_context(running(redis, None, tmp_path / "redis"))]
        eventually(redis_is_healthy, processes)
        processes += [stack.enter_context(running(*container(n), tmp_path / n)) for n in bins]
        health_check = installs.command("serving", "HEALTHCHECK")
        eventually(lambda: run(health_check, api_env).returncode == 0, processes)

        url = f"http://127.0.0.1:{api_port}"
        api = stack.enter_context(httpx.Client(base_url=url, timeout=30, trust_env=False))
        pair = {"user": shop[0].user, "item": shop[0].item}
        assert api.post("/predict", json=pair).status_code == 401
        api.headers["Authorization"] = f"Bearer {api_env['RGNN_API_KEY']}"
        assert "rgnn train" in api.post("/predict", json=pair).text
        assert api.post("/reviews", json=pair | {"rating": 4}).status_code == 202

        reviews = b"".join(map(to_json_line, shop[:100])).decode()
        run(["rgnn", "import", "-"], trainer_env, input=reviews, cwd=tmp_path, check=True)
        eventually(lambda: api.get("/readyz").is_success, processes)
        assert api.get("/explain", params=pair).json()["item_keywords"]
        assert all(api.get(page).is_success for page in ("/", "/docs", "/recommend?user=new"))
        assert len(list((tmp_path / "trainer/artifacts").glob("model-*.zip"))) == 1

        for process in reversed(processes):
            process.terminate()
            assert process.wait(60) == 0
