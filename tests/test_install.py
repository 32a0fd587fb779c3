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
README_TEXTS = ["Great, the train is late again", "طبعا أنت أذكى واحد في العالم"]


@pytest.mark.network
def test_the_base_install_predicts_without_torch(model, files, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv(
        "PYTHONDONTWRITEBYTECODE", raising=False
    )  # or every command compiles its imports again
    venv.create(tmp_path / "base")

    def run(program, *arguments):
        command = [tmp_path / "base/bin" / program, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    def install(*arguments):
        pip = [sys.executable, "-m", "pip", "--python", tmp_path / "base"]
        subprocess.run([*pip, "install", "--quiet", "--no-compile", *arguments], check=True)
        built_in = run("deadpan", "predict", *README_TEXTS, "--format", "jsonl")
        assert built_in.stderr == ""
        assert [json.loads(line)["label"] for line in built_in.stdout.splitlines()] == ["sarcastic"] * 2
        assert "mt6" in run("deadpan", "presets").stdout

    install(f"git+{CHECKOUT.as_uri()}")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, CHECKOUT], check=True)
    install("--force-reinstall", "--no-deps", *tmp_path.glob("*.whl"))
    assert run("python", "-c", "import torch").returncode == 1

    predicted = json.loads(run("deadpan", "predict", SARCASTIC, "--model", model, "--format", "jsonl").stdout)
    assert predicted["score"] == pytest.approx(Detector.load(model).predict(SARCASTIC)[0].score, abs=0.01)
    assert (
        json.loads(run("deadpan", "evaluate", files / "dev.csv", "--model", model, "--json").stdout)["n"]
        == 100
    )
    assert "semeval18" in run("deadpan", "data").stdout
    refused = run("deadpan", "train", files / "target.csv", "--out", "new")
    assert (refused.returncode, '".[train]"' in refused.stderr) == (2, True)
