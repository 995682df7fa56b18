"""Build an image, and run a program in it as the image's user, on a read-only root.

Containers share the host's network, so that they find each other on loopback.
"""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def _passed(variables):
    return [f"--env={name}={value}" for name, value in variables.items()]


class Docker:
    def build(self, *options):
        subprocess.run(["docker", "build", *options, ROOT], check=True)

    def config(self, image):
        return json.loads(output("docker", "image", "inspect", image))[0]["Config"]

    @contextmanager
    def container(self, image, program, variables):
        yield [
            *("docker", "run", "--rm", "--interactive", "--network=host", "--read-only"),
            *("--cap-drop=ALL", "--tmpfs=/tmp", "--volume=/app/artifacts", *_passed(variables)),
            *(f"--entrypoint={program[0]}", image, *program[1:]),
        ]

    def redis(self, folder):
        """Under Docker Desktop, containers could not reach a Redis on the host's loopback."""
        return ["docker", "run", "--rm", "--network=host", "redis:7.4-bookworm", "redis-server"]


class Buildah:
    # `buildah run` has no option for a read-only root, so its root is mounted so beforehand.
    # Buildah itself writes to /run, which the image's user cannot.
    _READ_ONLY = """
        touch "$0/etc/hosts" "$0/etc/hostname" "$0/etc/resolv.conf"
        mount --bind --read-only "$0" "$0"
        mount --types tmpfs --options mode=755 tmpfs "$0/run"
        mount --types tmpfs tmpfs "$0/tmp"
        mount --types tmpfs tmpfs "$0/app/artifacts"
        exec "$@"
    """

    def build(self, *options):
        # Buildah's default format has no place for a health check.
        subprocess.run(["buildah", "build", "--format=docker", *options, ROOT], check=True)

    def config(self, image):
        return json.loads(output("buildah", "inspect", "--type=image", image))["Docker"]["config"]

    @contextmanager
    def container(self, image, program, variables):
        name = output("buildah", "from", "--pull-never", image)
        try:
            yield [
                *("unshare", "--mount", "sh", "-ec", self._READ_ONLY),
                output("buildah", "mount", name),
                *("buildah", "run", "--network=host", *_passed(variables), name, "--", *program),
            ]
        finally:
            output("buildah", "rm", name)

    def redis(self, folder):
        return ["redis-server", "--dir", folder]


ENGINES = {"docker": Docker(), "buildah": Buildah()}
