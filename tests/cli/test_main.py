"""What holds for every command."""

import io
import re
import subprocess
import sys

import pytest
from rich.console import Console

from rgnn_cli import output, progress
from tests.production.processes import RGNN, environment
from tests.redis_servers import RedisServer


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from rgnn_cli.main import COMMANDS, run\n"
        "for name in COMMANDS: assert run([name, '--help']) == 0\n"
        "heavy = {'torch', 'numpy', 'onnxruntime', 'fastapi', 'redis'} & sys.modules.keys()\n"
        "assert not heavy, heavy"
    )
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)


def test_no_arguments_show_the_help_and_a_typo_gets_a_hint(rgnn):
    assert "rgnn demo" in rgnn().out
    assert rgnn("--version").out.startswith("rgnn 0.")
    status, out, err = rgnn("trian")
    assert (status, out) == (2, "")
    assert "train" in err


@pytest.mark.parametrize(
    "command",
    ["status", "models", "export", "publish v", "predict u i", "explain u i", "recommend", "train"],
)
def test_a_mistyped_store_is_reported_and_not_created(rgnn, tmp_path, command):
    status, out, err = rgnn(*command.split(), "--store", "stores/typo.db")
    assert (status, out) == (1, "")
    assert err.startswith("Error: there is no store at stores/typo.db")
    assert list(tmp_path.iterdir()) == []


def test_a_password_is_never_printed(rgnn, tmp_path, shop_file):
    with RedisServer(tmp_path / "redis", password="hunter2") as server:
        url = server.url
        runs = [
            rgnn("import", shop_file, "--store", url),
            rgnn("status", "--store", url),
            rgnn("status", "--store", url, "--json"),
            rgnn("status", "--store", url.replace("hunter2", "hunter2x")),
            rgnn("status", "--store", url.replace("redis://", "redis:/")),
            rgnn("status", "--store", url.replace("redis://", "")),
            rgnn("status", url),
            rgnn("status", f"--stor={url}"),
            rgnn("status", f"redis://127.0.0.1:{server.port}?password=hunter2"),
            rgnn("import", url),
        ]
    assert [run.status == 0 for run in runs] == [True] * 3 + [False] * 7
    assert [run for run in runs if "hunter2" in run.out + run.err] == []


def test_a_closed_pipe_is_quiet(stocked):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*RGNN, "export"], env=environment(), **pipes) as export:
        assert export.stdout.readline().startswith(b'{"user"')
        export.stdout.close()
        assert export.stderr.read() == b""


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("\t=1", "'\\t=1"),
        ("-17", "-17"),
        ("zoë@example.com", "zoë@example.com"),
    ],
)
def test_a_cell_is_never_a_formula(text, cell):
    assert output.cell(text) == cell


def test_a_log_gets_a_line_for_each_stage_and_few_more(capsys):
    now = 0
    lines = progress.Lines(lambda: now)
    for now in range(25):
        lines("Training", now * 100, 2_500)
    lines("Exporting", 0, None)
    expected = ["Training", "Training: 1,000 of 2,500", "Training: 2,000 of 2,500", "Exporting"]
    assert capsys.readouterr().err.splitlines() == expected


def test_a_terminal_gets_the_time_left_and_no_markup():
    now = 0
    console = Console(file=io.StringIO(), width=100, get_time=lambda: now)
    bar = progress.Bar(console)
    for now in range(11):
        bar("Reading [red]a[/b]\x1b.csv", now, 100)
    console.print(bar.display)
    assert re.search(r"Reading \[red]a\[/b]\\x1b\.csv .* 10 of 100 01:30", console.file.getvalue())
