"""The command that is printed for a missing extra."""

import shlex
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from rgnn.errors import RgnnError
from rgnn_cli import extras
from tests.production.installs import ROOT, hide

DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def printed(*names):
    with pytest.raises(RgnnError) as refused:
        extras.require(*names)
    return shlex.split(str(refused.value).splitlines()[-1])


@pytest.mark.parametrize(
    ("extra", "library"),
    [(extra, Requirement(line).name) for extra in ("train", "cluster") for line in DECLARED[extra]],
)
def test_any_missing_library_gets_the_whole_of_its_extra(monkeypatch, extra, library):
    extras.require("train", "cluster")
    hide(monkeypatch, library)
    command = printed("train", "cluster")
    assert command[:4] == [sys.executable, "-m", "pip", "install"]
    assert set(map(Requirement, command[4:])) == set(map(Requirement, DECLARED[extra]))


def test_a_shell_and_pip_take_the_line_as_it_is(monkeypatch, tmp_path):
    (folder := tmp_path / "Zoë's shop").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(folder / "bin/python"))
    hide(monkeypatch, "torch", "dask")
    with pytest.raises(RgnnError, match="the train extra and the cluster extra") as refused:
        extras.require("train", "cluster")
    line = f"{str(refused.value).splitlines()[-1]} --dry-run --no-index --no-deps"
    ran = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ran.stdout.count("already satisfied") == len(DECLARED["train"] + DECLARED["cluster"])


def test_an_environment_that_uv_made_gets_a_line_for_uv(monkeypatch, tmp_path):
    (record := tmp_path / "rgnn-0.dist-info").mkdir()
    (record / "METADATA").write_text(metadata.distribution("rgnn").read_text("METADATA"))
    (record / "INSTALLER").write_text("uv")
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    monkeypatch.delitem(sys.modules, "pip", raising=False)
    assert printed("train")[:5] == ["uv", "pip", "install", "--python", sys.executable]
