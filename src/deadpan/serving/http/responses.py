"""Answers in JSON. Every refusal is `{"detail": "one message"}`."""

from collections.abc import Mapping

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from deadpan.errors import DeadpanError
from deadpan.tables import json_line

USERS_MISTAKES = (HTTPException, RequestValidationError, DeadpanError, ClientDisconnect)


class EchoResponse(JSONResponse):
    """For JSON that quotes the client, whose text may hold half an emoji."""

    def render(self, content: object) -> bytes:
        return json_line(content).encode()


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> EchoResponse:
    return EchoResponse({"detail": message}, status, headers)


async def refuse(request: Request, error: Exception) -> EchoResponse:
    """The answer to any of `USERS_MISTAKES`."""
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        # FastAPI's own answer lists every fault, each with a copy of the input.
        fault = error.errors()[0]
        place = ".".join(str(step)[:40] for step in fault["loc"][:3])
        return refusal(422, f"{place}: {fault['msg']}. /openapi.json shows what to send.")
    if isinstance(error, ClientDisconnect):
        return refusal(499, "The client left.")  # Only the metrics see this.
    return refusal(422, str(error))
