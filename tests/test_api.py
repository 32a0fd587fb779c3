"""Python does what the commands do."""

import subprocess
import sys

import pytest

import deadpan
from deadpan import Detector
from tests.tiny import SARCASTIC


def printed(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_results_are_typed_and_print_as_the_commands_do(cli, files, model, tmp_path):
    dev, target = files / "dev.csv", files / "target.csv"
    for result, kind, command in [
        (deadpan.evaluate(dev, model), deadpan.Evaluation, ["evaluate", dev, "--model", model]),
        (deadpan.audit(target, dev), deadpan.AuditReport, ["audit", target, dev]),
        (deadpan.share(dev, Detector.load(model)), deadpan.Shares, ["share", dev, "--model", model]),
        (
            deadpan.adapt(dev, tmp_path / "one", str(model)),
            deadpan.Adaptation,
            ["adapt", dev, "--model", model, "--out", tmp_path / "other"],
        ),
    ]:
        assert isinstance(result, kind)
        assert f"{result}\n" == cli(*command).out
    one, other = (Detector.load(tmp_path / name).predict(SARCASTIC) for name in ("one", "other"))
    assert one == other


def test_a_detector_is_evaluated_at_its_own_threshold(files, model):
    assert deadpan.evaluate(files / "dev.csv", Detector.load(model, threshold=0)).metrics["recall"] == 1
    assert deadpan.evaluate(files / "dev.csv", Detector.load(model, threshold=1)).metrics["recall"] == 0


def test_a_misspelt_argument_is_refused(files):
    with pytest.raises(TypeError, match=r"'text_colum'.*text_column"):
        deadpan.audit(files / "dev.csv", text_colum="text")


@pytest.mark.parametrize("first", ["import deadpan.audit.run", "from deadpan import audit"])
def test_audit_is_the_function_whatever_was_imported(first):
    script = f"{first}; import deadpan.audit.quick, deadpan; from deadpan import audit"
    assert printed(f"{script}; print(type(audit).__name__, deadpan.audit is audit)") == ["function", "True"]


def test_importing_is_light_and_every_name_works_without_torch():
    loaded = "print(any(name in sys.modules for name in {}))"
    script = [
        "import sys, deadpan",
        loaded.format(["numpy", "pydantic"]),
        "from deadpan import *",
        loaded.format(["torch", "sklearn", "pandas", "polars", "datasets", "huggingface_hub"]),
    ]
    assert printed("; ".join(script)) == ["False", "False"]
