"""What `/metrics` reports. No label holds anything that a client wrote."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from deadpan.serving.http.lane import Lane


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = Counter(
            "deadpan_requests", "Requests answered.", ["route", "status"], registry=self.registry
        )
        self.seconds = Histogram(
            "deadpan_request_seconds",
            "Time from a request's headers to the end of its answer.",
            ["route"],
            buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60),
            registry=self.registry,
        )
        self.texts_a_call = Histogram(
            "deadpan_batch_texts",
            "Texts in each call to the model for /v1/predict.",
            buckets=(1, 4, 16, 64, 256, 1024),
            registry=self.registry,
        )
        self._queues = Gauge(
            "deadpan_queue_places", "Places taken in each queue.", ["queue"], registry=self.registry
        )

    def watch(self, lane: Lane) -> Lane:
        self._queues.labels(lane.name).set_function(lambda: lane.taken)
        return lane
