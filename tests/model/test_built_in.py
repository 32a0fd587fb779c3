"""The detector that ships in the package."""

import json
import socket
from pathlib import Path

import pytest

from benchmarks.behaviour import behaviour
from benchmarks.results import read_result
from deadpan import Detector
from deadpan.model.saved import BUILT_IN, SavedModel
from deadpan.text.normaliser import Normaliser
from deadpan.training.config import read_toml
from deadpan.training.distillation.recording import Recording

# Published openly by their owners, or made for this project.
ALLOWED_DATA = (
    *("ghosh", "isarcasmeval", "figlang-", "csc", "goemotions", "tweeteval-sentiment"),
    *("arsarcasm-v2", "saudi-irony", "arabic-sentiment", "arabic-emotion", "qadi"),
    *("built-in/written/", "build/data/"),  # the second holds graded and written texts
)


@pytest.fixture(scope="module")
def detector():
    return Detector.load(threads=1)


def test_it_behaves_as_its_card_says(detector):
    found, published = behaviour(detector), read_result("built-in")["behaviour"]
    assert [len(tests) for tests in found.values()] == [13, 13]
    for language, tests in found.items():
        # Another CPU's rounding may move a sentence or two across the threshold.
        assert tests == pytest.approx(published[language], abs=0.05)


def learnt_from(config):
    return [spec for role in ("data", "source", "aux", "dev", "unlabelled") for spec in config.get(role, [])]


def test_it_is_small_and_comes_from_the_committed_recipe_and_allowed_data():
    assert sum(path.stat().st_size for path in BUILT_IN.iterdir()) <= 55e6
    manifest = SavedModel().manifest
    provenance = manifest.provenance
    made, recipe = provenance["config"], read_toml("built-in/student.toml")
    assert Normaliser(**recipe.pop("normaliser")) == manifest.normaliser
    assert {name: made[name] for name in recipe} == recipe

    graded = [path.stem for path in Path("built-in/grades").iterdir() if path.stem != "check"]
    used = learnt_from(made) + graded
    fingerprints = dict(zip(recipe["teachers"], provenance["teacher_sha256"], strict=True))
    for name in "teacher-english", "teacher-arabic":
        path = f"built-in/answers/{name}.npz"
        teacher, recording = read_toml(f"built-in/{name}.toml"), Recording(Path(path))
        assert recording.fingerprint == fingerprints[path]
        made = recording.manifest.provenance["config"]
        assert Normaliser(**teacher.pop("normaliser")) == Normaliser(**made["normaliser"])
        assert {name: made[name] for name in teacher} == teacher
        used += learnt_from(made)
    assert all(spec.startswith(ALLOWED_DATA) and ":" not in spec for spec in used)


def test_mixed_texts_are_scored_and_other_languages_get_a_warning(detector):
    texts = [
        "Oh great, rain",
        "يا سلام على المطر",
        "Oh great, زحمة من جديد",
        "Ну конечно, опять дождь",
        "C'est encore une belle journée",
    ]
    found = detector.predict(texts)
    assert all(each.label in ("literal", "sarcastic") for each in found)
    assert [bool(each.warning) for each in found] == [False, False, False, True, True]


def test_it_is_every_commands_default_and_opens_no_connection(cli, detector, tmp_path, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    text = "I just love waiting an hour for a bus"
    score = pytest.approx(detector.predict(text)[0].score)
    assert json.loads(cli("predict", text, "--format", "jsonl").out)["score"] == score
    assert json.loads(cli("explain", text, "--json").out)["prediction"]["score"] == score
    (tmp_path / "posts.csv").write_text(f'text,label\n"{text}",1\nThe shop opens at nine.,0\n')
    assert json.loads(cli("evaluate", tmp_path / "posts.csv", "--json").out)["accuracy"] == 1
