"""The built-in detector against a RoBERTa-base transformers pipeline: throughput, memory and start-up."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers

from benchmarks.prediction import ROUNDS, TEXTS_A_ROUND, by_round, trained_roberta
from benchmarks.process import run_deadpan, run_python
from benchmarks.timing import in_turn, rates
from deadpan import Detector
from deadpan.data.datasets import stream_texts
from deadpan.text.normaliser import Normaliser

TEXT = "Oh great, another Monday"
_PIPELINE = "import sys, transformers; transformers.pipeline('text-classification', sys.argv[1])(sys.argv[2])"


def built_in(folder: Path) -> dict[str, Any]:
    """The pipeline gets normalised texts, which are shorter. Deadpan gets them raw."""
    roberta, raw = str(trained_roberta(folder)), list(stream_texts("semeval18"))
    pipeline = transformers.pipeline(
        "text-classification", roberta, device="cpu", batch_size=32, dtype=torch.float32
    )
    rivals = {
        "deadpan": by_round(raw, Detector.load(device="cpu").predict),
        "pipeline": by_round(list(map(Normaliser(), raw)), pipeline),
    }
    speeds = rates(in_turn(rivals, ROUNDS), TEXTS_A_ROUND)
    commands = {
        "deadpan": lambda _: run_deadpan("predict", TEXT),
        "pipeline": lambda _: run_python(["-c", _PIPELINE, roberta, TEXT]),
    }
    first = {name: round(median(times), 2) for name, times in in_turn(commands, ROUNDS).items()}
    with TemporaryDirectory() as name:
        posts = Path(name, "posts.txt")
        posts.write_text("".join(" ".join(text.split()) + "\n" for text in raw * 5), encoding="utf-8")
        peak_mb = run_deadpan("predict", "-i", posts, "-o", Path(name, "marked.csv")).peak_mb
    return {
        "texts_a_second": speeds,
        "ratio": round(speeds["deadpan"] / speeds["pipeline"], 2),
        "first_answer_seconds": first,
        "first_answer_share": round(first["deadpan"] / first["pipeline"], 2),
        "marking_a_file": {"rows": 5 * len(raw), "peak_mb": peak_mb},
    }
