import shlex

import pytest

from rgnn_service.http.train_command import train_command
from rgnn_service.settings import StoreSettings
from tests.service.http.servers import in_process


def test_only_a_key_that_writes_is_told_how_to_train_the_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with in_process("my shop.db", api_key="writer", read_key="reader") as api:
        writer, reader = (
            api.get("/status", headers={"Authorization": f"Bearer {key}"}).json()
            for key in ("writer", "reader")
        )
    assert shlex.split(writer["train_command"]) == [
        "rgnn",
        "train",
        "--store",
        f"{tmp_path}/my shop.db",
    ]
    assert (writer["read_only"], reader["read_only"], reader["train_command"]) == (
        False,
        True,
        None,
    )


@pytest.mark.parametrize("url", ["redis://ann:secret@db:7/2", "redis://db:7/2?password=secret"])
def test_it_has_the_stores_settings_but_not_its_password(url):
    assert train_command(StoreSettings(store=url, prefix="a b", durability="managed")) == (
        "RGNN_PREFIX='a b' RGNN_DURABILITY=managed rgnn train --store redis://USER:PASSWORD@db:7/2"
    )
