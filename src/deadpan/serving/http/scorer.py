"""Requests that wait together share a call to the model. None is held back to wait for company."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from starlette.requests import ClientDisconnect

from deadpan.model.detector import Detector
from deadpan.model.explanation import Explanation
from deadpan.model.prediction import Prediction
from deadpan.serving.http.lane import Lane
from deadpan.serving.http.metrics import Metrics
from deadpan.text.inputs import turns_of

# Only texts of equal length run together, so it takes hundreds to fill the runtime's batches.
TEXTS_A_CALL = 512
# Read in passages, one long text is the work of hundreds of short ones.
CHARACTERS_A_CALL = 128_000
EXPLANATIONS_WAITING = 128
# A long text or context takes several places in a queue, which so bounds memory too.
_CHARACTERS_A_PLACE = {"predict": 1_000, "explain": 100_000}


@dataclass(frozen=True)
class _Part:
    """Some of one request's texts."""

    texts: Sequence[object]
    contexts: Sequence[object]
    characters: int
    tasks: frozenset[str]
    predictions: asyncio.Future[list[Prediction]]


class Scorer:
    """Used from the event loop only, and so needs no locks."""

    def __init__(self, detector: Detector, queue_size: int, metrics: Metrics) -> None:
        self._detector, self._metrics = detector, metrics
        self._predicting = metrics.watch(Lane("predict", queue_size))
        self._explaining = metrics.watch(Lane("explain", EXPLANATIONS_WAITING))
        self._waiting: list[_Part] = []
        self._draining: asyncio.Task[None] | None = None

    async def predict(
        self,
        texts: Sequence[object],
        contexts: Sequence[object],
        tasks: Sequence[str],
        has_left: Callable[[], Awaitable[bool]],
    ) -> list[Prediction]:
        predictions: list[Prediction] = []
        sizes = [*map(_size, texts, contexts)]
        with self._predicting.admit(_places(self._predicting, sizes)):
            # A large request rejoins the queue for each part, so that small ones get their turn.
            for span in _spans(sizes):
                if span.start and await has_left():
                    raise ClientDisconnect
                part = _Part(
                    texts[span], contexts[span], sum(sizes[span]), frozenset(tasks), asyncio.Future()
                )
                self._waiting.append(part)
                if self._draining is None or self._draining.done():
                    self._draining = asyncio.create_task(self._drain())
                predictions += await part.predictions
        return predictions

    async def explain(self, text: str, context: Any) -> Explanation:
        with self._explaining.admit(_places(self._explaining, [_size(text, context)])):
            return await self._explaining.run(partial(self._detector.explain, text, context))

    async def _drain(self) -> None:
        while self._waiting:
            parts = self._next_parts()
            texts = [text for part in parts for text in part.texts]
            contexts = [context for part in parts for context in part.contexts]
            call = partial(self._detector.predict, texts, contexts=contexts, tasks=sorted(parts[0].tasks))
            try:
                predictions = iter(await self._predicting.run(call))
            except Exception as error:
                for part in parts:
                    if not part.predictions.cancelled():
                        part.predictions.set_exception(error)
                continue
            self._metrics.texts_a_call.observe(len(texts))
            for part in parts:
                own = list(islice(predictions, len(part.texts)))
                if not part.predictions.cancelled():
                    part.predictions.set_result(own)

    def _next_parts(self) -> list[_Part]:
        """The oldest part, and those behind it that ask for the same tasks, until a call is full."""
        taken, left, texts, characters = [], [], 0, 0
        for part in self._waiting:
            if not _is_full(texts, characters) and part.tasks == self._waiting[0].tasks:
                taken.append(part)
                texts, characters = texts + len(part.texts), characters + part.characters
            else:
                left.append(part)
        self._waiting = left
        return taken


def _is_full(texts: int, characters: int) -> bool:
    return texts >= TEXTS_A_CALL or characters >= CHARACTERS_A_CALL


def _spans(sizes: Sequence[int]) -> Iterator[slice]:
    start = characters = 0
    for end, size in enumerate(sizes, 1):
        characters += size
        if end == len(sizes) or _is_full(end - start, characters):
            yield slice(start, end)
            start, characters = end, 0


def _places(lane: Lane, sizes: Sequence[int]) -> int:
    return sum(1 + size // _CHARACTERS_A_PLACE[lane.name] for size in sizes)


def _size(text: object, context: object) -> int:
    turns = (turns_of(context) or ()) if context else ()
    return sum(len(part) for part in (text, *turns) if isinstance(part, str))
