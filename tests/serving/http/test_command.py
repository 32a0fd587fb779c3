"""`deadpan serve` in a process of its own."""

import http.client
import json
import logging
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from deadpan import DeadpanError
from deadpan.serving.http.guard import KEY_VARIABLE
from deadpan.serving.http.server import access_for
from tests import tiny

JSON = {"Content-Type": "application/json"}


def connect(client):
    return closing(
        http.client.HTTPConnection(client.base_url.host, client.base_url.port, client.timeout.read)
    )


def test_64_clients_get_the_serial_scores_and_memory_stays_flat(command, detector):
    process, client = command()
    texts = [text for text, _ in tiny.posts(64 * 8)]
    serial = {text: detector.predict(text)[0].score for text in texts}
    assert max(serial.values()) - min(serial.values()) > 0.05

    def ask(number):
        own = texts[number::64]
        with connect(client) as connection:
            for size in (1, 8, 1, 3):
                # The padding makes a kept request show: a round sends 25 MB.
                body = json.dumps({"texts": own[:size]}) + " " * 100_000
                connection.request("POST", "/v1/predict", body, JSON)
                scores = [found["score"] for found in json.load(connection.getresponse())["predictions"]]
                assert scores == pytest.approx([serial[text] for text in own[:size]], abs=1e-4)

    memory = []
    with ThreadPoolExecutor(64) as pool:
        for _ in range(8):
            answers = pool.map(ask, range(64))
            assert client.get("/healthz").status_code == 200
            list(answers)
            memory.append(process.memory_info().rss)
    assert memory[-1] - memory[1] < 40e6


def endless_body():
    yield b'{"texts": ["'
    yield from (b"a" * 1_000_000 for _ in range(20))


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can cap another process")
def test_bad_requests_are_refused_under_a_cap_on_memory_and_time(command):
    process, client = command()
    client.post("/v1/predict", json={"texts": ["oh great"]}).raise_for_status()
    # Processor time, which a busy machine does not stretch.
    process.rlimit(psutil.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + 10,) * 2)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 200_000_000,) * 2)

    refused = [
        (b"", 422, "body: Field required"),
        (b"null", 422, "body"),
        (b'["oh"]', 422, "body"),
        (b'{"text": "oh"}', 422, "body.texts: Field required"),
        (b'{"texts": "oh"}', 422, "body.texts: Input should be a valid list"),
        (b'{"texts": ["oh", ["great"]]}', 422, "body.texts.1"),
        (b'{"texts": [], "\\ud83d": 1}', 422, "body"),
        (b'{"texts": ["oh"', 400, "line 1 column 16"),
        (b'{"texts": ["\xff"]}', 400, "UTF-8"),
        (b'{"texts": [' + b"9" * 15_000_000 + b"]}", 400, "not JSON"),
        (b'"' + b'\\"' * 7_000_000, 400, "not JSON"),
        (b'{"texts": ' + b"[" * 101 + b"]" * 101 + b"}", 400, "limit of 100 levels"),
        (b"[" * 15_000_000, 400, "limit of 100 levels"),
        (b'{"a":' * 3_000_000, 400, "limit of 100 levels"),
        (b'{"texts": [' + b"[]," * 5_000_000 + b"[]]}", 413, "limit of 10,000 texts"),
        (json.dumps({"texts": ["oh"] * 10_001}), 413, "limit of 10,000 texts"),
        (b" " * 16_000_001, 413, "limit of 16,000,000 bytes"),
        (endless_body(), 413, "limit of 16,000,000 bytes"),
    ]
    for body, status, cause in refused:
        answer = client.post("/v1/predict", content=body, headers=JSON)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert client.post("/v1/predict", data={"texts": "oh"}).status_code == 415
    assert client.post("/v1/predict", json={"texts": ['[{"\\' * 50_000]}).status_code == 200

    for path, headers in (
        ("/v1/explain", JSON),
        ("/page/read", {"Content-Type": "multipart/form-data; boundary=b"}),
    ):
        with connect(client) as connection:  # Refused with none of the body sent.
            connection.request("POST", path, headers=headers | {"Content-Length": str(10**12)})
            assert connection.getresponse().status == 413


def test_sigterm_finishes_a_request_in_flight(command, until):
    process, client = command()
    body = json.dumps({"texts": ["oh great"] * 1000}).encode()

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex((client.base_url.host, client.base_url.port)) != 0

    with connect(client) as connection:
        headers = JSON | {"Content-Length": str(len(body)), "Expect": "100-continue"}
        connection.request("POST", "/v1/predict", headers=headers)
        assert b" 100 " in connection.sock.recv(64, socket.MSG_PEEK)  # The route is now waiting for the body.
        process.send_signal(signal.SIGTERM)
        until(is_closed)
        connection.send(body)
        assert len(json.load(connection.getresponse())["predictions"]) == 1000
    assert process.wait(client.timeout.read) == 0


def test_the_host_and_the_key_are_checked_and_nothing_is_logged(command):
    process, client = command(key="sesame\n")
    assert client.base_url.host == "127.0.0.1"
    hosts = {
        "localhost:1": 200,
        "LOCALHOST": 200,
        "[::1]:80": 200,
        "[::1]": 200,
        "localhost.example": 400,
        "": 400,
    }
    assert {host: client.get("/healthz", headers={"Host": host}).status_code for host in hosts} == hosts
    assert client.post("/v1/predict", json={"texts": []}).status_code == 401

    client.headers["Authorization"] = "Bearer sesame"
    client.post("/v1/predict?text=secret", json={"texts": ["secret"]}).raise_for_status()
    client.post("/v1/explain", json={"text": "secret"}).raise_for_status()
    client.post("/page/read", files={"file": ("secret.csv", b"secret\nid,text\n1,secret")}).raise_for_status()
    client.post("/page/read", files={"file": ("secret.csv", b"text,body\na,b")}).raise_for_status()
    client.post("/v1/predict", json={"secret": "secret"})
    client.get("/secret")
    assert "secret" not in client.get("/metrics").text
    process.terminate()
    assert process.stdout.read() == ""


def test_another_address_takes_any_host_and_warns_without_a_key(monkeypatch, caplog):
    caplog.set_level(logging.WARNING)
    monkeypatch.setenv(KEY_VARIABLE, "sesame")
    assert (access_for("0.0.0.0", "0.0.0.0").hosts, caplog.text) == (None, "")
    monkeypatch.setenv(KEY_VARIABLE, "")
    assert (access_for("::1", "::1").key, caplog.text) == (None, "")
    access_for("0.0.0.0", "0.0.0.0")
    assert KEY_VARIABLE in caplog.text
    monkeypatch.setenv(KEY_VARIABLE, "سمسم")
    with pytest.raises(DeadpanError, match=KEY_VARIABLE):
        access_for("::1", "::1")


def test_a_taken_port_and_a_missing_extra_are_plain_errors(cli, sample_model, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", "--model", sample_model, "--port", taken.getsockname()[1])
    assert (outcome.status, "--port" in outcome.err) == (2, True)
    monkeypatch.setitem(sys.modules, "python_multipart", None)
    outcome = cli("serve", "--model", sample_model)
    assert (outcome.status, '".[serve]"' in outcome.err) == (2, True)


def test_a_stalled_body_is_given_up(client, monkeypatch):
    monkeypatch.setattr("deadpan.serving.http.limits.MAX_SILENT_SECONDS", 0.01)
    with connect(client) as connection:
        connection.request("POST", "/v1/predict", b"{", JSON | {"Content-Length": "9"})
        assert connection.getresponse().status == 408
