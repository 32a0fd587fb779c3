"""Every command in the docs' table of systems trains, saves, reloads and predicts."""

import re
import shlex
from pathlib import Path

import pytest

from deadpan import Detector
from deadpan.data.corpora.corpus import Corpus
from deadpan.data.datasets import Example
from deadpan.training.config import preset_names
from deadpan.training.methods import METHODS
from tests import tiny

DOCS = Path(__file__).parents[2] / "docs" / "reference"
PAGE = (DOCS / "methods.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"^\|.*`deadpan (train [^`]+)`", PAGE, re.MULTILINE)


@pytest.fixture(autouse=True)
def invented_corpora(monkeypatch):
    def read(corpus, split, task=None, as_published=False):
        assert split in corpus.splits
        assert task in (None, *corpus.tasks)
        labels = ("literal", "sarcastic") if (task or corpus.tasks[0]) == "sarcasm" else ("this", "that")
        rows = tiny.posts(40, opening=f"{corpus.name} {split}", labels=labels)
        return [Example(text, label) for text, label in rows]

    monkeypatch.setattr(Corpus, "read", read)
    monkeypatch.setattr(Corpus, "holds_out", lambda corpus, split: split in corpus.splits)


def test_the_table_has_every_method_and_preset():
    named = {name for command in COMMANDS for name in re.findall(r"--(?:method|preset) (\S+)", command)}
    assert named == {*METHODS, *preset_names()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_system_trains_saves_reloads_and_predicts(cli, encoder, tmp_path, command):
    smaller = ["--encoder", encoder, "--max-steps", 4, "--batch-size", 8, "--set", "max_length=50"]
    if "best-" in command:
        smaller += [
            "--freeze-layers",
            1,
            "--set",
            "drop_near_copies=false",
        ]  # the invented posts are all alike
    if "1m-" in command:
        smaller += ["--set", "pretrain={min_words=5, max_steps=2, head_steps=2}"]
    result = cli(*shlex.split(command), *smaller, "--out", tmp_path / "model")
    assert result.status == 0, result.err
    assert "macro" in result.out.lower()  # the report on the test split
    assert ("Held-out loss after" in result.err) == ("1m-" in command)

    short, long, other = Detector.load(tmp_path / "model").predict(["great", "oh great " * 99, tiny.LITERAL])
    assert {short.label, long.label, other.label} <= {"literal", "sarcastic"}
    assert len({short.score, long.score, other.score}) == 3
