import json

import pytest

from deadpan.data.datasets import Dataset, Example
from deadpan.data.labels import LabelSet
from deadpan.errors import DeadpanError
from deadpan.evaluation.report import evaluate
from tests.evaluation.fakes import FakeDetector


def report_on(rows, detector=None, **options):
    return evaluate(
        detector or FakeDetector(), Dataset("held-out", [Example(*row) for row in rows]), **options
    )


def test_rows_keep_their_labels_across_chunks_and_unscored_rows():
    report = report_on([("0.9", "1"), ("?", "1"), ("0.1", "0")] * 400)

    assert report.confusion == [[400, 0], [0, 400]]
    assert report.unscored == {"the text is empty after cleaning": 400}
    assert "800 of 1,200 rows scored.\n  400 left out: the text is empty after cleaning" in report.render()


def test_the_detectors_own_threshold_decides():
    assert report_on([("0.45", "1"), ("0.35", "0")]).metrics["accuracy"] == 1


def test_a_good_model_beats_the_floor():
    report = report_on([("0.9", "1")] * 25 + [("0.1", "0")] * 70 + [("0.8", "0")] * 5)

    assert report.floor.metrics["f1"] == pytest.approx(2 * 25 / (25 + 100))
    assert 'beats the floor of always answering "sarcastic"' in report.render()
    assert "too narrow" not in report.render()


def test_a_lead_within_noise_is_not_called_a_win():
    report = report_on([("0.9", "1")] * 17 + [("0.1", "1")] * 2 + [("0.9", "0")] * 15 + [("0.1", "0")] * 5)

    assert report.metrics["f1"] > report.floor.metrics["f1"]
    assert "does not clearly beat the floor" in report.render()
    assert "too narrow" in report.render()


def test_a_model_that_is_the_floor_has_no_lead_on_any_resample():
    report = report_on([("0.9", "1"), ("0.9", "0")] * 20)

    assert (report.floor.lead, report.floor.beaten) == ((0, 0), False)
    assert report.floor.metrics == report.metrics


def test_an_auxiliary_task_is_scored_against_its_most_frequent_class():
    rows = [("0 sad", "sad"), ("0 calm", "glad"), ("0 glad", "glad"), ("0 calm", "calm"), ("?", "sad")]

    report = report_on(rows, task="mood")

    assert report.confusion == [[1, 0, 0], [0, 1, 0], [0, 1, 1]]
    assert (report.floor.label, report.floor.metrics["accuracy"]) == ("glad", 0.5)
    assert json.loads(report.to_json())["positive_label"] is None


def test_one_class_gives_null_for_auc():
    report = report_on([("0.9", "1"), ("0.2", "1")])

    document = json.loads(report.to_json())
    assert document["auc"] is document["intervals"]["auc"] is document["floor"]["auc"] is None
    assert "n/a" in report.render()


def test_nothing_scored_is_an_error_that_gives_the_reason():
    with pytest.raises(DeadpanError, match=r"held-out.*empty after cleaning.*--text-column"):
        report_on([("?", "1"), ("?", "0")])


def test_a_warning_is_given_once_with_its_count(caplog):
    report_on([("0.9 bonjour", "1"), ("0.1 bonjour", "0"), ("0.1", "0")])

    assert caplog.messages == ["2 of 3 rows: not the model's language"]


def test_label_names_are_shown_as_plain_text():
    names = ("[bold]جاد", "\x1b[2Jwry\nhumour")
    detector = FakeDetector(LabelSet(names, has_positive=True))

    report = report_on([("0.1", names[0]), ("0.9", names[1])], detector)

    assert "\x1b" not in report.render()
    assert "[bold]جاد\N{LEFT-TO-RIGHT MARK}   \\x1b[2Jwry\\nhumour\n" in report.render()
    assert json.loads(report.to_json())["labels"] == list(names)
