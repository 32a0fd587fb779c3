"""A program written against release 0.1.0 keeps working. Additions pass; removals and renames fail."""

import csv
import inspect
import json
import pickle
import re
import shlex
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest

import deadpan
from deadpan import DeadpanError, Detector, Explanation, Prediction, WordEffect
from tests.release import user
from tests.release.user import ANSWERS, SURFACE, assert_kept, attempt, printed, run

TRAINERS = ["train", "pretrain", "distill"]
TEXT = "oh great the bus is late again"


def test_the_names_are_exported():
    names = {"DeadpanError", "Detector", "Explanation", "Prediction", "WordEffect", "train"}
    assert names <= set(deadpan.__all__)


@pytest.mark.parametrize(
    ("function", "positional", "keywords"),
    [
        (Detector, "folder device threads threshold", ""),
        (Detector.load, "path", "device threads threshold"),
        (Detector.predict, "self texts", "tasks"),
        (Detector.explain, "self text", ""),
        (deadpan.train, "data out", "source aux method encoder dev config preset resume overwrite"),
        (Prediction, "", "label score probabilities truncated warning error auxiliary"),
        (Explanation, "", "text prediction words"),
        (WordEffect, "", "word start end effect"),
    ],
)
def test_arguments_keep_their_names_and_places(function, positional, keywords):
    signature, positional = inspect.signature(function), positional.split()
    signature.bind(*positional, **dict.fromkeys(keywords.split()))
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(**dict.fromkeys([*positional, *keywords.split()]))


def test_a_script_that_predicts_and_explains():
    detector = Detector.load(path=Path("model"), device="cpu", threads=1, threshold=0.9)
    assert (detector.labels, detector.threshold) == (("literal", "sarcastic"), 0.9)
    assert detector.tasks == ("topic",)

    scored, missing, number = detector.predict(iter([TEXT, None, 7]), tasks=["topic"])
    assert (scored.label, scored.truncated, scored.warning, scored.error) == ("literal", False, None, None)
    assert scored.score == scored.probabilities["sarcastic"]
    assert isinstance(scored.auxiliary["topic"], Prediction)
    assert missing == Prediction(error=missing.error)
    assert all(each.error and each.score is None for each in (missing, number))

    explanation = detector.explain(TEXT)
    assert [explanation.prediction] == detector.predict(TEXT)
    assert explanation == Explanation(text=TEXT, prediction=explanation.prediction, words=explanation.words)
    assert explanation.words[1] == WordEffect(
        word="great", start=3, end=8, effect=explanation.words[1].effect
    )
    assert pickle.loads(pickle.dumps(detector)).predict(TEXT) == detector.predict(TEXT)
    assert Detector(Path("model"), "cpu", 1, 0.9).predict(TEXT) == detector.predict(TEXT)
    with pytest.raises(DeadpanError):
        Detector.load("absent")


def test_the_built_in_detector_needs_no_arguments():
    detector = Detector.load()
    assert detector.labels == ("literal", "sarcastic")
    found = asdict(detector.predict(TEXT)[0])
    assert printed(f"predict '{TEXT}' --format jsonl")[0]["score"] == pytest.approx(found["score"], abs=1e-3)


def test_a_script_that_trains_with_every_setting():
    settings = every_setting("train") | {"data": Path("target.csv"), "test": None, "exclude": []}
    settings["pretrain"] |= {"max_steps": 1}
    # With no `out`, it replaces the folder `model`.
    detector = deadpan.train(**settings | {"quantise": False}, overwrite=True)
    assert (detector.labels, detector.tasks) == (("literal", "sarcastic"), ("topic",))
    assert Detector.load("model").predict(TEXT) == detector.predict(TEXT)


def every_setting(command):
    settings = tomllib.loads(Path(f"every-{command}-setting.toml").read_text())
    del settings["format_version"]
    return settings


def assert_accepted(command):
    """Settings are checked before data is read, so only good ones get as far as the absent file."""
    status, _, err = attempt(f"{command} --out new")
    assert status == 2, err
    assert re.search(r"error: .*absent\.csv", err), err
    assert not re.search(r"error: .*setting", err), err


@pytest.mark.parametrize("command", TRAINERS)
def test_every_setting_is_accepted(command):
    config = f"{command} --config every-{command}-setting.toml"
    assert_accepted(config)
    assert "absent.csv" not in attempt(f"{config} --set no_such_thing=1 --out new")[2]

    assignments = []
    for name, value in every_setting(command).items():
        parts = (
            {f"{name}.{key}": each for key, each in value.items()} if type(value) is dict else {name: value}
        )
        assignments += [f"--set={key}={json.dumps(each)}" for key, each in parts.items()]
    assert_accepted(f"{command} {shlex.join(assignments)}")

    for name, choices in SURFACE["choices"][command].items():
        for choice in choices:
            assert_accepted(f"{config} --set {name}={choice}")


def test_every_preset_is_accepted():
    assert set(SURFACE["presets"]) <= set(run("presets").split())
    for name in SURFACE["presets"]:
        Path("copy.toml").write_text(run(f"presets {name}"), encoding="utf-8")
        assert_accepted(f"train absent.csv --preset {name}")
        assert_accepted("train absent.csv --config copy.toml")


@pytest.mark.parametrize("command", SURFACE["commands"])
def test_a_command_keeps_its_flags_and_arguments(command):
    stored = SURFACE["commands"][command]
    # Flags are parsed before --help is obeyed, so a hidden alias passes, and an unknown flag does not.
    flags = [*(f"{name} 1" for name in stored["options"]), *(f"{name} --help" for name in stored["switches"])]
    for flag in flags:
        assert run(f"{command} {flag} --help").startswith("Usage:"), flag
    for switch in stored["switches"]:
        assert attempt(f"{command} {switch}=1 --help")[0] == 2, f"{switch} now takes a value"

    page = run(f"{command} --help")
    assert set(stored["choices"]) <= set(re.findall(r"\w+", page))
    entries = re.split(r"\n  (?=-)", page.partition("Options:")[2])
    assert {each.split()[0] for each in entries if "required]" in each} <= set(stored["required"])
    before, now = " ".join(stored["arguments"]), page.split("\n\n")[0].partition("[OPTIONS]")[2].strip()
    assert bool(now) >= bool(before), "its argument is gone"
    assert now.endswith("...") >= before.endswith("..."), "its argument no longer repeats"
    assert now.count("{") <= before.count("{"), "an argument has become required"


@pytest.mark.parametrize("command", ANSWERS["commands"])
def test_a_command_prints_the_same_json(command):
    found = printed(command)
    for descent in found["descents"] if "extragradient" in command else []:
        descent.update({key: each[:3] for key, each in descent.items() if isinstance(each, list)})
    stored = ANSWERS["commands"][command]
    if "divergence" in command:  # its counts follow the normaliser, which no longer takes "RT" for a word
        assert [(stored.keys() - found.keys()), stored["pairs"][0].keys() - found["pairs"][0].keys()] == [
            set()
        ] * 2
    else:
        assert_kept(stored, found, 2e-4)


def test_a_marked_file_keeps_its_columns():
    def rows(name):
        lines = csv.DictReader(Path(name).read_text(encoding="utf-8-sig").splitlines())
        return [{k: float(v) if re.fullmatch(r"0\.\d+", v) else v for k, v in row.items()} for row in lines]

    source = "-i posts.tsv --text-column post --encoding utf-16"
    run(f"predict {source} --model model --task topic -o again.csv --output-encoding utf-8-sig")
    assert_kept(rows("marked.csv"), rows("again.csv"), 2e-4)


def test_the_corpora_keep_their_names_splits_and_tasks():
    found = {each["name"]: each for each in printed("data list --json")}
    for name, stored in SURFACE["corpora"].items():
        assert set(SURFACE["corpus_keys"]) <= set(found[name])
        assert all(set(names) <= set(found[name][key]) for key, names in stored.items()), name
    assert "semeval18" in run("data")
    assert "semeval18" in run("data show semeval18")
    assert attempt("data verify semeval18")[0] == 1


def test_the_routes_give_the_same_answers():
    with user.server() as client:
        assert set(SURFACE["api"]) - set(user.api_facts(client)) == set()
        for route, stored in ANSWERS["routes"].items():
            found = user.answer(client, route)
            # A limit may rise.
            assert all(found["limits"][name] >= least for name, least in stored.get("limits", {}).items())
            assert_kept({key: each for key, each in stored.items() if key != "limits"}, found)
        assert set(SURFACE["metrics"]) <= set(user.metric_names(client))
        assert client.post("/v1/predict", json={"texts": [TEXT]}).status_code == 200
        assert client.post("/v1/predict", json={}).status_code == 422
        assert (client.get("/").status_code, client.head("/healthz").status_code) == (200, 200)
