"""`deadpan serve` with the built-in detector, under 64 clients, against the library on the same tweets."""

import asyncio
import json
import os
import re
import subprocess
import sys
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, MutableSequence, Sequence
from contextlib import asynccontextmanager, contextmanager
from itertools import cycle, islice
from time import perf_counter
from typing import Any

import numpy as np
import psutil

from benchmarks.timing import in_turn, rates, seconds
from deadpan import Detector
from deadpan.data.datasets import stream_texts
from deadpan.serving.http.guard import KEY_VARIABLE

CLIENTS, TEXTS_A_REQUEST = 64, 32
ROUNDS, SECONDS_A_ROUND = 3, 4
MINUTES = 10


@contextmanager
def running_server() -> Iterator[tuple[psutil.Popen, int]]:
    command = [sys.executable, "-m", "deadpan", "serve", "--port", "0", "--device", "cpu"]
    with psutil.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {KEY_VARIABLE: ""}
    ) as server:
        try:
            yield (
                server,
                next(int(url[1]) for line in server.stderr if (url := re.search(r"//\S+:(\d+)", line))),
            )
        finally:
            server.terminate()


@asynccontextmanager
async def _connection(
    port: int, latencies: MutableSequence[float], statuses: Counter[str] | None = None
) -> AsyncIterator[Callable[[bytes], Awaitable[bytes]]]:
    """Bare sockets, since the client takes its time from the server's cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def ask(request: bytes) -> bytes:
        started = perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        if statuses is not None:
            statuses[head.split()[1].decode()] += 1
        elif not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(head.decode())
        body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        latencies.append(perf_counter() - started)
        return body

    try:
        yield ask
    finally:
        writer.close()


def _request(line: str, body: bytes = b"") -> bytes:
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{line} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


class _Load:
    """Clients that each send their next request as soon as they have an answer."""

    def __init__(self, port: int, texts: Sequence[str], size: int, clients: int = CLIENTS) -> None:
        bodies = (json.dumps({"texts": texts[start : start + size]}) for start in range(0, len(texts), size))
        self._requests = [_request("POST /v1/predict", body.encode()) for body in bodies]
        self._port, self._clients = port, clients
        self._answers = [b""] * len(self._requests)
        self.latencies: list[float] = []
        self.health_latencies: list[float] = []

    def run(self, round: int) -> None:
        if round == 1:  # The round before was not timed.
            self.latencies, self.health_latencies = [], []
        asyncio.run(self._run())

    def scores(self) -> list[float | None]:
        return [found["score"] for answer in self._answers for found in json.loads(answer)["predictions"]]

    async def _run(self) -> None:
        unsent = enumerate(self._requests)

        async def client() -> None:
            async with _connection(self._port, self.latencies) as ask:
                for number, request in unsent:
                    self._answers[number] = await ask(request)

        clients = asyncio.gather(*(client() for _ in range(self._clients)))
        async with _connection(self._port, self.health_latencies) as ask:
            while not (await asyncio.wait([clients], timeout=0.1))[0]:
                await ask(_request("GET /healthz"))
        await clients


def _milliseconds(latencies: Sequence[float]) -> dict[str, float]:
    median, p99 = np.percentile(latencies, [50, 99]) * 1000
    return {"median": round(float(median), 1), "p99": round(float(p99), 1)}


def serving() -> dict[str, Any]:
    """The library gets all of a round's texts in one call, which is its best case."""
    detector = Detector.load(device="cpu")
    tweets = list(stream_texts("semeval18"))
    speed = 256 / seconds(lambda: detector.predict(tweets[:256]))
    # Every client has a request of each size, which makes the rounds of a slow model longer.
    count = max(CLIENTS, round(speed * SECONDS_A_ROUND / TEXTS_A_REQUEST)) * TEXTS_A_REQUEST
    texts = list(islice(cycle(tweets), count))
    rounds = max(1, min(ROUNDS, round(ROUNDS * SECONDS_A_ROUND * speed / count)))

    with running_server() as (server, port):
        loads = {"32_texts": _Load(port, texts, TEXTS_A_REQUEST), "single_text": _Load(port, texts, 1)}
        alone = _Load(port, texts[:200], 1, clients=1)
        alone.run(0)
        memory = [server.memory_info().rss]
        expected: list[float | None] = []

        def library(round: int) -> None:
            memory.append(server.memory_info().rss)
            expected[:] = [prediction.score for prediction in detector.predict(texts)]

        rivals = {"library": library} | {name: load.run for name, load in loads.items()}
        speeds = rates(in_turn(rivals, rounds), count)
        memory.append(server.memory_info().rss)

    gaps = np.array([load.scores() for load in loads.values()], float) - np.array(expected, float)
    return {
        "clients": CLIENTS,
        "texts_a_round": count,
        "rounds": rounds,
        "texts_a_second": speeds,
        "ratio": {name: round(speeds[name] / speeds["library"], 2) for name in loads},
        "latency_ms": {
            "single_text_one_client": _milliseconds(alone.latencies),
            **{name: _milliseconds(load.latencies) for name, load in loads.items()},
            "healthz": _milliseconds([each for load in loads.values() for each in load.health_latencies]),
        },
        "server_mb": {
            name: round(memory[index] / 1e6) for name, index in (("start", 0), ("warm", 2), ("end", -1))
        },
        "largest_gap_from_library": float(np.nanmax(np.abs(gaps))),
    }


def endurance() -> dict[str, Any]:
    """Single texts for ten minutes. Each is new, so that no cache can hide a leak."""
    tweets, statuses, memory = list(stream_texts("semeval18")), Counter[str](), []
    bodies = (
        json.dumps({"texts": [f"{text} {number}"]}).encode() for number, text in enumerate(cycle(tweets))
    )

    async def client(port: int) -> None:
        async with _connection(port, deque(maxlen=1), statuses) as ask:
            while len(memory) < MINUTES:
                await ask(_request("POST /v1/predict", next(bodies)))

    async def watch(server: psutil.Popen, port: int) -> None:
        clients = asyncio.gather(*(client(port) for _ in range(CLIENTS)))
        for _ in range(MINUTES):
            await asyncio.sleep(60)
            memory.append(round(server.memory_info().rss / 1e6))
        await clients

    with running_server() as (server, port):
        asyncio.run(watch(server, port))
    return {"clients": CLIENTS, "statuses": statuses, "server_mb_each_minute": memory}
