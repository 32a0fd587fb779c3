"""Equal tuning effort: every method gets the same number of trials, spread over the settings that it has."""

from collections.abc import Collection

from scipy.stats.qmc import Halton

from deadpan.studies.study import Settings
from deadpan.training.methods import find_method

# Each keeps its dimension of the sequence, so methods that share a setting try the same values of it.
_DIMENSIONS = ("look_ahead", "rate_factor", "source_weight", "reversal", "source_share")


def trials_for(method: str, count: int, given: Collection[str]) -> list[Settings]:
    """The defaults, then a Halton sequence on a log scale. A setting that is `given` is not tuned."""
    fixed = {
        *given,
        *["rate_factor"] * ("learning_rate" in given),
        *["source_weight"] * ("source" not in given),
    }
    ranges = {name: each for name, each in find_method(method).tunes.items() if name not in fixed}
    if not ranges or count < 2:
        return []
    names = list(dict.fromkeys([*_DIMENSIONS, *ranges]))

    def at(name: str, share: float) -> float:
        low, high = ranges[name]
        return float(f"{low * (high / low) ** share:.2g}")

    # The sequence opens at the corner of all the lowest values, which is left out.
    points = [
        zip(names, point, strict=True) for point in Halton(len(names), scramble=False).random(count)[1:]
    ]
    return [{}, *({name: at(name, share) for name, share in point if name in ranges} for point in points)]
