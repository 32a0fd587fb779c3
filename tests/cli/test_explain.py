import io
import json
import re
import subprocess
import sys
from dataclasses import asdict

import pytest

from deadpan import Detector, Explanation, Prediction, WordEffect
from tests.tiny import LITERAL, SARCASTIC

STYLE = re.compile(r"\x1b\[[\d;]*m")


@pytest.fixture(autouse=True)
def _no_colour_settings(monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")


@pytest.fixture
def explain(cli, model):
    return lambda *arguments: cli("explain", *arguments, "--model", model)


@pytest.fixture
def given_effects(monkeypatch):
    """Fixes the effects, so that a test can state the whole output."""

    def fix(*effects, **fields):
        def explain(model, text, context):
            words = tuple(
                WordEffect(word=word[0], start=word.start(), end=word.end(), effect=effect)
                for word, effect in zip(re.finditer(r"\S+", text), effects, strict=False)
            )
            prediction = Prediction(label="literal", score=0.25, **fields)
            return Explanation(text=text, prediction=prediction, words=words)

        monkeypatch.setattr("deadpan.model.explanation.explain", explain)

    return fix


def test_without_colour_the_words_are_ranked_with_figures_and_bars(explain, given_effects):
    given_effects(0.1, -0.5, 2e-5, 0.0, warning="Not English.")
    assert explain("oh lovely day #not").out.splitlines() == [
        "oh lovely day #not",
        "literal: the probability of sarcastic is 0.250",
        "warning: Not English.",
        "  -0.500  ----------  lovely",
        "  +0.100  ++          oh",
        "  +2e-05              day",
    ]


def test_a_terminal_gets_whole_words_in_colour(explain, given_effects, monkeypatch):
    given_effects(0.01, -0.1, 0.5)
    plain = explain("يا سَلام جمـيل").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = explain("يا سَلام جمـيل").out
    assert coloured.splitlines()[0] == "يا \x1b[36mسَلام\x1b[0m \x1b[1;7;31mجمـيل\x1b[0m"
    assert STYLE.sub("", coloured) == plain


def test_markup_and_control_characters_stay_text(explain):
    out = explain("[red]late[/b] :smile: bus\x1b[2J\n\u202e\udcff").out
    assert out.splitlines()[0] == r"[red]late[/b] :smile: bus\x1b[2J\n\u202e" + "\ufffd"
    assert not set(out) & set("\x1b\u202e")


def test_a_long_text_shows_what_was_read_and_ten_words(explain):
    text, _, truncated, *listed = explain("oh great " * 2000).out.splitlines()
    assert len(text) < 500
    assert text.endswith("…")
    assert re.fullmatch(r"truncated: .* of 18,000 characters.*", truncated)
    assert len(listed) == 10


def test_a_text_that_cannot_be_scored_keeps_its_place(explain):
    outcome = explain("#sarcasm", SARCASTIC)
    first, second = outcome.out.split("\n\n")
    assert (outcome.status, first) == (0, "#sarcasm\nnot scored: the text is empty after cleaning")
    assert second.startswith(f"{SARCASTIC}\nsarcastic: ")


def test_json_is_the_librarys_explanation_with_the_prediction_of_predict(explain, cli, model):
    texts = [SARCASTIC, "جَمِيل🙄 \udcff", ""]
    records = map(json.loads, explain(*texts, "--json").out.splitlines())
    predicted = map(
        json.loads, cli("predict", *texts, "--model", model, "--format", "jsonl").out.splitlines()
    )
    for text, record, prediction in zip(texts, records, predicted, strict=True):
        words = [asdict(word) for word in Detector.load(model).explain(text).words]
        assert record == {"text": prediction.pop("text"), "prediction": prediction, "words": words}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (f"{SARCASTIC}\n\n{LITERAL}\n".encode(), []),
        (f"id,said\n1,{SARCASTIC}\n2,\n3,{LITERAL}\n".encode(), ["--text-column", "said"]),
        (f"{SARCASTIC}\n\n{LITERAL}\n".encode("utf-16"), ["--encoding", "utf-16"]),
    ],
    ids=["lines", "table", "utf-16"],
)
def test_standard_input_gives_the_texts(explain, monkeypatch, content, options):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    lines = explain("--json", *options).out.splitlines()
    assert [json.loads(line)["text"] for line in lines] == [SARCASTIC, "", LITERAL]


def test_a_list_is_no_text_here_either(explain, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"text": ["oh great", "x"]}\n')))
    assert json.loads(explain("--json").out)["prediction"]["error"] == "expected text, found list"


def test_no_text_at_a_terminal_is_a_plain_error(explain, monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    outcome = explain()
    assert (outcome.status, outcome.out) == (2, "")
    assert "Nothing to explain" in outcome.err


def test_explaining_needs_no_torch(model):
    program = "import sys; sys.modules['torch'] = None; from deadpan.cli import main; main()"
    command = [sys.executable, "-c", program, "explain", SARCASTIC, "--model", model]
    assert b"late" in subprocess.run(command, capture_output=True, check=True).stdout
