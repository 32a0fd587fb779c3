"""What one request may bring. Each limit is checked before the work or the memory that it guards."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute

from deadpan.tables.jsonl import MAX_NESTING

# Room for the longest text that is scored, even as emoji, which JSON may spell in 12 bytes each.
MAX_BODY_BYTES = 16_000_000
MAX_TEXTS = 10_000
MAX_TURNS = 50_000  # in all of a request's contexts
MAX_FILE_BYTES = 100_000_000
MAX_FILE_ROWS = 1_000_000
MAX_SAMPLE = 10_000  # rows to label on the page
MAX_SILENT_SECONDS = 30

# A string, or a mark of structure outside one. The closing quote is optional, which keeps the scan linear.
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)
_EXAMPLE = 'such as {"texts": ["Oh great."]}'


class LimitedRequest(Request):
    """A request whose body is refused as soon as it is known to be too large, or stalls."""

    def __init__(self, request: Request, max_bytes: int, advice: str) -> None:
        super().__init__(request.scope, request.receive)
        self._max_bytes, self._advice = max_bytes, advice

    async def stream(self) -> AsyncGenerator[bytes, None]:
        self._check_size(int(self.headers.get("content-length", 0)))
        size, chunks = 0, super().stream()
        while True:
            try:
                async with asyncio.timeout(MAX_SILENT_SECONDS):
                    chunk = await anext(chunks, None)
            except TimeoutError:
                message = f"The body stalled for {MAX_SILENT_SECONDS} seconds. Send the request again."
                raise HTTPException(408, message, {"Connection": "close"}) from None
            if chunk is None:
                return
            size += len(chunk)
            self._check_size(size)
            yield chunk

    async def json(self) -> Any:
        try:
            text = (await self.body()).decode("utf-8-sig")
            _check_structure(text)
            return json.loads(text)
        except ValueError as error:
            raise HTTPException(
                400, f"The body is not JSON in UTF-8 ({error}). Send one object, {_EXAMPLE}."
            ) from None

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise HTTPException(
                413, f"The body is past the limit of {self._max_bytes:,} bytes. {self._advice}"
            )


class JsonRoute(APIRoute):
    """Has FastAPI read its JSON through a `LimitedRequest`."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_within_limits(request: Request) -> Response:
            media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
            if request.method == "POST" and media_type != "application/json":
                raise HTTPException(415, "The body must be JSON. Send `Content-Type: application/json`.")
            return await handle(LimitedRequest(request, MAX_BODY_BYTES, "Split the texts between requests."))

        return handle_within_limits


def _check_structure(text: str) -> None:
    """Parsed, a body of `[[],[],…]` takes 25 times its size, and holds the event loop for seconds."""
    depth = 0
    for count, token in enumerate(_JSON_TOKEN.finditer(text)):
        first = text[token.start()]
        depth += (first in "[{") - (first in "]}")
        if depth > MAX_NESTING:
            raise HTTPException(
                400,
                f"The JSON is nested past the limit of {MAX_NESTING} levels. Send one object, {_EXAMPLE}.",
            )
        # A text or a turn and its comma are two, and a context's brackets are two more.
        if count > 6 * MAX_TEXTS + 2 * MAX_TURNS:
            raise HTTPException(413, too_many_texts())


def too_many_texts() -> str:
    return (
        f"The request is past the limit of {MAX_TEXTS:,} texts, or of {MAX_TURNS:,} turns of context. "
        "Split the texts between requests."
    )
