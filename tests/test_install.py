"""Installing as a user does, into a clean environment outside the checkout."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from deadpan import Detector
from tests.tiny import SARCASTIC

CHECKOUT = Path(__file__).parents[1]
README_TEXTS = ["Oh great, another Monday", "يا سلام، زحمة من جديد"]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.network
@pytest.mark.parametrize("package", [wheel, lambda folder: f"git+{CHECKOUT.as_uri()}"], ids=["wheel", "git"])
def test_the_base_install_predicts_without_torch(package, model, files, tmp_path):
    venv.create(tmp_path / "base", with_pip=True)

    def run(program, *arguments):
        command = [tmp_path / "base/bin" / program, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    installed = run("pip", "install", "--no-compile", package(tmp_path))
    assert installed.returncode == 0, installed.stderr
    assert run("python", "-c", "import torch").returncode == 1

    predicted = json.loads(run("deadpan", "predict", SARCASTIC, "--model", model, "--format", "jsonl").stdout)
    assert predicted["score"] == pytest.approx(Detector.load(model).predict(SARCASTIC)[0].score, abs=0.01)
    assert (
        json.loads(run("deadpan", "evaluate", files / "dev.csv", "--model", model, "--json").stdout)["n"]
        == 100
    )
    built_in = run("deadpan", "predict", *README_TEXTS, "--format", "jsonl")
    assert built_in.stderr == ""
    assert [json.loads(line)["label"] for line in built_in.stdout.splitlines()] == ["sarcastic"] * 2
    assert "mt6" in run("deadpan", "presets").stdout
    assert "semeval18" in run("deadpan", "data").stdout
    refused = run("deadpan", "train", files / "target.csv", "--out", "new")
    assert (refused.returncode, '".[train]"' in refused.stderr) == (2, True)
