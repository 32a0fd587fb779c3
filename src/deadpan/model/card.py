"""A folder's README.md: a model card with the Hub's metadata. It names no file or text of the user's."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from deadpan.model.manifest import Manifest

CARD_FILE = "README.md"
_LANGUAGE_CODES = {"English": "en", "Arabic": "ar"}
_METRICS = {"auc": "AUC", "f1": "F1", "macro_f1": "Macro F1", "accuracy": "Accuracy"}
_USE = """## Use

```python
from deadpan import Detector

detector = Detector.load("hf://OWNER/NAME")  # or this folder's path
detector.predict(["Great, the train is late again"])
```

To publish the folder, run `hf upload OWNER/NAME FOLDER --exclude "logs/*"`.

## Limits

Sarcasm depends on who speaks, and where. Measure this detector on texts like yours, with `deadpan evaluate`.
Its encoder and its training data keep their own terms.
"""


def write_card(folder: Path, manifest: Manifest) -> None:
    refitted = "recalibrated" in manifest.provenance  # and so the figures from training no longer hold
    dev: Any = {} if refitted else manifest.provenance.get("dev", {})
    figures = {name: round(dev[name], 3) for name in _METRICS if name in dev}
    # JSON is YAML too.
    header = [f"{name}: {json.dumps(value)}" for name, value in _metadata(manifest, figures).items() if value]
    lines = ["---", *header, "---", "", "# A Deadpan detector", "", *_facts(manifest), ""]
    if refitted:
        lines += ["After training, it was fitted to other labels with `deadpan adapt` or `calibrate`.", ""]
    if figures:
        lines += [
            f"On the {dev['n']:,} dev texts that chose its checkpoint and threshold, and so flatter it:"
        ]
        lines += ["", *(f"- {_METRICS[name]}: {value:.3f}" for name, value in figures.items()), ""]
    (folder / CARD_FILE).write_text("\n".join([*lines, _USE]), encoding="utf-8", newline="\n")


def _metadata(manifest: Manifest, figures: dict[str, float]) -> dict[str, object]:
    result = {
        "task": {"type": "text-classification"},
        "dataset": {"name": "Its own dev set", "type": "custom", "split": "validation"},
        "metrics": [{"type": name, "name": _METRICS[name], "value": each} for name, each in figures.items()],
    }
    return {
        "library_name": "deadpan",
        "pipeline_tag": "text-classification",
        "tags": ["deadpan", "sarcasm", "irony", "onnx"],
        "language": [code for name, code in _LANGUAGE_CODES.items() if name in manifest.languages],
        "base_model": base_model(manifest),
        "model-index": figures and [{"name": "Deadpan detector", "results": [result]}],
    }


def base_model(manifest: Manifest) -> str | None:
    """The encoder's name on the Hub. One from a folder has no revision."""
    made: Any = manifest.provenance
    return made.get("base_model") or (made["config"]["encoder"] if made.get("encoder_revision") else None)


def _facts(manifest: Manifest) -> Iterator[str]:
    target, *auxiliaries = manifest.heads
    yield f"- Labels: {', '.join(map(_plain, target.labels))}."
    if (threshold := target.calibration.threshold) is not None:
        yield f"- A text is {_plain(target.labels[1])} from a probability of {threshold:.3f}."
    if auxiliaries:
        yield f"- Auxiliary tasks: {', '.join(_plain(head.task) for head in auxiliaries)}."
    what = "a text and the conversation before it" if manifest.reads_context else "a text alone"
    yield f"- It reads {what}, up to {manifest.max_length} tokens."


def _plain(name: str) -> str:
    """As a code span, inside which Markdown obeys nothing."""
    return "`" + re.sub(r"[`\s\ud800-\udfff]+", " ", name) + "`"
