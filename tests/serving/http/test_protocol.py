"""What the quick HTTP parser would get wrong by itself."""

import socket
from contextlib import suppress

import pytest

OFFER = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}


def test_an_offer_of_http_2_is_declined_and_its_body_read(serve):
    client, body = serve(), {"texts": ["oh great"]}
    plain, *offered = (client.post("/v1/predict", json=body, headers=each) for each in ({}, OFFER, OFFER, {}))
    assert plain.status_code == 200
    assert [each.json() for each in offered] == [plain.json()] * 3


@pytest.mark.parametrize(
    "opening",
    [
        b"GET /",
        b"GET /healthz HTTP/1.1\r\nLong: ",
        b"POST /v1/predict HTTP/1.1\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n"
        b"0\r\nLong: ",
    ],
    ids=["path", "header", "trailer"],
)
def test_headers_without_end_are_refused(client, opening):
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=30) as connection:
        with suppress(ConnectionError):
            connection.sendall(opening + b"a" * 400_000)
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
