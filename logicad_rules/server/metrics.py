"""What Prometheus is told. Every label comes from a rule file, so callers cannot add series."""

from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from logicad_rules import Result, Verdict
from logicad_rules.line.products import Product

_SECONDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._verdicts = Counter(
            "logicad_verdicts", "Products checked", ["product", "verdict"], registry=registry
        )
        self._violations = Counter(
            "logicad_violations", "Products that broke a rule", ["product", "rule"], registry=registry
        )
        self._seconds = Histogram(
            "logicad_check_seconds",
            "From a request's arrival to its verdict",
            ["product"],
            registry=registry,
            buckets=_SECONDS,
        )
        self._responses = Counter("logicad_responses", "HTTP responses", ["status"], registry=registry)
        self._ready = Gauge(
            "logicad_rules_ready",
            "1 if the rules in force are those in the files, and 0 if not",
            ["product", "sha256"],
            registry=registry,
        )
        self.queue = Gauge("logicad_queue", "Requests waiting or being worked on", registry=registry)

    def count_status(self, status: int) -> None:
        self._responses.labels(status).inc()

    def count_result(self, product: str, result: Result, seconds: float) -> None:
        self._verdicts.labels(product, result.verdict.value).inc()
        for rule in result.violated:
            self._violations.labels(product, rule).inc()
        self._seconds.labels(product).observe(seconds)

    def text(self, products: Iterable[Product]) -> bytes:
        self._ready.clear()
        for product in products:
            condition, inspector, *_ = product.state
            self._ready.labels(product.name, inspector.rules.sha256 if inspector else "").set(
                condition == "ready"
            )
            # A counter that is first seen at 1 has no rate, and an alert would miss the first reject.
            for verdict in Verdict:
                self._verdicts.labels(product.name, verdict.value)
            for rule in inspector.rules.file.rules if inspector else ():
                self._violations.labels(product.name, rule.name)
        return generate_latest(self._registry)
