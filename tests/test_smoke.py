"""The main job with a real encoder: on real tweets where the corpora are at hand, or else on the examples."""

import json
from pathlib import Path

import pytest

from deadpan.data.corpora.catalogue import CORPORA

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.network
def test_loant_with_minilm_beats_chance_in_int8(cli, tmp_path):
    data = ["loant-semeval18", "loant-ghosh"]
    if not all(CORPORA[name].is_present for name in data):
        data = [EXAMPLES / "support.csv", EXAMPLES / "tweets.csv"]
    options = [
        "--encoder",
        "sentence-transformers/all-MiniLM-L6-v2",
        "--max-steps",
        50,
        "--set",
        "check_every=25",
    ]
    trained = cli("train", data[0], "--source", data[1], *options, "--out", tmp_path / "model")
    assert trained.status == 0, trained.err

    made = json.loads((tmp_path / "model/deadpan.json").read_bytes())["provenance"]
    assert made["int8"]["drift"] < 0.02
    assert len(made["encoder_revision"]) == 40
    report = json.loads(cli("evaluate", data[0], "--model", tmp_path / "model", "--json").out)
    assert report["auc"] > 0.62
