"""One server's Prometheus metrics. No label holds a caller's text, not even a question's name."""

import math
from collections.abc import Callable, Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from yeanay.fallback.tally import Statistics

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_BATCH_SIZES = (1, 2, 4, 8, 16)


class Metrics:
    """What the server counts as it goes."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "yeanay_requests", "Requests; 499: the client left", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "yeanay_request_seconds", "Time to reply", ["route"], buckets=_SECONDS, registry=registry
        )
        self.batches = Histogram("yeanay_batch_requests", "Requests a batch", buckets=_BATCH_SIZES, registry=registry)
        self.tokens = Counter("yeanay_input_tokens", "Tokens read for the replies sent", registry=registry)
        self.in_flight = Gauge("yeanay_requests_in_flight", "Requests queued or running", registry=registry)


class FallbackMetrics(Collector):
    """The fallback's statistics, over all questions. They are gauges, because forgetting a question lowers them."""

    def __init__(self, statistics: Callable[[], Mapping[str, Statistics]]) -> None:
        self._statistics = statistics

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """The figures as they stand."""
        rows = list(self._statistics().values())
        answers = sum(row["answers"] for row in rows)
        checks = sum(row["checks"] for row in rows)
        local = sum(row["share_local"] * row["answers"] for row in rows)
        agreed = sum((row["agreement"] or 0) * row["checks"] for row in rows)
        figures = [
            ("answers", "Answers given, by either model", answers),
            ("share_local", "The share of them that our model gave", local / answers if answers else math.nan),
            ("agreement", "The share of checked local answers that agreed", agreed / checks if checks else math.nan),
            ("checks", "Local answers that were checked against the fallback", checks),
            ("calls", "Answers asked of the fallback, checks included", sum(row["calls"] for row in rows)),
            ("calls_saved", "Answers that the fallback was not asked for", sum(row["calls_saved"] for row in rows)),
            ("failures", "Answers that the fallback failed to give", sum(row["failures"] for row in rows)),
            ("drifts", "Hand-overs that began anew", sum(row["drifts"] for row in rows)),
        ]
        for name, meaning, value in figures:
            yield GaugeMetricFamily(f"yeanay_fallback_{name}", meaning, value)
