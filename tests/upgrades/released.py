"""A store that the first release wrote, unpacked from the fixtures."""

import gzip
from contextlib import contextmanager
from pathlib import Path

from tests.redis_servers import RedisServer

FIXTURES = Path(__file__).parent / "format-1"


@contextmanager
def released_store(kind, folder):
    name = "rgnn.db" if kind == "sqlite" else "dump.rdb"
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(gzip.decompress((FIXTURES / f"{name}.gz").read_bytes()))
    if kind == "sqlite":
        yield str(folder / name)
    else:
        with RedisServer(folder, "--appendonly", "no") as server:
            yield server.url
