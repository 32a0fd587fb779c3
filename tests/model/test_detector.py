import json
import multiprocessing
import os
import pickle
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import deadpan
from deadpan import DeadpanError, Detector
from deadpan.model.detector import model_of
from deadpan.model.runtime import CUDA, has_cuda
from tests.tiny import LITERAL, SARCASTIC, posts, write_csv

TEXTS = [text for text, _ in posts(40, seed=1)]


@pytest.fixture(scope="module")
def detector(model):
    return Detector.load(model)


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "deadpan.json").read_bytes())
    change(manifest)
    (folder / "deadpan.json").write_text(json.dumps(manifest))


def test_the_public_names_are_these():
    assert set(deadpan.__all__) == {
        *("Detector", "Prediction", "Predictions", "Explanation", "WordEffect", "DeadpanError", "train"),
        *("evaluate", "Evaluation", "audit", "AuditReport", "adapt", "Adaptation", "share", "Shares"),
    }
    assert all(getattr(deadpan, name).__name__ == name for name in deadpan.__all__)


def test_a_prediction_holds_its_label_score_and_probabilities(detector):
    sarcastic, literal = detector.predict([SARCASTIC, LITERAL])
    assert (sarcastic.label, literal.label) == ("sarcastic", "literal")
    assert literal.score < 0.5 < sarcastic.score
    assert literal.probabilities == pytest.approx({"literal": 1 - literal.score, "sarcastic": literal.score})
    assert (literal.truncated, literal.warning, literal.error, literal.auxiliary) == (False, None, None, {})


def test_a_model_of_another_language_warns_of_english_and_arabic(tmp_path):
    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшыя")
    rows = [(text.translate(cyrillic), label) for text, label in posts(100)]
    russian = deadpan.train(write_csv(tmp_path / "ru.csv", rows), tmp_path / "ru", method="svm")
    found = russian.predict([rows[0][0], SARCASTIC, "يا سلام على الزحمة"])
    assert [bool(each.warning) for each in found] == [False, True, True]


def test_a_lone_string_is_one_text_and_an_empty_list_is_none(detector):
    assert detector.predict("lovely") == detector.predict(["lovely"])
    assert len(detector.predict("lovely")) == 1
    assert detector.predict([]) == []


def test_a_long_text_is_truncated_and_scored(detector):
    results = detector.predict(["oh great " * 2000, "fine", "#" + "ha" * 300_000, "ab c " * 200_000])
    assert [result.truncated for result in results] == [True, False, False, True]
    assert all(result.score is not None for result in results)


def test_a_text_past_the_limit_is_refused_on_its_row(detector):
    refused, scored = detector.predict(["a" * 1_000_001, "fine"])
    assert "1,000,000" in refused.error
    assert scored.error is None


def test_rows_that_cannot_be_scored_keep_their_place(detector):
    results = detector.predict(["nice one", None, float("nan"), "  ", "sure", pd.NA, "\u0670\u0640", 7])
    assert [result.error for result in results] == [
        *[
            None,
            "the text is missing",
            "the text is missing",
            "the text is empty",
            None,
            "the text is missing",
        ],
        *["the text is empty after cleaning", "expected text, found int"],
    ]
    assert all(result.label is None and result.score is None for result in results if result.error)
    assert results[4] == detector.predict("sure")[0]


def test_half_an_emoji_is_scored(detector):
    assert detector.predict("so fun \ud83d")[0].score is not None


@pytest.mark.parametrize("wrap", [np.array, lambda texts: pd.Series(texts, index=[7, 3]), iter, tuple])
def test_any_iterable_gives_what_a_list_does(detector, wrap):
    assert detector.predict(wrap([SARCASTIC, LITERAL])) == detector.predict([SARCASTIC, LITERAL])


@pytest.mark.parametrize("mistake", [{"text": "a"}, b"bytes", None])
def test_a_table_is_not_mistaken_for_its_column_names(detector, mistake):
    with pytest.raises(DeadpanError, match="one column or list"):
        detector.predict(mistake)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("@sam_k thanks", "@SAM9 thanks"),
        ("&quot;fun&quot; &amp; games", '"fun" & games'),
        (f"{LITERAL} #sarcasm", LITERAL),
        ("جَمِيل", "جمـــيل"),
    ],
)
def test_the_saved_normaliser_runs_before_the_model(detector, one, other):
    assert detector.predict(one) == detector.predict(other)


def test_emoji_reach_a_model_whose_vocabulary_has_none(detector):
    texts = ["great", "great 🙄", "great 😍", "great🙄🙄", "رائع", "رائع 🤦‍♀️"]
    assert len({result.score for result in detector.predict(texts)}) == len(texts)


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_a_score_is_the_same_alone_and_in_any_batch(copy, precision):
    edit_manifest(copy, lambda m: m.update(graphs=[g for g in m["graphs"] if g["precision"] == precision]))
    detector = Detector.load(copy)
    texts = ["what a treat", "oh great " * 50, *TEXTS]
    alone = [detector.predict(text)[0].score for text in texts]
    assert [result.score for result in detector.predict(texts)] == pytest.approx(alone, abs=1e-5)


def test_auxiliary_tasks_are_predicted_on_request(detector):
    assert detector.tasks == ("topic",)
    topic = detector.predict("oh great our bus is late", tasks=["topic"])[0].auxiliary["topic"]
    assert topic.label == "travel"
    assert topic.score == max(topic.probabilities.values())
    with pytest.raises(DeadpanError, match=r"'dialect'.*topic"):
        detector.predict([], tasks=["dialect"])


def test_eight_threads_get_the_serial_results(detector):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(detector.predict, [TEXTS[start:] for start in range(16)]))
    assert results == [detector.predict(TEXTS[start:]) for start in range(16)]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_process_pool_gets_the_serial_results(detector, start):
    serial = detector.predict(TEXTS)
    with ProcessPoolExecutor(2, multiprocessing.get_context(start)) as pool:
        assert list(pool.map(detector.predict, [TEXTS, TEXTS], timeout=120)) == [serial, serial]


def model_seen(detector):
    """A mark that lasts as long as the loaded model does."""
    return vars(model_of(detector)).setdefault("mark", os.urandom(8))


def test_a_worker_loads_a_detector_once_for_all_its_tasks(detector):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert len(set(pool.map(model_seen, [detector] * 5, timeout=120))) == 1


def test_an_unpickled_detector_follows_its_options_and_its_folder(copy, context_model):
    stored = pickle.dumps(Detector.load(copy))
    assert not pickle.loads(stored).reads_context
    assert pickle.loads(pickle.dumps(Detector.load(copy, threshold=0.123))).threshold == 0.123
    shutil.rmtree(copy)
    with pytest.raises(DeadpanError, match="not a folder"):
        pickle.loads(stored)
    shutil.copytree(context_model, copy)
    assert pickle.loads(stored).reads_context


def test_a_forked_child_can_use_the_detector_that_it_inherits(detector):
    serial = detector.predict(TEXTS)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(detector.predict(TEXTS) != serial)
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_threads_follow_the_allowed_cores(model):
    script = f"""
import os, threading
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from deadpan import Detector
detector = Detector.load({str(model)!r})
threading.Thread.start = None
print(len(detector.predict(["a", "b c", "d e f"])))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3\n"


def test_prediction_needs_no_torch_and_switches_telemetry_off(model, tmp_path):
    script = f"""
import sys
from deadpan import Detector, train
Detector.load({str(model)!r}).predict("fine")
print(sorted({{"torch", "transformers", "sklearn"}} & set(sys.modules)))
"""
    # With telemetry on, ONNX Runtime writes a device id under the home folder.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    assert subprocess.check_output([sys.executable, "-c", script], text=True, env=environment) == "[]\n"
    assert list(tmp_path.iterdir()) == []


def test_a_copied_folder_means_the_same(detector, copy):
    assert Detector.load(copy).labels == ("literal", "sarcastic")
    assert Detector.load(copy).predict(TEXTS) == detector.predict(TEXTS)


def cut(name):
    return lambda folder: os.truncate(folder / name, (folder / name).stat().st_size // 2)


def scramble(name):
    """In a folder without checksums, where only running the model can show the fault."""

    def damage(folder):
        edit_manifest(folder, lambda m: m.pop("checksums"))
        (folder / name).write_bytes(b"\xff" * (folder / name).stat().st_size)

    return damage


def flip_a_bit(name):
    def damage(folder):
        data = bytearray((folder / name).read_bytes())
        data[len(data) // 2] ^= 1
        (folder / name).write_bytes(data)

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "is not a folder"),
        (lambda folder: (folder / "deadpan.json").unlink(), "holds no deadpan.json"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json is missing"),
        (cut("int8.onnx"), "int8.onnx has"),
        (cut("model.safetensors"), "model.safetensors has"),
        (cut("deadpan.json"), "damaged"),
        *[
            (flip_a_bit(name), f"{name} is damaged")
            for name in ("model.safetensors", "int8.safetensors", "float32.onnx", "tokenizer.json")
        ],
        (scramble("tokenizer.json"), "does not load"),
        (scramble("model.safetensors"), "does not give the scores saved in it"),
        (lambda folder: edit_manifest(folder, lambda m: m.update(format_version=99)), "format 99.*Upgrade"),
    ],
)
def test_a_damaged_folder_gets_a_plain_error_and_no_network_call(copy, monkeypatch, damage, message):
    monkeypatch.setattr(socket, "socket", None)
    damage(copy)
    with pytest.raises(DeadpanError, match=message):
        Detector.load(copy)


def test_a_folder_without_checksums_still_loads(detector, copy):
    edit_manifest(copy, lambda m: m.pop("checksums"))
    assert Detector.load(copy).predict(TEXTS) == detector.predict(TEXTS)


def test_a_calibrated_copy_has_checksums_too(cli, model, files, tmp_path):
    assert cli("calibrate", files / "dev.csv", "--model", model, "--out", tmp_path / "new").status == 0
    flip_a_bit("model.safetensors")(tmp_path / "new")
    with pytest.raises(DeadpanError, match="checksum"):
        Detector.load(tmp_path / "new")


def move_to_store(folder, pattern, link):
    """As DVC and git-annex do: each file in a folder of its own, under another name."""
    for number, file in enumerate(filter(Path.is_file, sorted(folder.glob(pattern)))):
        stored = folder.parent / "store" / str(number) / "blob"
        stored.parent.mkdir(parents=True)
        link(file, file.rename(stored))


@pytest.mark.parametrize("precision", ["int8", "float32"])
@pytest.mark.parametrize(
    ("pattern", "link"),
    [
        ("*", Path.symlink_to),
        ("model.*", Path.symlink_to),
        ("*.onnx", Path.symlink_to),
        ("*", Path.hardlink_to),
    ],
)
def test_a_folder_of_links_means_the_same(copy, precision, pattern, link):
    edit_manifest(copy, lambda m: m.update(graphs=[g for g in m["graphs"] if g["precision"] == precision]))
    expected = Detector.load(copy).predict(TEXTS)
    move_to_store(copy, pattern, link)
    assert Detector.load(copy).predict(TEXTS) == expected


def test_a_link_to_a_file_that_was_never_fetched_is_named(copy, tmp_path):
    move_to_store(copy, "model.safetensors", Path.symlink_to)
    shutil.rmtree(tmp_path / "store")
    with pytest.raises(DeadpanError, match=r"model.safetensors links to .*blob, which is missing"):
        Detector.load(copy)


@pytest.mark.parametrize(("file", "fault"), [("int8.safetensors", "is off"), ("int8.onnx", "does not run")])
def test_int8_that_fails_here_gives_way_to_full_precision(detector, copy, caplog, file, fault):
    scramble(file)(copy)
    scores = [result.score for result in Detector.load(copy).predict(TEXTS)]
    assert f"int8.onnx {fault}" in caplog.text
    assert scores == pytest.approx([result.score for result in detector.predict(TEXTS)], abs=0.05)


def test_cuda_is_used_or_refused_but_never_pretended(detector, model):
    if not has_cuda():
        with pytest.raises(DeadpanError, match="onnxruntime-gpu"):
            Detector.load(model, device="cuda")
        pytest.skip("ONNX Runtime has no CUDA here")
    scores = [result.score for result in Detector.load(model, device="cuda").predict(TEXTS)]
    assert scores == pytest.approx([result.score for result in detector.predict(TEXTS)], abs=0.05)


@pytest.fixture
def gpu_build(monkeypatch):
    """Stands in for onnxruntime-gpu, whose CUDA starts only once its libraries are loaded."""
    import onnxruntime

    build = SimpleNamespace(has_libraries=True, loaded=False, providers=None)

    def preload_dlls():
        build.loaded = build.has_libraries
        if not build.loaded:
            print("Failed to load libcublas.so.12")

    class Session(onnxruntime.InferenceSession):
        def __init__(self, path, options, providers, **others):
            super().__init__(path, options, providers[-1:], **others)
            build.providers = [CUDA] * (build.loaded and len(providers) > 1) + providers[-1:]
            self.get_providers = build.providers.copy

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, "CPUExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "preload_dlls", preload_dlls)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    return build


def test_a_gpu_build_loads_its_libraries_before_it_starts_cuda(model, gpu_build, caplog):
    Detector.load(model)
    assert CUDA in gpu_build.providers
    assert not caplog.text


def test_a_gpu_build_that_falls_back_to_the_cpu_says_why_outside_the_results(cli, model, gpu_build):
    gpu_build.has_libraries = False
    outcome = cli("predict", SARCASTIC, "--model", model, "--format", "jsonl")
    assert json.loads(outcome.out)["label"] == "sarcastic"
    assert "could not start CUDA: Failed to load libcublas" in outcome.err
    assert cli("predict", SARCASTIC, "--model", model, "--device", "cuda").status == 2
