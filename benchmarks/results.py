"""A result file: the figures, with the command, hardware and libraries that gave them."""

import json
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

from deadpan.atomic import whole_file
from deadpan.training.hardware import describe_machine, library_versions

RESULTS = Path("results")


def write_result(name: str, command: str, figures: dict[str, Any]) -> None:
    result = {
        "format_version": 1,
        "command": command,
        "date": date.today().isoformat(),
        "hardware": describe_machine(),
        "versions": library_versions() | {"onnxruntime": version("onnxruntime")},
        **figures,
    }
    path = RESULTS / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as draft:
        draft.write_text(json.dumps(result, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_result(name: str) -> dict[str, Any]:
    return json.loads((RESULTS / f"{name}.json").read_bytes())
