"""A reader's terminal, which runs the manual's examples as they are written.

Bash runs each command, except that `rgnn` runs in this process, since loading it anew would take
seconds each time. Servers are real, but listen on free ports in place of the usual ones.
"""

import io
import json
import os
import re
import shlex
import signal
import subprocess
import threading
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import uvicorn

from rgnn_cli.main import run
from rgnn_service.http.address import listen, url
from rgnn_service.http.app import create_app
from tests.docs import outputs
from tests.redis_servers import RedisServer, need, wait_until

_ADDRESS = re.compile(r"(?:localhost|127\.0\.0\.1):(\d+)")
_SERVICE_PORT, _REDIS_PORT = "8000", "6379"


class Terminal:
    def __init__(self, stack):
        self._stack = stack
        self._addresses = {}
        self._versions = {}
        self._python_names = {}
        self.make_run = None
        """It stands in for `make run`, and gives what that would print."""

    def follow(self, example):
        if example.language == "python":
            with _captured() as stream:
                exec(self._localized(example.code), self._python_names)
            printed = stream.getvalue()
        else:
            printed = "".join(map(self.type, example.commands))
        problem = f"{example.place} printed:\n{printed}"
        if example.output_language == "json":
            assert outputs.is_part(json.loads(example.output), json.loads(printed)), problem
        elif example.output_language == "text":
            assert outputs.missing_line(example.output, printed) is None, problem
            shown, real = map(outputs.VERSION.findall, (example.output, printed))
            self._versions.update(zip(shown, real, strict=False))

    def type(self, command):
        """Runs the command, which must succeed, and gives what it printed."""
        command = self._localized(command)
        if command == "source .venv/bin/activate":  # The tests already run in that environment.
            printed = ""
        elif command == "make run":
            printed = self.make_run()
        elif command.startswith("redis-server "):
            printed = self._redis(shlex.split(command.removesuffix("&"))[1:])
        elif command.startswith("rgnn "):
            printed = self._rgnn(shlex.split(command.removesuffix("&"))[1:])
        else:
            printed = _bash(command)
        for port, address in self._addresses.items():
            printed = printed.replace(address, f"127.0.0.1:{port}")
        return printed

    def serve(self, settings, on_listening):
        """Stands in for the service's own `serve`, which needs the main thread to itself."""
        listener = self._stack.enter_context(listen(settings))
        server = uvicorn.Server(uvicorn.Config(create_app(settings), log_config=None))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        self._stack.callback(thread.join)
        self._stack.callback(setattr, server, "should_exit", True)
        wait_until(lambda: server.started, seconds=60)
        self._addresses[_SERVICE_PORT] = url(listener).removeprefix("http://")
        on_listening(url(listener))

    def _localized(self, code):
        """An address fails unless the page has started its server, so none reaches another's."""
        code = _ADDRESS.sub(lambda found: self._addresses[found[1]], code)
        return outputs.VERSION.sub(lambda shown: self._versions[shown[0]], code)

    def _redis(self, options):
        unsafe = ("--appendonly", "no")  # The page's own options must make it durable.
        server = self._stack.enter_context(RedisServer(Path("redis"), *unsafe, *options))
        self._addresses[_REDIS_PORT] = f"127.0.0.1:{server.port}"
        return ""

    def _rgnn(self, arguments):
        arguments, file = (arguments[:-2], arguments[-1]) if ">" in arguments else (arguments, None)
        with _captured() as stream:
            status = run(arguments)
        assert status == 0, f"rgnn {shlex.join(arguments)} printed:\n{stream.getvalue()}"
        if file:
            Path(file).write_text(stream.getvalue(), "utf-8")
        return "" if file else stream.getvalue()


@contextmanager
def terminal(folder):
    """It starts in the folder with no settings, and stops its servers when it closes."""
    need("curl")
    (folder / ".curlrc").write_text("fail\nshow-error\n")  # An HTTP error must fail the command.
    variables = {k: v for k, v in os.environ.items() if not k.startswith("RGNN_")}
    variables |= {"RGNN_PORT": "0", "CURL_HOME": str(folder), "no_proxy": "*"}
    with ExitStack() as stack:
        stack.callback(os.chdir, Path.cwd())
        stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        os.chdir(folder)
        stack.enter_context(mock.patch.dict(os.environ, variables, clear=True))
        opened = Terminal(stack)
        stack.enter_context(mock.patch("rgnn_service.http.server.serve", opened.serve))
        yield opened


@contextmanager
def _captured():
    stream = io.StringIO()
    with redirect_stdout(stream), redirect_stderr(stream):
        yield stream


def _bash(command):
    """The settings that the command exports or unsets stay so for the next."""
    script = f"set -e\n{command}\nprintf '\\0'; env -0"
    done = subprocess.run(["bash", "-c", script], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    printed, *variables = done.stdout.split("\0")
    for name in [name for name in os.environ if name.startswith("RGNN_")]:
        del os.environ[name]
    os.environ.update(line.split("=", 1) for line in variables if line.startswith("RGNN_"))
    return printed
