"""Each method is an objective that turns a batch into named loss terms. docs/methods.md has the equations."""

from collections.abc import Mapping
from dataclasses import dataclass

from deadpan.training.methods.adversarial import ant, ant_maml, loant
from deadpan.training.methods.multitask import mtl, mtl_lo
from deadpan.training.methods.terms import Objective


@dataclass(frozen=True)
class Method:
    objective: Objective
    tuned: Mapping[str, float]  # the trial that won on dev in `reproduce loant`, and so its defaults
    needs_source: bool = False


METHODS = {
    "single": Method(mtl, {"rate_factor": 3.2}),
    # It differs from `mtl` in its plan alone.
    "sequential": Method(mtl, {"rate_factor": 1.7, "source_share": 0.28}, needs_source=True),
    "mtl": Method(mtl, {"rate_factor": 1.0, "source_weight": 1.0}),
    "mtl-lo": Method(mtl_lo, {"look_ahead": 0.0013, "rate_factor": 3.2, "source_weight": 0.39}),
    "ant": Method(ant, {"rate_factor": 1.7, "source_weight": 1.5, "reversal": 0.21}, needs_source=True),
    "ant-maml": Method(
        ant_maml,
        {"look_ahead": 4.2e-5, "rate_factor": 1.7, "source_weight": 1.5, "reversal": 0.21},
        needs_source=True,
    ),
    "loant": Method(
        loant,
        {"look_ahead": 0.041, "rate_factor": 3.2, "source_weight": 0.39, "reversal": 0.045},
        needs_source=True,
    ),
}
