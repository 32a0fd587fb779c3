import logging
import pickle
from dataclasses import replace

import pytest

from deadpan.data.datasets import USUAL, ReadOptions
from deadpan.serving.worker import MAX_ATTEMPTS, Job, Worker
from tests.tables.books import ods


@pytest.fixture
def job(files, request, tmp_path, monkeypatch):
    # A worker owns its process's log, which here is pytest's.
    monkeypatch.setattr(logging.getLogger("deadpan"), "handlers", [])
    options = {"options": USUAL, "tasks": (), "output_encoding": "utf-8"}
    model = request.config.rootpath / "tests/formats/model-v1"
    return Job(model=model, input=files, output=tmp_path, **options)


def outcome(job, name="dev.csv"):
    return pickle.loads(Worker(job, "cpu", 1)({"name": name})["report"]).outcome


def test_a_folder_may_mix_workbooks_other_tables_and_metadata(job, tmp_path_factory, caplog):
    posts = tmp_path_factory.mktemp("posts")
    (posts / "a.ods").write_bytes(ods(may=[["hi"]], june=[["so"], ["good"]]))
    (posts / "b.csv").write_text("so\nvery\ngood\n")
    (posts / "about.json").write_text('{"files": [{"path": "b.csv"}]}')
    job = replace(job, input=posts, options=ReadOptions(sheet="june", no_header=True))

    assert [outcome(job, name).rows for name in ("a.ods", "b.csv", "about.json")] == [2, 3, 0]
    assert sorted(path.name for path in job.output.glob("[!.]*")) == ["a.ods.xlsx", "b.csv"]
    assert "Left out" in caplog.text


def test_a_file_is_not_retried_for_ever(job):
    assert [outcome(job).rows for _ in range(MAX_ATTEMPTS)] == [100] * MAX_ATTEMPTS
    assert f"dev.csv: {MAX_ATTEMPTS} workers died" in str(outcome(job))


@pytest.mark.parametrize("folder", ["model", "input", "output"])
def test_a_folder_that_the_node_lacks_is_named(job, tmp_path, folder):
    assert f"does not see {tmp_path / 'absent'}" in str(
        outcome(replace(job, **{folder: tmp_path / "absent"}))
    )
