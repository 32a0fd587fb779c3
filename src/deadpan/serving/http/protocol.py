"""HTTP through httptools, which is quicker than h11 but lacks two things that h11 has."""

import re

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADER_BYTES = 65_536
_UPGRADE = re.compile(rb"\nupgrade:", re.IGNORECASE)


class Protocol(HttpToolsProtocol):
    _head: bytes | None = b""  # what has come of a request, until its headers end
    _held = 0  # bytes since the parser last passed anything on

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head += data
            # Java's client and `curl --http2` offer HTTP/2 so, and httptools would then drop the body.
            if _UPGRADE.search(self._head.partition(b"\r\n\r\n")[0]):
                self._hand_over(self._head)
                return
        self._held += len(data)
        super().data_received(data)
        if self._held > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are past the limit of {MAX_HEADER_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._head, self._held = None, 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._held = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head, self._held = b"", 0
        super().on_message_complete()

    def _hand_over(self, received: bytes) -> None:
        self._unset_keepalive_if_required()
        self.connections.discard(self)
        successor = H11Protocol(self.config, self.server_state, self.app_state)
        successor.connection_made(self.transport)
        self.transport.set_protocol(successor)
        successor.data_received(received)
