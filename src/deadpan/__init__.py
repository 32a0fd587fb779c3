"""Sarcasm and irony detection in English and Arabic.

The names in `__all__`, and `deadpan.sklearn`, are the whole public API. The rest may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deadpan.audit.api import audit
    from deadpan.audit.report import AuditReport
    from deadpan.errors import DeadpanError
    from deadpan.evaluation.api import evaluate
    from deadpan.evaluation.report import Evaluation
    from deadpan.labelling.adapt import Adaptation
    from deadpan.labelling.api import adapt, share
    from deadpan.labelling.shares import Shares
    from deadpan.model.detector import Detector
    from deadpan.model.explanation import Explanation, WordEffect
    from deadpan.model.prediction import Prediction
    from deadpan.model.predictions import Predictions
    from deadpan.training.api import train

__all__ = [
    "Adaptation",
    "AuditReport",
    "DeadpanError",
    "Detector",
    "Evaluation",
    "Explanation",
    "Prediction",
    "Predictions",
    "Shares",
    "WordEffect",
    "adapt",
    "audit",
    "evaluate",
    "share",
    "train",
]

# Imported on first use, so that the command line starts without numpy or ONNX Runtime.
_HOMES = {
    "Adaptation": "deadpan.labelling.adapt",
    "AuditReport": "deadpan.audit.report",
    "DeadpanError": "deadpan.errors",
    "Detector": "deadpan.model.detector",
    "Evaluation": "deadpan.evaluation.report",
    "Explanation": "deadpan.model.explanation",
    "Prediction": "deadpan.model.prediction",
    "Predictions": "deadpan.model.predictions",
    "Shares": "deadpan.labelling.shares",
    "WordEffect": "deadpan.model.explanation",
    "adapt": "deadpan.labelling.api",
    "audit": "deadpan.audit.api",
    "evaluate": "deadpan.evaluation.api",
    "share": "deadpan.labelling.api",
    "train": "deadpan.training.api",
}

# Python binds a subpackage's name here on its first import only. With that over, `audit` stays the function.
import_module("deadpan.audit")
globals().pop("audit", None)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'deadpan' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
