"""Training needs extras, which an install made for serving lacks."""

import json
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rgnn.errors import RgnnError

_MODULES = {
    "train": ("torch", "torch_geometric", "onnx", "onnxscript", "stopwords"),
    "cluster": ("dask", "distributed"),
}


def require(*extras: str) -> None:
    if missing := [extra for extra in extras if not all(map(find_spec, _MODULES[extra]))]:
        origin = metadata.distribution("rgnn").read_text("direct_url.json")
        how = advice(json.loads(origin or "{}"), ",".join(missing))
        raise RgnnError(f"this needs the {' extra and the '.join(missing)} extra. {how}")


def advice(origin: dict[str, Any], extra: str) -> str:
    """How to add the extra from where pip got this install, as recorded under PEP 610.

    A bare name would ask PyPI, where this project is not.
    """
    pip = [sys.executable, "-m", "pip", "install"]
    url = origin.get("url")
    if url is None:
        pip.append(f".[{extra}]")
        return f"Install it from a clone of the repository:\n  {shlex.join(pip)}"
    if vcs := origin.get("vcs_info"):
        pip.append(f"rgnn[{extra}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}")
    elif origin.get("dir_info", {}).get("editable"):
        pip += ["-e", f"{url2pathname(urlsplit(url).path)}[{extra}]"]
    else:
        pip.append(f"rgnn[{extra}] @ {url}")
    return f"Install it with:\n  {shlex.join(pip)}"
