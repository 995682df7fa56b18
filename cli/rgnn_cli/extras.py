"""Training needs the `train` extra, which an install made for serving lacks."""

import json
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rgnn.errors import RgnnError

_TRAINING_MODULES = ("torch", "torch_geometric", "onnx", "onnxscript", "stopwords")


def require_training() -> None:
    if not all(map(find_spec, _TRAINING_MODULES)):
        origin = metadata.distribution("rgnn").read_text("direct_url.json")
        raise RgnnError(f"this needs the train extra. {advice(json.loads(origin or '{}'))}")


def advice(origin: dict[str, Any]) -> str:
    """How to add the extra from where pip got this install, as recorded under PEP 610.

    A bare name would ask PyPI, where this project is not.
    """
    pip = [sys.executable, "-m", "pip", "install"]
    url = origin.get("url")
    if url is None:
        return f"Install it from a clone of the repository:\n  {shlex.join([*pip, '.[train]'])}"
    if vcs := origin.get("vcs_info"):
        pip.append(f"rgnn[train] @ {vcs['vcs']}+{url}@{vcs['commit_id']}")
    elif origin.get("dir_info", {}).get("editable"):
        pip += ["-e", f"{url2pathname(urlsplit(url).path)}[train]"]
    else:
        pip.append(f"rgnn[train] @ {url}")
    return f"Install it with:\n  {shlex.join(pip)}"
