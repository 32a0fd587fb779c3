"""What was stored with release 0.1.0 opens whole, and keeps its scores."""

import itertools
import logging
import pickle
import re
import tarfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from deadpan import DeadpanError, Detector
from tests.release.user import (
    ANSWERS,
    FORMATS,
    RUNS,
    STUDY,
    assert_kept,
    predictions,
    printed,
    read,
    run,
    scores,
    weight_sizes,
)
from tests.tiny import write_csv


@pytest.fixture
def resume(caplog):
    def go_on(name, step):
        caplog.set_level(logging.INFO)
        Path(f"stopped-{name}").rename("resumed.partial")
        out = run(f"{RUNS[name]} --out resumed --resume")
        assert re.search(rf"Resuming .*step {step}\b", caplog.text)
        return out

    return go_on


@pytest.mark.parametrize("folder", ["model", "lstm", "svm"])
def test_a_model_keeps_its_scores(folder):
    if folder == "svm":  # 3 MB, nearly all of it zeros
        with tarfile.open("svm.tar.xz") as archive:
            archive.extractall(filter="data")
    assert_kept(ANSWERS["models"][folder], predictions(folder))


def test_a_calibrated_copy_reads_texts_as_the_original_does():
    run("calibrate target.csv --model model --macro --out copy")
    stored, found = ANSWERS["models"]["model"], predictions("copy")
    assert_kept([{key: each[key] for key in ("error", "truncated")} for each in stored], found)
    assert_kept([each["auxiliary"] for each in stored], [each["auxiliary"] for each in found])
    # Calibrating may only stretch and shift the log-odds.
    pairs = np.array([(a["score"], b["score"]) for a, b in zip(stored, found, strict=True) if a["score"]])
    before, after = np.log(pairs / (1 - pairs)).T
    slope, shift = np.polyfit(before, after, 1)
    assert slope > 0.1
    assert after == pytest.approx(slope * before + shift, abs=1e-4)


def test_a_model_still_serves_as_an_encoder():
    run("train target.csv --encoder model --max-steps 1 --set quantise=false --out next")
    assert Detector.load("next").labels == ("literal", "sarcastic")


@pytest.mark.parametrize(("name", "step"), [("train", 40), ("distill", 20)])
def test_a_stopped_run_ends_as_the_unbroken_one_did(resume, name, step):
    resume(name, step)
    assert_kept(ANSWERS["resumed"][name], scores("resumed"), 2e-3)


def test_stopped_pretraining_ends_as_the_unbroken_run_did(resume):
    Path("printed.json").write_text(resume("pretrain", 4))
    stored, report = ANSWERS["resumed"]["pretrain"], read("resumed/pretraining.json")
    assert_kept(stored, {"printed": read("printed.json"), "weights": weight_sizes("resumed")}, 2e-4)
    assert_kept(stored["printed"] | {"texts": 100, "config": {"min_words": 3}}, report, 2e-4)


def test_a_study_is_reported_in_full():
    def rows(report):
        lines = [line for line in report.splitlines() if re.match(r"\| (single|sequential|loant) ", line)]
        # Without the intervals, whose method may improve.
        return [re.findall(r"^\| \w+|\d+(?:\.\d+)?", re.sub(r"\[.*?\]", "", line)) for line in lines]

    stored, cells = rows(Path("study/report.md").read_text("utf-8")), set(Path("study/cells").iterdir())
    found = rows(run(f"{STUDY} --report-only"))
    assert len(stored) == 6
    for row in stored:
        assert any(set(row) <= set(each) for each in found), row
    assert cells <= set(Path("study/cells").iterdir())
    assert Path("study/report.html").exists()


def test_pickles_open():
    detector, prediction, explanation, error = pickle.loads(Path("objects.pickle").read_bytes())
    assert isinstance(detector, Detector)
    assert isinstance(error, DeadpanError)
    assert detector.threshold == 0.25
    assert_kept(asdict(prediction), asdict(detector.predict(explanation.text, tasks=["topic"])[0]))
    assert_kept(asdict(explanation.prediction), asdict(detector.explain(explanation.text).prediction))
    assert_kept([*map(asdict, explanation.words)], [*map(asdict, detector.explain(explanation.text).words)])


def test_an_evaluation_keeps_its_keys_and_their_meaning():
    # Texts whose scores rank as those behind the stored report did.
    stored = zip(ANSWERS["models"]["model"], read("texts.json"), strict=True)
    ranked = sorted((each["score"], text) for each, text in stored if each["score"])
    (_, lowest), (low_score, low), (high_score, high), (_, highest) = ranked[::11]
    rows = [(highest, 1)] * 30 + [(low, 1)] * 10 + [(high, 0)] * 5 + [(lowest, 0)] * 55 + [("#sarcasm", 0)]
    write_csv(Path("test.csv"), rows)
    found = printed(f"evaluate test.csv --model model --threshold {(low_score + high_score) / 2} --json")
    assert_kept(read(FORMATS / "evaluation-v1.json"), found, 1e-4)


def test_an_audit_keeps_its_keys_and_their_meaning():
    words = map("".join, itertools.product("bd", "aeiou", "lmnprs"))
    rows = [(f"Post {next(words)}" + " #not" * (n % 2), n % 2) for n in range(40)]
    write_csv(Path("a.csv"), rows)
    write_csv(Path("b.csv"), [rows[0], ("Another post", 1)])
    stored, found = read(FORMATS / "audit-v1.json"), printed("audit a.csv b.csv --json")
    kinds = {each["kind"] for each in stored["findings"]}
    assert_kept(stored, found | {"findings": [each for each in found["findings"] if each["kind"] in kinds]})
