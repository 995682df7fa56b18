"""Training needs extras, which an install made for serving lacks."""

import re
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec

from rgnn.errors import RgnnError


def require(*extras: str) -> None:
    """Refuse to go on without the extras, and give the command that installs them.

    The command names their libraries, not `rgnn[extra]`. That name would ask PyPI, where this
    project is not, and the wheel, folder or repository that it came from may be gone or changed.
    """
    missing = [extra for extra in extras if not all(map(_is_installed, _requirements(extra)))]
    if missing:
        libraries = [library for extra in missing for library in _requirements(extra)]
        raise RgnnError(
            f"this needs the {' extra and the '.join(missing)} extra. Install it with:\n"
            f"  {shlex.join([*_installer(), *libraries])}"
        )


def _requirements(extra: str) -> list[str]:
    declared = (line.partition(";") for line in metadata.requires("rgnn") or ())
    marker = re.compile(rf"extra == ['\"]{extra}['\"]")
    return [requirement for requirement, _, when in declared if marker.search(when)]


def _is_installed(requirement: str) -> bool:
    name = re.split(r"[^\w.-]", requirement)[0]
    return any(True for _ in metadata.distributions(name=name))


def _installer() -> list[str]:
    """An environment that uv made has no pip."""
    made_by = metadata.distribution("rgnn").read_text("INSTALLER") or ""
    if made_by.strip() == "uv" and not find_spec("pip"):
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]
