"""Models by name, from a stand-in for the Hub on loopback, and the cards that go there."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

import deadpan
from deadpan import DeadpanError, Detector
from deadpan.model.card import write_card
from deadpan.model.manifest import Manifest
from tests.tiny import SARCASTIC

NEW, OLD, ENCODER = "a" * 40, "b" * 40, "c" * 40
REVISIONS = {"us/sarcasm": {"main": NEW, "v1": OLD, NEW: NEW, OLD: OLD}, "us/encoder": {"main": ENCODER}}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(path := unquote(urlsplit(self.path).path))
        owner, name, action, revision, *file = path.removeprefix("/api/models")[1:].split("/") + [""] * 3
        if (revisions := REVISIONS.get(f"{owner}/{name}")) is None:
            return self.answer(404, {"X-Error-Code": "RepoNotFound"})
        if (commit := revisions.get(revision)) is None:
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        files = {each.name: each.read_bytes() for each in self.server.folders[commit].glob("*.*")}
        ids = {each: hashlib.sha1(content).hexdigest() for each, content in files.items()}
        if action == "tree":
            tree = [
                {"type": "file", "path": each, "size": len(files[each]), "oid": ids[each]} for each in files
            ]
            return self.answer(200, {}, json.dumps(tree).encode())
        if action == "revision":
            info = {
                "id": f"{owner}/{name}",
                "sha": commit,
                "siblings": [{"rfilename": each} for each in files],
            }
            return self.answer(200, {}, json.dumps(info).encode())
        if file[0] not in files:
            return self.answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        return self.answer(200, {"ETag": f'"{ids[file[0]]}"', "X-Repo-Commit": commit}, files[file[0]])

    do_GET = do_HEAD

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for header in (headers | {"Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(model, context_model, encoder, tmp_path, monkeypatch):
    newest = shutil.copytree(model, tmp_path / "newest")
    for name in "modeling.py", "pytorch_model.bin":
        (newest / name).write_text("raise SystemExit")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folders, server.asked = {NEW: newest, OLD: context_model, ENCODER: encoder}, []
        address, cache = f"http://127.0.0.1:{server.server_port}", str(tmp_path / "cache")
        server.environment = {"HF_ENDPOINT": address, "HF_HOME": cache, "HF_HUB_OFFLINE": "0"}
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def run(hub, script, **environment):
    """In a process of its own, since the Hub's client reads its address once, on import."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    own |= hub.environment | {"NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"} | environment
    done = subprocess.run([sys.executable, "-c", script], env=own, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def scoring(*names):
    return f"""
from deadpan import DeadpanError, Detector
for name in {names!r}:
    try:
        print(Detector.load(name).predict({SARCASTIC!r})[0].score)
    except DeadpanError as error:
        print(error)
"""


def test_a_repository_loads_at_any_revision_and_then_offline(hub, model, context_model):
    new, old = (str(Detector.load(each).predict(SARCASTIC)[0].score) for each in (model, context_model))
    script = scoring("hf://us/sarcasm", "hf://us/sarcasm@v1", f"hf://us/sarcasm@{OLD}")
    assert run(hub, script) == [new, old, old]
    assert not [path for path in hub.asked if path.endswith((".py", ".bin"))]

    hub.asked.clear()
    assert run(hub, script, HF_HUB_OFFLINE="1") == [new, old, old]
    assert "HF_HUB_OFFLINE" in run(hub, scoring("hf://us/other"), HF_HUB_OFFLINE="1")[0]
    assert hub.asked == []


def test_the_cache_serves_while_the_hub_is_down(hub):
    first = run(hub, scoring("hf://us/sarcasm"))
    hub.shutdown()
    hub.server_close()
    assert run(hub, scoring("hf://us/sarcasm")) == first


def test_commands_take_a_repository(hub, cli, files, model, tmp_path):
    out = tmp_path / "adapted"
    arguments = ["adapt", str(files / "dev.csv"), "--model", "hf://us/sarcasm@main", "--out", str(out)]
    found = run(hub, f"from deadpan.cli import main; main({arguments!r})")
    assert found == str(deadpan.adapt(files / "dev.csv", tmp_path / "here", model)).splitlines()
    assert not any(map(os.path.islink, out.iterdir()))


def test_each_failure_names_its_cause(hub):
    absent, revision, encoder = run(hub, scoring("hf://us/absent", "hf://us/sarcasm@v9", "hf://us/encoder"))
    assert "no such repository" in absent
    assert "no revision 'v9'" in revision
    assert "holds no deadpan.json" in encoder
    assert not [path for path in hub.asked if path.endswith(".safetensors")]


def test_no_other_form_touches_the_network(hub):
    names = ["us/sarcasm", "hf:/us/sarcasm", "hf://sarcasm", "hf://us/sarcasm@", "hf://us/sarcasm@a/../b"]
    messages = run(hub, scoring(*names))
    assert ["is not a folder" in each for each in messages] == [True, True, False, False, False]
    assert all("is not a repository" in each for each in messages[2:])
    assert hub.asked == []


def test_a_manifest_cannot_name_a_file_outside_its_folder(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "copy")
    (tmp_path / "other").write_text("four")
    manifest = json.loads((folder / "deadpan.json").read_bytes())
    manifest["sizes"]["../other"] = 4
    (folder / "deadpan.json").write_text(json.dumps(manifest))
    with pytest.raises(DeadpanError, match="is damaged"):
        Detector.load(folder)


def test_a_trained_folder_has_a_card_that_the_hub_reads(model, files, encoder):
    card, manifest = ModelCard.load(model / "README.md"), Manifest.read(model)
    assert (card.data.library_name, card.data.pipeline_tag) == ("deadpan", "text-classification")
    assert (card.data.language, card.data.base_model) == (["en"], None)
    figures = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert figures["auc"] == round(manifest.provenance["dev"]["auc"], 3)
    assert str(files) not in card.content
    assert str(encoder) not in card.content


def test_an_adapted_folders_card_names_its_encoder_and_claims_no_old_figures(files, tmp_path):
    deadpan.adapt(files / "dev.csv", tmp_path / "adapted")
    card, made = (
        ModelCard.load(tmp_path / "adapted/README.md"),
        Manifest.read(tmp_path / "adapted").provenance,
    )
    assert (card.data.base_model, card.data.eval_results) == (made["config"]["encoder"], None)


def test_labels_stay_text_in_a_card(model, tmp_path):
    manifest = Manifest.read(model)
    head = manifest.heads[0].model_copy(update={"labels": ("`<img src=x>", "a\n\n# [b](c)")})
    write_card(tmp_path, manifest.model_copy(update={"heads": (head,)}))
    page = MarkdownIt().render(ModelCard.load(tmp_path / "README.md").text)
    assert ("<img" in page, "<a " in page, page.count("<h1>")) == (False, False, 1)
