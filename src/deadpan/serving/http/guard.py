"""What every request passes through, before any of its body is read."""

import logging
import secrets
import traceback
from dataclasses import dataclass
from time import perf_counter

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deadpan.serving.http.metrics import Metrics
from deadpan.serving.http.responses import refusal

log = logging.getLogger(__name__)

KEY_VARIABLE = "DEADPAN_API_KEY"
ASSETS = "/page/assets"
# A browser must load the page before it can ask for the key, and a load balancer has none.
_OPEN_PATHS = ("/", "/healthz", "/openapi.json")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True, kw_only=True)
class Access:
    """Who is answered. `hosts` is None where any Host header will do."""

    hosts: frozenset[str] | None = None
    key: str | None = None

    def refusal_for(self, scope: Scope) -> Response | None:
        headers, path = Headers(scope=scope), scope["path"]
        # Any web site can point its own name at 127.0.0.1, and so reach this server through a browser.
        if self.hosts is not None and _without_port(headers.get("host", "")) not in self.hosts:
            names = ", ".join(sorted(self.hosts))
            return refusal(400, f"The Host header is not this server's. Use one of: {names}.")
        if scope["method"] == "POST" and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return refusal(403, "Another site's page may not post here. Call this from that site's server.")
        if self.key and path not in _OPEN_PATHS and not path.startswith(f"{ASSETS}/"):
            scheme, _, key = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(key.encode(), self.key.encode()):
                message = "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`."
                return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        return None


class Guard:
    """Checks access, sets the security headers and counts the answer."""

    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics) -> None:
        self._app, self._access, self._metrics = app, access, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = perf_counter(), None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            await (self._access.refusal_for(scope) or self._app)(scope, receive, send_with_headers)
        except Exception as error:
            # An exception's message may quote a user's text, so only its type and frames are logged.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, frames.rstrip())
            if status is None:
                failure = refusal(500, "The server failed. Its log says where.")
                await failure(scope, receive, send_with_headers)
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.requests.labels(route, status).inc()
        self._metrics.seconds.labels(route).observe(perf_counter() - started)


def _without_port(host: str) -> str:
    name, colon, port = host.lower().rpartition(":")
    return name if colon and port.isdigit() else host.lower()
