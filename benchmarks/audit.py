"""What the audit finds in the public corpora, what it finds by chance, and how long it takes.

python -m benchmarks.audit
"""

import csv
import json
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.results import write_result
from deadpan.audit.giveaways import first_copies
from deadpan.audit.index import ClueIndex
from deadpan.audit.leaks import find_giveaways
from deadpan.audit.run import audit, load_for_audit
from deadpan.audit.tally import Tally
from deadpan.data.datasets import Dataset, Example, ReadOptions, load_dataset
from deadpan.data.labels import find_labels, match_labels

AS_PUBLISHED = ReadOptions(as_published=True)
TRAPS = (
    "semeval18",
    "ghosh:train",
    "ptacek loant-ptacek",
    "arabic-sentiment",
    "idat arsarcasm-v2",
    "pan17-arabic:test",
    "isarcasmeval",
)
SHUFFLED = ("semeval18:test", "ghosh:test", "ptacek", "isarcasmeval", "idat", "arabic-sentiment:test", "qadi")
SEEDS = 100
TOKEN, PLANTED_SHARES = "zorblat", (0.02, 0.05, 0.1, 0.5)
TIMED_ROWS = 100_000


def traps(data: str) -> dict[str, Any]:
    """Figures only: the examples are corpus rows."""
    report = audit(load_for_audit(data.split(), AS_PUBLISHED))
    kept = ("kind", "data", "count", "message", "handled")
    return {
        "data": [asdict(summary) for summary in report.data],
        "findings": [{key: getattr(finding, key) for key in kept} for finding in report.findings],
    }


def shuffled(spec: str) -> int:
    """How many shuffles of the labels gave a leak or a skew."""
    dataset = load_dataset(spec, AS_PUBLISHED)
    classes = match_labels(dataset, find_labels(dataset))
    index, counted = ClueIndex(dataset.texts), first_copies(dataset.texts)
    shuffles = (np.random.default_rng(seed).permutation(classes) for seed in range(SEEDS))
    return sum(bool(find_giveaways(Tally(index, shuffle, counted))) for shuffle in shuffles)


def planted(share: float) -> dict[str, Any]:
    """An invented word goes anywhere in this share of SemEval's sarcastic training rows."""
    rng, rows = np.random.default_rng(0), []
    for example in load_dataset("semeval18").examples:
        words = example.text.split(" ")
        if example.label == "sarcastic" and rng.random() < share:
            words.insert(rng.integers(len(words) + 1), TOKEN)
        rows.append(Example(" ".join(words), example.label))
    leaks = [finding for finding in audit([Dataset("planted", rows)]).findings if finding.kind == "leak"]
    return {
        "share": share,
        "rows": sum(TOKEN in row.text for row in rows),
        "found": any(TOKEN in finding.message for finding in leaks),
    }


def timed() -> dict[str, Any]:
    """The whole command, from its start to its report, on a file of Arabic tweets."""
    rows = [(row.text, row.label) for row in load_dataset("pan17-arabic").examples[:TIMED_ROWS]]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tweets.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])
        started = perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "deadpan", "audit", path, "--json"], check=True, capture_output=True
        )
        seconds = perf_counter() - started
    return {"rows": json.loads(done.stdout)["data"][0]["rows"], "seconds": round(seconds, 1)}


def main() -> None:
    figures = {
        "speed": timed(),
        "planted": [planted(share) for share in PLANTED_SHARES],
        "shuffled": {"seeds": SEEDS, "with_a_leak_or_skew": {spec: shuffled(spec) for spec in SHUFFLED}},
        "as_published": {data: traps(data) for data in TRAPS},
    }
    write_result("audit", "python -m benchmarks.audit", figures)


if __name__ == "__main__":
    main()
