"""A method owns its settings, phases and loss terms. docs/reference/methods.md has the equations."""

from importlib import import_module
from typing import Any

from deadpan.errors import DeadpanError

# By name, so that listing them imports no torch.
METHODS = {
    "single": ".multitask:Single",
    "sequential": ".multitask:Sequential",
    "mtl": ".multitask:Mtl",
    "mtl-lo": ".multitask:MtlLo",
    "ant": ".adversarial:Ant",
    "ant-maml": ".adversarial:AntMaml",
    "loant": ".adversarial:Loant",
    "svm": ".svm:Svm",
    "lstm": ".baselines:Lstm",
    "dense-lstm": ".baselines:DenselyConnected",
    "siarn": ".baselines:Siarn",
    "miarn": ".baselines:Miarn",
    "gru": ".baselines:Gru",
}


def find_method(name: object) -> Any:
    """The subclass of `Method`."""
    if not isinstance(name, str) or name not in METHODS:
        raise DeadpanError(f"The setting method is {name!r}. Choose from: {', '.join(METHODS)}.")
    module, _, kind = METHODS[name].partition(":")
    return getattr(import_module(module, __name__), kind)
