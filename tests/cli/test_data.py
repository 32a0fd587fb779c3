import hashlib
import json
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from deadpan.data.corpora import storage
from deadpan.data.corpora.catalogue import CORPORA
from deadpan.data.datasets import load_dataset

QADI = "ازيك\tEG\n".encode()


@pytest.fixture(autouse=True)
def local(tmp_path, monkeypatch):
    """Where the file of `qadi` goes."""
    monkeypatch.setenv("DEADPAN_DATA", str(tmp_path / "corpora"))
    return tmp_path / "corpora" / "qadi" / "QADI_test.txt"


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """The file of `qadi`, as a loopback server that stands in for GitHub holds it."""
    (tmp_path / "published.txt").write_bytes(QADI)
    pin = storage.Pin("qadi", "QADI_test.txt", hashlib.sha256(QADI).hexdigest(), "published.txt")
    monkeypatch.setattr(storage, "pins_of", lambda corpus: [pin] if corpus == "qadi" else [])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        monkeypatch.setattr(storage, "HOST", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield tmp_path / "published.txt"
        server.shutdown()


def test_the_bare_command_lists_every_corpus(cli):
    listed = cli("data")
    assert listed == cli("data", "list")
    assert {line.split()[0] for line in listed.out.splitlines()} >= set(CORPORA)


def test_the_json_list_tells_what_can_be_downloaded(cli):
    corpora = json.loads(cli("data", "list", "--json").out)
    on_request = {corpus["name"] for corpus in corpora if corpus["status"] == "on request"}
    assert on_request == {"idat", "pan17-arabic", "ptacek"}


def test_every_download_is_pinned_by_commit_and_hash():
    for corpus in CORPORA.values():
        assert corpus.pins or corpus.how_to_get
        for pin in corpus.pins:
            assert re.fullmatch("[0-9a-f]{64}", pin.sha256)
            assert (
                pin.source is None
                if corpus.how_to_get
                else re.match(r"[^/]+/[^/]+/[0-9a-f]{40}/", pin.source)
            )


def test_show_gives_credit_and_terms(cli):
    shown = cli("data", "show", "semeval18").out
    assert "Van Hee" in shown
    assert "CC BY-NC-SA" in shown
    assert "Did you mean semeval18" in cli("data", "show", "semeval").err


def test_download_shows_the_terms_and_verifies(cli, remote, local):
    assert cli("data", "verify", "qadi").status == 1
    assert cli("data", "verify").status == 0
    assert "Terms: none stated" in cli("data", "download", "qadi").err
    assert local.read_bytes() == QADI
    verified = cli("data", "verify", "qadi")
    assert (verified.status, verified.out.split()[0]) == (0, "ok")


def test_a_corpus_downloads_on_first_use_only(remote):
    assert load_dataset("qadi").texts == ["ازيك"]
    remote.unlink()
    assert load_dataset("qadi").texts == ["ازيك"]


def test_a_users_file_is_reported_but_never_replaced(cli, remote, local):
    local.parent.mkdir(parents=True)
    local.write_text("mine")
    assert cli("data", "download", "qadi").status == 0
    CORPORA["qadi"].download()
    assert local.read_text() == "mine"
    verified = cli("data", "verify")
    assert verified.status == 1
    assert f"differs   {local}" in verified.out


@pytest.mark.parametrize(("served", "message"), [(b"altered", "SHA-256"), (None, "Could not download")])
def test_a_failed_download_leaves_nothing(cli, remote, local, served, message):
    remote.write_bytes(served) if served else remote.unlink()
    failed = cli("data", "download", "qadi")
    assert failed.status == 2
    assert message in failed.err
    assert not any(local.parent.iterdir())


def test_a_corpus_on_request_is_not_downloaded_and_any_copy_verifies(cli, tmp_path):
    refused = cli("data", "download", "idat")
    assert refused.status == 2
    assert "Ask the organisers" in refused.err
    for name in ("idat/training.csv", "pan17-arabic/ar.zip"):
        (tmp_path / "corpora" / name).parent.mkdir(parents=True)
        (tmp_path / "corpora" / name).write_text("mine")
    verified = cli("data", "verify", "idat", "pan17-arabic")
    assert (verified.status, verified.out.count("own copy")) == (0, 2)
