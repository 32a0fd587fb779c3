import pickle
from dataclasses import replace

import pytest

from deadpan.data.datasets import USUAL
from deadpan.serving.worker import MAX_ATTEMPTS, Job, Worker


@pytest.fixture
def job(model, files, tmp_path, monkeypatch):
    # A worker owns its process's log, which here is pytest's.
    monkeypatch.setattr("logging.Logger.addHandler", lambda log, handler: None)
    options = {"options": USUAL, "tasks": (), "output_encoding": "utf-8"}
    return Job(model=model, input=files, output=tmp_path, **options)


def outcome(job):
    return pickle.loads(Worker(job, "cpu", 1)({"name": "dev.csv"})["report"]).outcome


def test_a_file_is_not_retried_for_ever(job):
    assert [outcome(job).rows for _ in range(MAX_ATTEMPTS)] == [100] * MAX_ATTEMPTS
    assert f"dev.csv: {MAX_ATTEMPTS} workers died" in str(outcome(job))


@pytest.mark.parametrize("folder", ["model", "input", "output"])
def test_a_folder_that_the_node_lacks_is_named(job, tmp_path, folder):
    assert f"does not see {tmp_path / 'absent'}" in str(
        outcome(replace(job, **{folder: tmp_path / "absent"}))
    )
