"""Whole commands: frozen layers against full fine-tuning, and how costs grow with the number of rows."""

import csv
import json
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.process import run_deadpan
from benchmarks.steps import deadpan_run
from benchmarks.timing import seconds
from deadpan.data.datasets import load_dataset

TINY_MODEL = Path("tests/formats/model-v1")
FINE_TUNING = ["train", "semeval18", "--encoder", "FacebookAI/roberta-base", "--epochs", "3"]
FINE_TUNING += ["--set", "dev_share=0.2", "--set", "check_every=48", "--set", "patience=0", "--overwrite"]


def frozen(work: Path) -> dict[str, Any]:
    """The frozen run starts with an empty cache."""
    runs = {}
    for name, options in {"frozen": ["--freeze-layers", "8", "--learning-rate", "1e-4"], "full": []}.items():
        finished = run_deadpan(*FINE_TUNING, *options, "--out", work / name)
        made = json.loads((work / name / "deadpan.json").read_bytes())["provenance"]
        runs[name] = {"command": " ".join(["deadpan", *FINE_TUNING, *options, "--out", name])}
        runs[name] |= {"seconds": finished.seconds, "peak_mb": finished.peak_mb}
        runs[name] |= {key: made[key] for key in ("precision", "training_seconds", "dev", "int8")}
    return {
        **runs,
        "ratio": round(runs["full"]["training_seconds"] / runs["frozen"]["training_seconds"], 2),
        "ratio_of_whole_commands": round(runs["full"]["seconds"] / runs["frozen"]["seconds"], 2),
        "dev_auc_lost": round(runs["full"]["dev"]["auc"] - runs["frozen"]["dev"]["auc"], 4),
    }


def _write_tweets(path: Path, rows: int) -> Path:
    """Ghosh's tweets over and over, numbered so that no two are the same."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        for number, example in enumerate(islice(cycle(load_dataset("ghosh").examples), rows)):
            writer.writerow([f"{example.text} {number}", example.label])
    return path


def _set_up(path: Path) -> None:
    """Everything before the first step: reading, cleaning, splitting, planning and tokenizing."""
    with deadpan_run(data=path, encoder=TINY_MODEL, max_length=64):
        pass


def scale() -> dict[str, Any]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        small, large = (
            run_deadpan(
                "predict",
                "-i",
                _write_tweets(folder / "in.csv", rows),
                "-o",
                folder / "out.csv",
                "--model",
                TINY_MODEL,
            )
            for rows in (100_000, 1_000_000)
        )
        tables = [_write_tweets(folder / f"{rows}.csv", rows) for rows in (10_000, 100_000)]
        set_up = [round(seconds(lambda table=table: _set_up(table)), 2) for table in tables]
    return {
        "predict": {
            "rows": [100_000, 1_000_000],
            "seconds": [small.seconds, large.seconds],
            "peak_mb": [small.peak_mb, large.peak_mb],
            "time_ratio": round(large.seconds / small.seconds, 2),
            "memory_ratio": round(large.peak_mb / small.peak_mb, 2),
        },
        "training_set_up": {
            "rows": [10_000, 100_000],
            "seconds": set_up,
            "time_ratio": round(set_up[1] / set_up[0], 2),
        },
    }
