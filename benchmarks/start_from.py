"""What starting from the built-in detector gains on 500 labels, beside its own encoder's public weights.

python -m benchmarks.start_from [--seeds N] [--max-steps N]

The rival has the detector's layers, tokens and normaliser, and the mean pooling that its weights were made
for. Each seed draws other labels, a fifth of which are dev. Both try the same learning rates on the first
seed's dev rows. A run with `--max-steps` is a trial, and its figures are not kept.
"""

import argparse
import json
import random
import shlex
import sys
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from torch import nn
from transformers import AutoModel

import deadpan
from benchmarks.results import write_result
from deadpan.data.datasets import load_dataset
from deadpan.model.detector import model_of
from deadpan.training.encoders.hub import load_pretrained
from deadpan.training.start import Start

CORPUS, TEST, LABELS = "semeval18", "semeval18:test", 500
RATES = (2e-5, 6e-5, 1.8e-4)


def save_public_twin(start: Start, folder: Path) -> dict[str, Any]:
    """The start's encoder as it was published, cut to the same layers and tokens."""
    made, own = start.manifest.provenance, start.pretrained(None)
    name, layers = made["config"]["encoder"], own.model.config.num_hidden_layers
    public = load_pretrained(AutoModel, name, made["encoder_revision"], None)
    ids, kept, twin = public.hub_tokenizer.get_vocab(), own.hub_tokenizer.get_vocab(), public.model
    rows = [ids[token] for token in sorted(kept, key=kept.get)]
    twin.set_input_embeddings(nn.Embedding.from_pretrained(twin.get_input_embeddings().weight[rows]))
    twin.encoder.layer = twin.encoder.layer[:layers]
    size = {"num_hidden_layers": layers, "vocab_size": len(rows)}
    twin.config.update(size | {"pad_token_id": own.hub_tokenizer.pad_token_id})
    twin.save_pretrained(folder)
    own.hub_tokenizer.save_pretrained(folder)
    return {"name": name, "revision": made["encoder_revision"], **size}


def run(out: Path, seed: int, rate: float, **settings: Any) -> dict[str, float]:
    drawn = random.Random(seed).sample(load_dataset(CORPUS).examples, LABELS)
    labels = pa.table({"text": [row.text for row in drawn], "label": [row.label for row in drawn]})
    settings |= {"seed": seed, "learning_rate": rate, "dev_share": 0.2, "exclude": TEST, "quantise": False}
    detector = deadpan.train(labels, out, overwrite=True, **settings)
    dev_auc = model_of(detector).manifest.provenance["dev"]["auc"]
    figures = {"seed": seed, "learning_rate": rate, "dev_auc": dev_auc}
    print(figures, file=sys.stderr)
    return figures | {"auc": deadpan.evaluate(TEST, detector).metrics["auc"]}


def tuned(out: Path, seeds: int, rates: list[float], **settings: Any) -> dict[str, Any]:
    trials = [run(out, 0, rate, **settings) for rate in rates]
    best = max(trials, key=lambda trial: trial["dev_auc"])
    runs = [best, *(run(out, seed, best["learning_rate"], **settings) for seed in range(1, seeds))]
    return {
        "auc": mean(each["auc"] for each in runs),
        "runs": runs,
        "trials": [{name: trial[name] for name in ("learning_rate", "dev_auc")} for trial in trials],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rates", type=float, nargs="+", default=RATES)
    parser.add_argument("--max-steps", type=int)
    given, start = parser.parse_args(), Start("built-in")

    with TemporaryDirectory() as name:
        twin, out = Path(name, "twin"), Path(name, "model")
        encoder = save_public_twin(start, twin)
        alike = {
            "normaliser": start.manifest.normaliser.model_dump(),
            "max_length": start.manifest.max_length,
        }
        systems = {
            system: tuned(out, given.seeds, given.rates, max_steps=given.max_steps, **settings)
            for system, settings in {
                "start_from": {"start_from": "built-in"},
                "public_weights": {"encoder": twin, "pooling": "mean", **alike},
            }.items()
        }
    pairs = zip(*(each["runs"] for each in systems.values()), strict=True)
    gains = [ours["auc"] - theirs["auc"] for ours, theirs in pairs]
    figures = {
        "labels": LABELS,
        "test": TEST,
        "encoder": encoder,
        "untrained_auc": deadpan.evaluate(TEST).metrics["auc"],
        "mean_gain": mean(gains),
        "gain_deviation": stdev(gains) if len(gains) > 1 else None,
        "systems": systems,
    }
    print(json.dumps(figures, indent=2))
    if not given.max_steps:
        write_result(
            "start-from", shlex.join(["python", "-m", "benchmarks.start_from", *sys.argv[1:]]), figures
        )


if __name__ == "__main__":
    main()
