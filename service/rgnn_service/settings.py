"""Settings from flags and `RGNN_` variables. docs/reference/settings.md lists them."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rgnn.errors import InvalidInputError
from rgnn_service.recommender import Recommender
from rgnn_service.stores import DEFAULT_LOCATION, DEFAULT_PREFIX, Durability

DEFAULT_PORT = 8000


def _skip_service_link(value: Any) -> Any:
    """Kubernetes sets RGNN_PORT=tcp://ADDRESS:PORT in every pod beside a Service named `rgnn`.

    That is where to call the Service, and says nothing of where to listen.
    """
    is_link = isinstance(value, str) and value.startswith(("tcp://", "udp://", "sctp://"))
    return DEFAULT_PORT if is_link else value


def _split_keys(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    keys = [key.strip() for key in value.split(",") if key.strip()]
    if not all(re.fullmatch("[!-~]+", key) for key in keys):
        raise ValueError("a key is printable ASCII without spaces; separate keys with commas")
    return keys


Keys = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_keys)]
LogLevel = Annotated[
    Literal["debug", "info", "warning", "error"], BeforeValidator(lambda name: str(name).lower())
]


class StoreSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RGNN_", frozen=True, hide_input_in_errors=True)

    store: str = Field(DEFAULT_LOCATION, repr=False)  # A URL may hold a password.
    prefix: str = DEFAULT_PREFIX
    durability: Durability = "strict"
    store_timeout: float = Field(2.0, gt=0, le=3600)

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Flags win over variables. None stands for a flag that was not given."""
        given = {name: value for name, value in flags.items() if value is not None}
        try:
            return cls(**given)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            source = f"--{name.replace('_', '-')}" if name in given else f"RGNN_{name.upper()}"
            cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise InvalidInputError(source, f"cannot be used: {cause}") from None

    def open_recommender(self, *, min_timeout: float = 0, sample: bool = False) -> Recommender:
        return Recommender(
            self.store,
            prefix=self.prefix,
            durability=self.durability,
            timeout=max(self.store_timeout, min_timeout),
            sample=sample,
        )


class ServiceSettings(StoreSettings):
    host: str = Field("127.0.0.1", min_length=1)
    port: Annotated[int, BeforeValidator(_skip_service_link)] = Field(DEFAULT_PORT, ge=0, le=65535)
    workers: int = Field(1, ge=1, le=256)
    api_key: Keys = Field((), repr=False)
    read_key: Keys = Field((), repr=False)
    write_queue: int = Field(256, ge=1)
    drain_seconds: int = Field(25, ge=0)
    log_level: LogLevel = "info"
