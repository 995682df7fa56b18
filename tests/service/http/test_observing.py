import json
import logging
import warnings

import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import TypeAdapter

from rgnn_service.http.logs import JsonFormatter
from rgnn_service.http.server import _worker_app
from rgnn_service.recommender import Recommender
from rgnn_service.settings import ServiceSettings
from tests.redis_servers import wait_until


def logged_by(name, caplog):
    """The service's own threads log too, at any moment, so a record is found by its logger."""
    (record,) = (record for record in caplog.records if record.name == name)
    return record


def read_metrics(api):
    """Each sample under its name and its labels' values."""
    return {
        " ".join(
            [sample.name, *(value for _, value in sorted(sample.labels.items()))]
        ): sample.value
        for family in text_string_to_metric_families(api.get("/metrics").text)
        for sample in family.samples
    }


def test_metrics_count_cold_starts_live_error_and_the_model(api, known, trained):
    stranger = {**known, "user": "stranger"}
    api.post("/predict/batch", json={"pairs": [known, known, stranger]})
    predicted = api.post("/predict", json=stranger).json()["rating"]
    for _ in range(2):
        api.post("/reviews", json={**stranger, "rating": 1})
    api.get("/similar/a")
    api.get("/similar/b")
    expected = {
        "rgnn_predictions_total": 4,
        "rgnn_cold_starts_total user": 2,
        "rgnn_cold_starts_total item": 0,
        "rgnn_reviews_total created": 1,
        "rgnn_reviews_total unchanged": 1,
        "rgnn_live_ratings_total": 1,
        "rgnn_live_squared_error_total": pytest.approx((predicted - 1) ** 2),
        "rgnn_request_seconds_count GET /similar/{item} 200": 2,
        "rgnn_repair_backlog": 0,
        f"rgnn_model_info {trained.bundle.manifest.version}": 1,
    }
    metrics = read_metrics(api)
    assert {name: metrics[name] for name in expected} == expected
    assert metrics["rgnn_model_age_seconds"] > 0


def test_logs_and_metrics_hold_no_ids_text_or_keys(service):
    api = service.api
    review = {"user": "private-user", "item": "private-item", "rating": 2, "text": "private words"}
    api.post("/reviews", json=review)
    api.post("/reviews", json={**review, "private-field": 1})
    api.get("/explain/private-user/private-item")
    api.get("/recommend?user=private-user&private-name=1")
    api.get("/private-path")
    api.get("/status", headers={"Authorization": "Bearer private-key"})
    last = api.delete("/users/private-user").headers["X-Request-ID"]
    wait_until(lambda: last in service.output())
    for seen in (service.output(), api.get("/metrics").text):
        assert "private" not in seen
        assert "secret" not in seen
    (line,) = [line for line in service.log() if line.get("request_id") == last]
    assert (line["method"], line["route"], line["status"]) == ("DELETE", "/users/{user}", 200)


def test_a_callers_request_id_is_kept_only_if_it_is_plain(untrained):
    def answered(sent):
        return untrained.get("/healthz", headers={"X-Request-ID": sent}).headers["X-Request-ID"]

    assert answered("4bf92f35-77b3") == "4bf92f35-77b3"
    assert "@" not in answered("ann@example.com")
    assert answered("") != answered("")


def test_a_failure_is_logged_by_its_frames_and_not_its_message(untrained, monkeypatch, caplog):
    def fail(recommender, user):
        raise KeyError(user)

    monkeypatch.setattr(Recommender, "delete_user", fail)
    response = untrained.delete("/users/private-user")
    logging.getLogger("library").warning("could not use %s", "private-user")
    ours = JsonFormatter().format(logged_by("rgnn_service.http.errors", caplog))
    theirs = JsonFormatter().format(logged_by("library", caplog))
    assert "private" not in ours + theirs
    line = json.loads(ours)
    assert (line["exception"], line["request_id"]) == ("KeyError", response.headers["X-Request-ID"])
    assert line["frames"][-1].endswith(" fail")


def test_a_warning_about_an_answer_is_logged_without_its_values(caplog):
    logging.captureWarnings(False)
    with warnings.catch_warnings(action="always"):
        _worker_app(ServiceSettings())
        TypeAdapter(int).dump_json("private-user")
        logging.captureWarnings(False)
    record = logged_by("py.warnings", caplog)
    assert "private" in record.getMessage()
    assert "private" not in JsonFormatter().format(record)
