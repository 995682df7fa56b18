"""What the Dockerfile does, done without an engine: its wheel, in environments like its images'."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def instructions(stage):
    """The stage's (instruction, arguments), after those of the stages that it is built on."""
    stages = {}
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", " ").splitlines():
        name, _, arguments = line.partition(" ")
        if name == "FROM":
            base, _, called = arguments.split()
            current = stages[called] = list(stages.get(base, []))
        elif name.isupper() and stages:
            current.append((name, arguments))
    return stages[stage]


def last(stage, instruction):
    return dict(instructions(stage))[instruction]


def command(stage, instruction):
    """The list that ends an ENTRYPOINT, CMD or HEALTHCHECK."""
    return json.loads(re.search(r"\[.*", last(stage, instruction))[0])


def variables(stage):
    settings = " ".join(arguments for name, arguments in instructions(stage) if name == "ENV")
    return dict(setting.split("=") for setting in settings.split())


def build_wheel(folder):
    """From nothing but what .dockerignore lets in and the `wheel` stage copies."""
    let_in = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    folder.mkdir()
    for name, arguments in instructions("wheel"):
        for source in arguments.split()[:-1] if name == "COPY" else ():
            assert source in let_in
            copy = shutil.copytree if (ROOT / source).is_dir() else shutil.copy
            copy(ROOT / source, folder / source)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-twheel"], cwd=folder, check=True)
    (wheel,) = (folder / "dist").glob("*.whl")
    return wheel


def package_files():
    """Every file of the four packages, at any depth and of any kind, as a wheel names it."""
    return {
        path.relative_to(ROOT / top).as_posix()
        for top in ("core", "training", "service", "cli")
        for path in (ROOT / top).glob("rgnn*/**/[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def install(wheel, folder, extra=None):
    """An environment with the wheel and only what it declares, linked from ours. Returns bin/."""
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", "--no-index", wheel], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"].get(extra, [])
    for distribution in map(metadata.distribution, _needed(declared)):
        record = distribution.read_text("RECORD").splitlines()
        for top in {re.split("[/,]", line.lstrip('"'))[0] for line in record} - {".."}:
            if not (packages / top).exists() and top != "__pycache__":
                (packages / top).symlink_to(distribution.locate_file(top))
    return folder / "bin"


def hide(monkeypatch, *libraries):
    """From here on, this environment's records do not list them."""
    listed = metadata.distributions
    monkeypatch.setattr(
        metadata, "distributions", lambda name: [] if name in libraries else listed(name=name)
    )


def _needed(declared):
    waiting, seen = list(map(Requirement, declared)), set()
    while waiting:
        wanted = waiting.pop()
        for extra in {"", *wanted.extras}:
            if (wanted.name, extra) not in seen:
                seen.add((wanted.name, extra))
                further = map(Requirement, metadata.requires(wanted.name) or [])
                waiting += [
                    r for r in further if not r.marker or r.marker.evaluate({"extra": extra})
                ]
    return {name for name, _ in seen}
