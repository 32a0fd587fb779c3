import csv
import json
from pathlib import Path

import pytest


@pytest.fixture
def old_model():
    """A tiny detector of format 1, whose graph gives no features."""
    return Path(__file__).parents[1] / "formats/model-v1"


@pytest.fixture
def share(cli, old_model):
    def run(file, *more, model=old_model):
        outcome = cli("share", file, "--json", "--model", model, *more)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return run


@pytest.fixture
def read():
    return lambda path: list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
