"""Slow work runs off the event loop, behind a bounded queue."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from fastapi import HTTPException

Result = TypeVar("Result")

RETRY_SECONDS = 1


class Lane:
    """One thread and its queue. Each kind of work has its own, so that a large file delays no score."""

    def __init__(self, name: str, places: int) -> None:
        self.name, self._places = name, places
        self.taken = 0
        self._thread = ThreadPoolExecutor(1, name)

    @contextmanager
    def admit(self, places: int = 1) -> Iterator[None]:
        # An empty queue takes anything, or a large request would be told to retry for ever.
        if self.taken and self.taken + places > self._places:
            raise HTTPException(
                503,
                f"The {self.name} queue is full. Send the request again shortly.",
                {"Retry-After": str(RETRY_SECONDS)},
            )
        self.taken += places
        try:
            yield
        finally:
            self.taken -= places

    async def run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
