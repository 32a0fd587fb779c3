"""A result file: the figures, with the command, hardware and libraries that gave them."""

import json
import platform
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from joblib import cpu_count

from deadpan.atomic import whole_file

RESULTS = Path("results")
_FEATURES = ("avx2", "avx512_f", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_bf16")


def write_result(name: str, command: str, figures: dict[str, Any]) -> None:
    cpu = torch.cpu.get_capabilities()
    result = {
        "format_version": 1,
        "command": command,
        "date": date.today().isoformat(),
        "hardware": {
            "cpu": cpu.get("cpu_name") or platform.processor(),
            "features": [feature for feature in _FEATURES if cpu.get(feature)],
            "cores": cpu_count(),
            "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        },
        "versions": {
            package: version(package) for package in ("deadpan", "torch", "transformers", "onnxruntime")
        },
        **figures,
    }
    path = RESULTS / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as draft:
        draft.write_text(json.dumps(result, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
