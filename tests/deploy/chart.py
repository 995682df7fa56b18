"""The Helm chart, rendered by the real `helm`."""

import subprocess
from functools import cache
from pathlib import Path

import yaml

from tests.redis_servers import need

CHART = Path(__file__).parents[2] / "deploy/chart"
IMAGES = "image.serving=serving:1,image.training=training:1"
EVERYTHING = "dask.workers=2,monitoring.enabled=true"


def run(program, *arguments):
    need(program)
    return subprocess.run([program, *arguments], capture_output=True, text=True, timeout=120)


@cache
def render(values="", release="rgnn"):
    """Each object under its kind and name. `values` are as in `--set`."""
    sets = "--set", IMAGES, "--set", values
    rendered = run("helm", "template", release, CHART, "--namespace", "shop", *sets)
    assert rendered.returncode == 0, rendered.stderr
    objects = yaml.load_all(rendered.stdout, yaml.CSafeLoader)
    return {(found["kind"], found["metadata"]["name"]): found for found in objects}


def pods(objects):
    """Each Deployment's pod, under its component's name."""
    templates = (o["spec"]["template"] for (kind, _), o in objects.items() if kind == "Deployment")
    return {pod["metadata"]["labels"]["app.kubernetes.io/component"]: pod for pod in templates}


def container(pod):
    (only,) = pod["spec"]["containers"]
    return only


def variables(pod, secret):
    """What the kubelet would make of the pod's `env`, with this as the Secret."""
    own, found = container(pod), {}
    for variable in own.get("env", []):
        match variable:
            case {"value": value}:
                pass
            case {"valueFrom": {"secretKeyRef": {"key": key, **rest}}}:
                value = secret.get(key) if rest.get("optional") else secret[key]
            case {"valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}:
                value = str(own["resources"]["limits"]["cpu"])
        if value is not None:
            found[variable["name"]] = value
    return found
