import pytest

from rgnn.errors import InvalidInputError
from rgnn_service.settings import ServiceSettings


def test_a_flag_wins_over_a_variable_and_that_over_the_default(monkeypatch):
    monkeypatch.setenv("RGNN_PORT", "9000")
    monkeypatch.setenv("RGNN_WORKERS", "3")
    monkeypatch.setenv("RGNN_LOG_LEVEL", "WARNING")
    settings = ServiceSettings.load(port=0, workers=None)
    assert (settings.port, settings.workers, settings.host) == (0, 3, "127.0.0.1")
    assert settings.log_level == "warning"


@pytest.mark.parametrize("address", ["tcp://10.96.0.7", "tcp://[fd00::7]", "udp://10.96.0.7"])
def test_what_kubernetes_says_of_services_changes_no_setting(monkeypatch, address):
    expected = ServiceSettings.load()
    protocol, _, host = address.partition("://")
    for service in ["RGNN", *(f"RGNN_{name.upper()}" for name in ServiceSettings.model_fields)]:
        link = f"PORT_80_{protocol.upper()}"
        variables = dict.fromkeys(["PORT", link], f"{address}:80")
        variables |= dict.fromkeys(["SERVICE_HOST", f"{link}_ADDR"], host)
        variables |= dict.fromkeys(["SERVICE_PORT", "SERVICE_PORT_HTTP", f"{link}_PORT"], "80")
        for name, value in (variables | {f"{link}_PROTO": protocol}).items():
            monkeypatch.setenv(f"{service}_{name}", value)
    assert ServiceSettings.load() == expected


def test_secrets_are_read_as_text_and_never_shown(monkeypatch):
    monkeypatch.setenv("RGNN_API_KEY", "12345, [secret]\n")
    monkeypatch.setenv("RGNN_STORE", "redis://:secret@127.0.0.1")
    settings = ServiceSettings.load()
    assert settings.api_key == ("12345", "[secret]")
    assert "secret" not in f"{settings} {settings!r}"


@pytest.mark.parametrize(
    "name", ["RGNN_API_KEY", "RGNN_DURABILITY", "RGNN_PORT", "RGNN_STORE_TIMEOUT"]
)
def test_a_bad_variable_is_named_and_not_echoed(monkeypatch, name):
    monkeypatch.setenv(name, "my secret")
    with pytest.raises(InvalidInputError, match=name) as refused:
        ServiceSettings.load()
    assert "secret" not in str(refused.value)


def test_a_bad_flag_is_named():
    with pytest.raises(InvalidInputError, match="--workers"):
        ServiceSettings.load(workers=0)
