"""Telling the clues that give a class away from those that only inform.

People use any word in every class, so "love" has many exceptions. What the collecting of the data left
behind has almost none, or else explains much of the labels. A clue's strength is therefore the share that
it explains times its odds ratio: the less it covers, the purer it must be.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from deadpan.audit.association import Association
from deadpan.audit.clues import Clue
from deadpan.audit.index import Flags
from deadpan.audit.tally import Tally

# A word has a meaning that can explain its tie to a class. A format has none, so less is asked of it.
_WORD_STRENGTH, _OTHER_STRENGTH = 3.0, 2.0
_LEAST_EXPLAINED = 0.015


@dataclass(frozen=True)
class Giveaway:
    """One that is no leak is a skew: a format that leans towards some classes."""

    clue: Clue
    rows: Flags
    marked: Flags
    explained: float
    is_leak: bool


def find_giveaways(tally: Tally, least_explained: float = _LEAST_EXPLAINED) -> list[Giveaway]:
    """Leaks before skews, tokens before the formats that they may explain, then the strongest first."""
    found = [_giveaway(tally, columns) for columns in _candidates(tally, least_explained)]
    kept = [
        each for each in found if each.explained >= least_explained and (each.is_leak or not each.clue.tokens)
    ]
    return sorted(kept, key=lambda each: (not each.is_leak, each.clue.is_format, -each.explained))


def is_leak(kind: str, association: Association, entry: int = 0) -> bool:
    explained = association.explained[entry]
    needed = _WORD_STRENGTH if kind == "word" else _OTHER_STRENGTH
    return bool(explained >= _LEAST_EXPLAINED and explained * association.odds_ratio[entry] >= needed)


def _candidates(tally: Tally, least_explained: float) -> Iterator[Sequence[int]]:
    yield from tally.families()
    singles, words = tally.singles, defaultdict(list)
    columns = np.flatnonzero(tally.significant & (singles.explained >= least_explained)).tolist()
    for column in sorted(columns, key=lambda column: -singles.explained[column]):
        clue = tally.index.clues[column]
        if clue.is_format:
            yield [column]
        elif clue.kind == "word" and is_leak("word", singles, column):
            # Each is a leak alone. They are listed together, since a stock phrase has many.
            words[singles.marked[column].tobytes()].append(column)
    yield from words.values()


def _giveaway(tally: Tally, columns: Sequence[int]) -> Giveaway:
    clue, rows = tally.clue(columns), tally.index.holding(columns)
    measured = tally.measure(rows)
    leaks = clue.kind == "word" or is_leak(clue.kind, measured)
    return Giveaway(clue, rows, measured.marked[0], float(measured.explained[0]), leaks)
