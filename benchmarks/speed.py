"""Deadpan and its peers in one run. Each part writes results/speed/PART.json. Use an idle machine.

python -m benchmarks.speed [PART]...
"""

import argparse
import json
from pathlib import Path

import torch

from benchmarks import training, whole_runs
from benchmarks.built_in_speed import built_in
from benchmarks.prediction import prediction
from benchmarks.results import write_result
from benchmarks.serving import endurance, serving

WORK = Path("build/benchmarks")
PARTS = {
    "loant": training.loant,
    "single": training.single,
    "single-cuda": training.single_on_cuda,
    "look-ahead": training.look_ahead,
    "paper-batch": training.paper_batch,
    "large": training.large,
    "frozen": lambda: whole_runs.frozen(WORK),
    "prediction": lambda: prediction(WORK / "roberta"),
    "built-in": lambda: built_in(WORK / "roberta"),
    "serving": serving,
    "endurance": endurance,
    "scale": whole_runs.scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"by default all that can run: {', '.join(PARTS)}"
    )
    parts = parser.parse_args().parts or [p for p in PARTS if "cuda" not in p or torch.cuda.is_available()]
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for part in parts:
        figures = PARTS[part]()
        write_result(
            f"speed/{part}",
            f"python -m benchmarks.speed {part}",
            {"seed": 0, "threads": torch.get_num_threads(), **figures},
        )
        print(part, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
