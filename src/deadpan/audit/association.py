"""How strongly clues go with classes, from counts alone."""

from dataclasses import dataclass

import numpy as np

from deadpan.arrays import Floats, Integers
from deadpan.audit.index import Flags


@dataclass(frozen=True)
class Association:
    """One entry for each clue. The classes are pooled into two sides: those it marks, and the others."""

    # [clue, class]: whether the clue is commoner in this class than overall.
    marked: Flags
    # The share of the labels' entropy that knowing the clue removes: Theil's U.
    explained: Floats
    odds_ratio: Floats
    # -log of the chance of so strong a tie with shuffled labels: half the G statistic, less the freedom
    # to choose the sides.
    surprise: Floats


def associate(counts: Integers, totals: Integers) -> Association:
    """`counts[clue, class]` of the `totals[class]` texts have the clue."""
    size, having = totals.sum(), counts.sum(axis=1)
    marked = counts * size > np.outer(having, totals)
    side, hits = marked @ totals, (counts * marked).sum(axis=1)
    strays, misses = having - hits, side - hits
    rest = size - side - strays

    evidence = _nats(having, size - having) + _nats(side, size - side) - _nats(hits, strays, misses, rest)
    sides = marked.sum(axis=1)
    return Association(
        marked=marked,
        explained=evidence / max(float(_nats(*totals)), 1),
        # The halves keep a clue with no exception in a few rows from seeming infinitely pure.
        odds_ratio=(hits + 0.5) * (rest + 0.5) / ((strays + 0.5) * (misses + 0.5)),
        surprise=evidence - np.minimum(sides, len(totals) - sides) * np.log(len(totals)),
    )


def _nats(*counts: Integers) -> Floats:
    """The entropy of these counts, times their sum."""
    parts = np.array(counts)
    whole = parts.sum(axis=0)
    nats: Floats = whole * np.log(np.maximum(whole, 1)) - (parts * np.log(np.maximum(parts, 1))).sum(axis=0)
    return nats
