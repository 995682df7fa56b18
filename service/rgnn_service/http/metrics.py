"""Prometheus metrics. Counts are summed over the workers; the state is read from the store."""

import collections
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from rgnn.event import Event
from rgnn.review import Review
from rgnn_service.results import EventResult, Predicted, Receipt, Status

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The variable that makes prometheus_client count in files, which any worker can add up."""

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._latency = Histogram(
            "rgnn_request_seconds",
            "Time to answer a request",
            ["method", "route", "status"],
            buckets=_SECONDS,
            registry=self._registry,
        )
        self._latencies: dict[tuple[str, str, int], Histogram] = {}
        self._predictions = self._counter("rgnn_predictions", "Pairs predicted")
        cold = self._counter("rgnn_cold_starts", "Predictions for an id with no review", "side")
        self._cold_users, self._cold_items = cold.labels("user"), cold.labels("item")
        self._reviews = self._counter("rgnn_reviews", "Reviews posted", "result")
        self._events = self._counter("rgnn_events", "Events posted", "type", "result")
        self._scored = self._counter("rgnn_live_ratings", "New ratings compared with a prediction")
        self._error = self._counter("rgnn_live_squared_error", "Their summed squared error")

    def time_request(self, method: str, route: str, status: int, seconds: float) -> None:
        labels = method, route, status
        if labels not in self._latencies:
            self._latencies[labels] = self._latency.labels(*labels)
        self._latencies[labels].observe(seconds)

    def count_predictions(self, predicted: Predicted) -> None:
        self._predictions.inc(len(predicted.ratings))
        self._cold_users.inc(predicted.user_reviews.count(0))
        self._cold_items.inc(predicted.item_reviews.count(0))

    def count_reviews(self, reviews: Sequence[Review], receipts: Sequence[Receipt]) -> None:
        for review, receipt in zip(reviews, receipts, strict=True):
            self._reviews.labels(receipt.result).inc()
            if receipt.predicted is not None:
                self._scored.inc()
                self._error.inc((review.rating - receipt.predicted) ** 2)

    def count_events(self, events: Sequence[Event], results: Sequence[EventResult]) -> None:
        kinds = collections.Counter(zip((event.type for event in events), results, strict=True))
        for labels, count in kinds.items():
            self._events.labels(*labels).inc(count)

    def render(self, status: Status | None) -> bytes:
        """`status` is None when the store does not answer."""
        counts = MultiProcessCollector(None) if SHARED_FOLDER in os.environ else self._registry  # type: ignore[no-untyped-call]
        return generate_latest(counts) + generate_latest(_State(status))

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, registry=self._registry)


@dataclass(frozen=True)
class _State(Collector):
    status: Status | None

    def collect(self) -> Iterator[Metric]:
        status = self.status
        yield GaugeMetricFamily("rgnn_store_up", "Whether the store answers", status is not None)
        if status is None:
            return
        yield GaugeMetricFamily("rgnn_stored_reviews", "Reviews in the store", status.reviews)
        yield GaugeMetricFamily("rgnn_stored_items", "Entries in the catalogue", status.catalogue)
        yield GaugeMetricFamily("rgnn_stored_events", "Events in the store", status.events)
        yield GaugeMetricFamily("rgnn_repair_backlog", "Unfinished steps", status.backlog)
        if model := status.model:
            age = time.time() - model.created.timestamp()
            yield InfoMetricFamily("rgnn_model", "The live model", {"version": model.version})
            yield GaugeMetricFamily("rgnn_model_age_seconds", "Time since its training", age)
        if model and model.validation:
            yield GaugeMetricFamily(
                "rgnn_model_validation_mse", "Its error on held-out reviews", model.validation.mse
            )
