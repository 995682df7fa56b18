"""The command that trains the store which a service reads. A bare `rgnn train` may fill another."""

import shlex

from rgnn.errors import RgnnError
from rgnn_service.settings import StoreSettings
from rgnn_service.stores import file_of
from rgnn_service.stores.redis.address import Address


def train_command(settings: StoreSettings) -> str | None:
    """None if the store's location cannot be read, which every other answer then reports."""
    try:
        store = _store(settings.store)
    except RgnnError:
        return None
    variables = [
        f"RGNN_{name.upper()}={shlex.quote(value)}"
        for name in ("prefix", "durability")
        if (value := getattr(settings, name)) != StoreSettings.model_fields[name].default
    ]
    return " ".join([*variables, "rgnn train --store", shlex.quote(store)])


def _store(location: str) -> str:
    if path := file_of(location):
        return str(path.absolute())
    url, has_password = Address.parse(location.strip()).public
    return url.replace("://", "://USER:PASSWORD@", 1) if has_password else url
