import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest
from filelock import FileLock

from deadpan.studies.cells import Cell, Result
from deadpan.studies.compare import comparison
from deadpan.studies.folder import StudyFolder
from deadpan.studies.papers import find_study
from deadpan.studies.report import write_report
from deadpan.studies.runner import run_study
from deadpan.studies.trials import trials_for
from deadpan.training.resolve import training_request, training_settings
from tests import tiny

METHODS = ["single", "sequential", "mtl", "mtl-lo", "ant", "ant-maml", "loant"]


@pytest.fixture(scope="module")
def arguments(files, encoder):
    data = [files / "target.csv", "--source", files / "source.csv", "--encoder", encoder]
    size = ["--method", "loant", "--seeds", 2, "--trials", 2, "--max-steps", 8, "--set", "batch_size=8"]
    return ["compare", *map(str, data + size), "--set", "check_every=4", "--out"]


@pytest.fixture(scope="module")
def planned(files, encoder):
    """The study that `arguments` ask for."""
    data = {"data": str(files / "target.csv"), "source": str(files / "source.csv")}
    others = {"batch_size": 8, "check_every": 4, "encoder": str(encoder), "max_steps": 8}
    return comparison(data | others, ["loant"], seeds=2, trials=2)


@pytest.fixture(scope="module")
def study(tmp_path_factory, planned):
    """A study that ran unbroken, from two runners at once. Each cell has a process of its own."""
    out = tmp_path_factory.mktemp("study")
    with ThreadPoolExecutor() as pool:
        list(pool.map(run_study, [planned] * 2, [StudyFolder(out), StudyFolder(out)]))
    write_report(planned, StudyFolder(out))
    return out


def cells(folder):
    return {file.name: file.stat().st_mtime_ns for file in (folder / "cells").glob("[!.]*.json")}


def report(folder):
    """Less its times and memory, which no two runs share."""
    return re.sub(r"\d+ s \| [\d.]+ GB", "", (folder / "report.md").read_text(encoding="utf-8"))


def test_a_killed_study_reruns_no_finished_cell_and_gives_the_same_report(cli, arguments, study, tmp_path):
    process = subprocess.Popen(
        [sys.executable, "-m", "deadpan", *arguments, tmp_path], start_new_session=True
    )
    while len(cells(tmp_path)) < 3:
        assert process.poll() is None
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    finished = cells(tmp_path)
    assert len(finished) < len(cells(study)) == 8

    assert "unrun" in cli(*arguments, tmp_path, "--report-only").out
    assert cells(tmp_path) == finished
    assert cli(*arguments, tmp_path).status == 0
    assert cells(tmp_path).items() > finished.items()
    assert report(tmp_path) == report(study)


def test_a_cell_stops_when_its_command_is_killed(arguments, tmp_path):
    endless = [*arguments, tmp_path, "--max-steps", "1000000", "--set", "patience=0"]
    process = subprocess.Popen([sys.executable, "-m", "deadpan", *endless], start_new_session=True)
    try:
        while not (running := list(tmp_path.glob("cells.partial/*.partial"))):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
        with FileLock(running[0].with_suffix(".lock"), timeout=30):
            assert not cells(tmp_path)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_trials_never_score_the_test_set_and_the_best_on_dev_is_reported(study):
    trials = [Result.read(file) for file in study.glob("cells/loant-trial-*")]
    assert [each.test for each in trials] == [None, None]
    best = max(trials, key=lambda each: each.provenance["dev"]["auc"]).provenance["config"]
    for file in study.glob("cells/loant-seed*"):
        config = Result.read(file).provenance["config"]
        assert config | {"seed": best["seed"]} == best
        assert config["seed"] != best["seed"]


def test_every_run_has_the_same_dev_and_test_rows(study):
    results = [Result.read(file) for file in study.glob("cells/*-seed*")]
    assert len({each.provenance["data_sha256"]["(dev)"] for each in results}) == 1
    assert {len(each.test.truth) for each in results} == {60}
    assert len({tuple(each.test.probabilities[0]) for each in results}) == 4


def test_a_cells_command_trains_its_model_and_gives_the_reported_score(cli, study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    areas = []
    for file in study.glob("cells/single-seed*"):
        trained = cli(*shlex.split(Result.read(file).command)[1:], "--overwrite", "--set", "quantise=false")
        areas.append(float(re.search(r"AUC +([\d.]+)", trained.out)[1]))
    row = next(line for line in report(study).splitlines() if line.startswith("| single | 2 of 2"))
    assert float(row.split("|")[6].split()[0]) == pytest.approx(50 * sum(areas), abs=0.3)


def test_the_page_is_self_contained_and_names_stay_text(cli, arguments, study, files, tmp_path):
    renamed = shutil.copy(files / "target.csv", tmp_path / "<script>|![a](b).csv")
    out = shutil.copytree(study, tmp_path / "copy")
    assert cli("compare", renamed, *arguments[2:], out).status == 0
    assert cells(out) == cells(study)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;|![a](b).csv" in page
    assert [source[:15] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image/png;"]
    assert "Recommended: single" in page
    assert "Always answering" in page


def test_changed_data_meets_no_old_cell(cli, arguments, study, tmp_path):
    changed = tiny.write_csv(tmp_path / "target.csv", tiny.posts(299))
    out = shutil.copytree(study, tmp_path / "copy")
    assert "0 of 2" in cli("compare", changed, *arguments[2:], out, "--report-only").out


@pytest.mark.parametrize(
    "setting", [lambda file: {"encoder": str(file.parent)}, lambda file: {"pretrain": {"data": [str(file)]}}]
)
def test_a_changed_encoder_or_pretraining_text_makes_a_new_cell(setting, tmp_path):
    names = set()
    for content in ("one", "another"):
        (tmp_path / "file.txt").write_text(content)
        names.add(Cell("single", {"seed": 0, **setting(tmp_path / "file.txt")}, tested=True).name)
    assert len(names) == 2


def test_a_folded_source_folds_the_texts_of_every_method(files, tmp_path):
    rows = [(f"<user> {text} ! <repeated>", label) for text, label in tiny.posts(50)]
    settings = {"data": files / "target.csv", "source": tiny.write_csv(tmp_path / "prepared.csv", rows)}
    (table,) = comparison(settings, ["loant"], seeds=1, trials=0).tables
    assert [system.settings["normaliser"] for system in table.systems] == [{"fold": True}] * 2


def test_systems_that_share_trials_run_them_once():
    systems = [system for table in find_study("loant", "cpu").tables for system in table.systems]
    assert len({cell.name for system in systems for cell in system.trial_cells()}) == 2 * len(METHODS) * 5


def test_a_method_that_wins_is_recommended_and_one_that_diverges_is_shown(cli, files, encoder, tmp_path):
    data = [files / "target.csv", "--encoder", encoder, "--method", "svm", "--trials", 0, "--seeds", 2]
    data += ["--set", "dev_share=0.4", "--max-steps", 2]
    assert "Recommended: svm" in cli("compare", *data, "--out", tmp_path / "a").out
    broken = cli("compare", *data, "--set", "learning_rate=1e30", "--out", tmp_path / "b")
    assert (broken.status, "| single | 0 of 2; 2 diverged | failed" in broken.out) == (0, True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--method", "loant"], "needs a source"),
        (["--method", "lstn"], "method is 'lstn'"),
        (["--set", "seed=3"], "sets seed"),
        (["--seeds", 0], "--seeds 0"),
        (["--label-column", "verdict"], "verdict"),
    ],
)
def test_mistakes_get_one_message(cli, files, tmp_path, options, words):
    outcome = cli("compare", files / "target.csv", *options, "--out", tmp_path / "study")
    assert (outcome.status, words in outcome.err) == (2, True)


def test_a_folder_of_other_files_is_left_alone(cli, files, tmp_path):
    (tmp_path / "report.md").write_text("mine")
    assert cli("compare", files / "target.csv", "--out", tmp_path).status == 2
    assert (tmp_path / "report.md").read_text() == "mine"


def test_methods_get_equal_trials_and_the_look_ahead_spans_orders_of_magnitude():
    trials = {method: trials_for(method, 5, ["source"]) for method in METHODS}
    assert {len(each) for each in trials.values()} == {5}
    assert len({tuple(trial.get("rate_factor") for trial in each) for each in trials.values()}) == 1
    sizes = [trial["look_ahead"] for trial in trials["loant"][1:]]
    assert max(sizes) / min(sizes) > 100
    assert trials_for("single", 5, ["learning_rate"]) == []


@pytest.mark.parametrize(
    ("name", "size"),
    [
        *product(["loant", "arabic"], ["cpu", "short", "paper"]),
        *product(["figlang", "recipes"], ["cpu", "paper"]),
    ],
)
def test_every_cell_of_a_reproduction_is_a_valid_run_and_shows_as_unrun(cli, name, size, tmp_path):
    systems = [system for table in find_study(name, size).tables for system in table.systems]
    for system in systems:
        for cell in system.trial_cells() + system.seed_cells({}):
            training_request(training_settings(cell.settings))
    printed = cli("reproduce", name, "--size", size, "--out", tmp_path, "--report-only").out
    assert printed.count("| unrun |") == len(systems)
    assert {"loant": "46.4", "arabic": "83.9", "figlang": "79.0", "recipes": "70.5"}[name] in printed


def test_a_paper_size_cell_keeps_the_name_that_release_0_1_0_gave_it():
    systems = {each.name: each for each in find_study("loant", "paper").tables[0].systems}
    names = [systems[name].seed_cells({})[0].name for name in ("single", "sequential", "loant")]
    assert names == ["single-seed0-93910eeb9f", "sequential-seed0-185687a253", "loant-seed0-bfd3bca7d6"]


def test_a_run_that_diverges_in_pretraining_does_not_stop_its_study(cli, files, encoder, tmp_path):
    command = ["compare", files / "target.csv", "--encoder", encoder, "--method", "single", "--max-steps", 2]
    pretraining = {"data": files / "source.csv", "min_words": 2, "head_steps": 0, "learning_rate": 1e30}
    command += [f"--set=pretrain.{name}={value}" for name, value in pretraining.items()]
    outcome = cli(*command, "--trials", 0, "--seeds", 1, "--out", tmp_path)
    assert (outcome.status, "| single | 0 of 1; 1 diverged | failed" in outcome.out) == (0, True)


def test_a_version_1_result_opens_and_a_newer_one_is_refused(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "formats", tmp_path / "samples"))
    command = ["compare", "posts.csv", "--encoder", "model-v1", "--seeds", 1, "--trials", 0, "--max-steps", 2]
    command += ["--method", "single", "--out", "study-v1", "--report-only"]
    assert "| single | 1 of 1 |" in cli(*command).out
    (file,) = Path("study-v1/cells").iterdir()
    file.write_text(json.dumps({"format_version": 2}))
    assert "Upgrade" in cli(*command).err


@pytest.mark.parametrize(
    ("default", "value"),
    [
        ("methods.base.Method.usual_rate", staticmethod(lambda width: 5e-4)),
        ("plan.DEFAULT_EPOCHS", 3),
        ("encoders.hub.DEFAULT_MAX_LENGTH", 32),
    ],
)
def test_a_changed_default_meets_no_old_cell_but_the_report_still_opens(
    cli, arguments, planned, study, tmp_path, monkeypatch, default, value
):
    def unfinished(folder):
        return [cell.name for cell in StudyFolder(folder).ready(planned)]

    assert unfinished(study) == []
    monkeypatch.setattr(f"deadpan.training.{default}", value)
    assert len(unfinished(study)) == 4  # the trials, on which the seeds wait
    printed = cli(*arguments, shutil.copytree(study, tmp_path / "copy"), "--report-only").out
    assert "| loant | 2 of 2 |" in printed
    assert "before today's defaults" in printed


def test_a_folder_that_holds_only_its_report_is_a_study(cli, tmp_path):
    command = ["reproduce", "arabic", "--out", tmp_path, "--report-only"]
    assert cli(*command).status == 0
    (tmp_path / "cells").rmdir()  # as git leaves it
    assert cli(*command).status == 0
