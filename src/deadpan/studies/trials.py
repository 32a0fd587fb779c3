"""Equal tuning effort: every method gets the same number of trials, spread over the settings that it has."""

import math
from collections.abc import Collection
from typing import NamedTuple

from scipy.stats.qmc import Halton

from deadpan.studies.study import Settings

_ADVERSARIAL = ("ant", "ant-maml", "loant")


class _Range(NamedTuple):
    low: float
    high: float

    def at(self, share: float) -> float:
        """On a log scale, to two figures."""
        return float(f"{self.low * math.pow(self.high / self.low, share):.2g}")


_LOOK_AHEAD = {"mtl-lo": _Range(1e-4, 3), "ant-maml": _Range(1e-5, 1), "loant": _Range(0.003, 100)}


def trials_for(method: str, count: int, given: Collection[str]) -> list[Settings]:
    """The defaults, then a Halton sequence. Methods that share a setting try the same values of it.

    A setting that the user has `given` is not tuned.
    """
    weighs_source = "source" in given and method in ("mtl", "mtl-lo", *_ADVERSARIAL)
    ranges = {
        "look_ahead": _LOOK_AHEAD.get(method),
        "rate_factor": None if "learning_rate" in given or method == "svm" else _Range(0.5, 8),
        "source_weight": _Range(0.1, 3) if weighs_source else None,
        "reversal": _Range(0.01, 2) if method in _ADVERSARIAL else None,
        "source_share": _Range(0.15, 0.8) if method == "sequential" else None,
    }
    tuned = {name: each for name, each in ranges.items() if each and name not in given}
    if not tuned or count < 2:
        return []
    # The sequence opens at the corner of all the lowest values, which is left out.
    points = [
        dict(zip(ranges, point, strict=True))
        for point in Halton(len(ranges), scramble=False).random(count)[1:]
    ]
    return [{}, *({name: each.at(point[name]) for name, each in tuned.items()} for point in points)]
