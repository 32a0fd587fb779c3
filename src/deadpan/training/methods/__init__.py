"""Each method is an objective that turns a batch into named loss terms. docs/methods.md has the equations."""

from dataclasses import dataclass

from deadpan.training.methods.adversarial import ant, ant_maml, loant
from deadpan.training.methods.multitask import mtl, mtl_lo
from deadpan.training.methods.terms import Objective


@dataclass(frozen=True)
class Method:
    objective: Objective
    needs_source: bool = False
    look_ahead: float = 0.0  # the default γ or α


METHODS = {
    "single": Method(mtl),
    "sequential": Method(mtl, needs_source=True),  # differs from `mtl` in its plan alone
    "mtl": Method(mtl),
    "mtl-lo": Method(mtl_lo, look_ahead=0.01),
    "ant": Method(ant, needs_source=True),
    "ant-maml": Method(ant_maml, needs_source=True, look_ahead=1e-3),
    "loant": Method(loant, needs_source=True, look_ahead=10.0),
}
