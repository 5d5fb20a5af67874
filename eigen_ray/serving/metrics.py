"""What Prometheus is told. Labels are type names and fixed words, never a client's text."""

from collections.abc import Mapping
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from eigen_ray.serving.catalogue import Catalogue

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Metrics:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._registry = catalogue, CollectorRegistry()
        ours: dict[str, Any] = {"namespace": "eigen_ray", "registry": self._registry}
        self._requests = Counter("requests", "Answers, by status.", ["type", "status"], **ours)
        self._failures = Counter("failures", "Failures, by reason.", ["type", "reason"], **ours)
        self._seconds = Histogram("request_seconds", "Latency.", ["type"], buckets=_SECONDS, **ours)
        self._waiting = Gauge("requests_in_flight", "Queued or running.", ["type"], **ours)
        self._models = Gauge("model", "The version being served.", ["type", "version"], **ours)
        self._refused = Gauge("update_refused", "1 if the folder is broken.", ["type"], **ours)

    def count(self, type: str, status: int, seconds: float, reason: str | None) -> None:
        self._requests.labels(type, status).inc()
        self._seconds.labels(type).observe(seconds)
        if reason:
            self._failures.labels(type, reason).inc()

    def text(self, in_flight: Mapping[str, int]) -> bytes:
        self._models.clear()
        for name, release in self._catalogue.releases.items():
            self._models.labels(name, release.version).set(1)
            self._refused.labels(name).set(name in self._catalogue.refused)
            self._waiting.labels(name).set(in_flight[name])
        return generate_latest(self._registry)
