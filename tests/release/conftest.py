import shutil

import pytest

from tests.release.user import SAMPLES


@pytest.fixture(autouse=True)
def _among_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))
    monkeypatch.setenv("DEADPAN_DATA", str(tmp_path / "corpora"))
    monkeypatch.delenv("DEADPAN_API_KEY", raising=False)
    monkeypatch.setattr("pooch.retrieve", lambda url, *_, **__: pytest.fail(f"downloaded {url}"))
