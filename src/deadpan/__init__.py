"""Sarcasm and irony detection in English and Arabic.

The names in `__all__` are the whole public API. The subpackages are internal and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deadpan.errors import DeadpanError
    from deadpan.model.detector import Detector
    from deadpan.model.explanation import Explanation, WordEffect
    from deadpan.model.prediction import Prediction
    from deadpan.training.api import train

__all__ = ["DeadpanError", "Detector", "Explanation", "Prediction", "WordEffect", "train"]

# Imported on first use, so that the command line starts without numpy or ONNX Runtime.
_HOMES = {
    "DeadpanError": "deadpan.errors",
    "Detector": "deadpan.model.detector",
    "Explanation": "deadpan.model.explanation",
    "Prediction": "deadpan.model.prediction",
    "WordEffect": "deadpan.model.explanation",
    "train": "deadpan.training.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'deadpan' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
