"""The time and memory that `share` takes on long files that `predict` has marked.

python -m benchmarks.share_scale
"""

import csv
import json
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.labelling import training_rows
from benchmarks.process import run_deadpan
from benchmarks.results import write_result
from deadpan.model.saved import SavedModel

_SIZES, _LABELS, _GROUPS = (100_000, 1_000_000), 500, 10


def main() -> None:
    model, runs = SavedModel(), []
    rows = training_rows(model, "semeval18", _LABELS)
    marked = list(zip(rows.examples, model.predict(rows.texts, honour_tags=True), strict=True))
    with TemporaryDirectory() as folder:
        path = Path(folder) / "marked.csv"
        for size in _SIZES:
            with path.open("w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file)
                writer.writerow(
                    ["text", "group", "label", "predicted_label", "predicted_score", "predicted_error"]
                )
                for row, (example, found) in zip(range(size), cycle(marked)):
                    label = example.label * (row < _LABELS)
                    writer.writerow([example.text, row % _GROUPS, label, found.label, found.score, ""])
            finished = run_deadpan("share", path, "--by", "group", "--json")
            reused = json.loads(finished.output)["reused"]
            runs.append(
                {"rows": size, "reused": reused, "seconds": finished.seconds, "peak_mb": finished.peak_mb}
            )
    write_result("speed/share", "python -m benchmarks.share_scale", {"runs": runs})


if __name__ == "__main__":
    main()
