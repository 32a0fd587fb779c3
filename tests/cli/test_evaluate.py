import json
from pathlib import Path

import pytest

from tests.evaluation.fakes import FakeDetector

SAVED_REPORT = Path(__file__).parents[1] / "formats" / "evaluation-v1.json"
ROWS = ["0.9,1"] * 30 + ["0.2,1"] * 10 + ["0.6,0"] * 5 + ["0.1,0"] * 55 + ["?,0"]


@pytest.fixture(autouse=True)
def _fake_model_and_data(monkeypatch, tmp_path):
    monkeypatch.setattr("deadpan.model.detector.SavedModel", lambda *_, **__: FakeDetector())
    monkeypatch.chdir(tmp_path)
    Path("test.csv").write_text("\n".join(["text,label", *ROWS]))


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, (*path, key))
    else:
        yield path, value


def test_every_key_of_a_saved_report_keeps_its_meaning(cli):
    produced = dict(leaves(json.loads(cli("evaluate", "test.csv", "--json").out)))

    for path, value in leaves(json.loads(SAVED_REPORT.read_text())):
        # NumPy may change its random stream, which would move an interval's ends a little.
        is_resampled = "intervals" in path or "lead" in path
        assert produced[path] == pytest.approx(value, abs=0.02 if is_resampled else 1e-4), path


def test_the_report_shows_metrics_the_floor_and_the_confusion_matrix(cli):
    outcome = cli("evaluate", "test.csv")

    lines = [line.split() for line in outcome.out.splitlines()]
    assert (outcome.status, outcome.err) == (0, "")
    assert [(line[1], line[-1]) for line in lines if line[:1] == ["Recall"]] == [("0.750", "1.000")]
    assert ["literal", "55", "5"] in lines
    assert ["sarcastic", "10", "30"] in lines


def test_reading_options_reach_the_file(cli):
    Path("odd.csv").write_text("said,verdict\n0.9,ب\n0.1,أ\n0.2,أ\n", encoding="cp1256")
    columns = ["--text-column", "said", "--label-column", "verdict"]

    outcome = cli("evaluate", "odd.csv", *columns, "--encoding", "cp1256", "--positive-label", "ب", "--json")

    assert json.loads(outcome.out)["confusion"] == [[2, 0], [0, 1]]


def test_task_picks_an_auxiliary_head(cli):
    Path("moods.csv").write_text("text,mood\n0 sad,sad\n0 glad,calm\n")

    report = json.loads(cli("evaluate", "moods.csv@mood", "--task", "mood", "--json").out)

    assert (report["labels"], report["accuracy"]) == (["sad", "calm", "glad"], 0.5)


def test_a_label_that_the_model_lacks_is_a_plain_error(cli):
    Path("test.csv").write_text("text,label\n0.9,sarcastic\n0.1,unsure\n")

    outcome = cli("evaluate", "test.csv", "--json")

    assert (outcome.status, outcome.out) == (2, "")
    assert "unsure" in outcome.err


def test_rows_with_a_blank_text_or_label_count_as_unscored(cli):
    Path("test.csv").write_text("text,label\n0.9,1\n0.1,0\n ,1\n0.2,\n0.3, \n?,0\n")

    report = json.loads(cli("evaluate", "test.csv", "--json").out)

    assert (report["n"], report["unscored"]) == (2, 4)
    assert report["unscored_reasons"] == {
        "the text is empty": 1,
        "the label is blank": 2,
        "the text is empty after cleaning": 1,
    }
