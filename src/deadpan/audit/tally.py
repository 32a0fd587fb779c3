"""The clues of some rows, counted by class, and the marks that work as a set."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from deadpan.arrays import Integers
from deadpan.audit.association import Association, associate
from deadpan.audit.clues import Clue, token_clue
from deadpan.audit.index import ClueIndex, Flags

# How often shuffled labels may give any finding at all, however many clues are tried.
FALSE_ALARMS = 0.001

# Corpora are collected by lists of these. Words are never joined: a list of them is a classifier.
_JOINED_KINDS = ("hashtag", "emoji", "mention", "link", "tag")
_LEAST_ODDS_RATIO = 2
_LEAST_GAIN = 0.003


class Tally:
    """Only the `counted` rows have a say."""

    def __init__(self, index: ClueIndex, classes: Integers, counted: Flags) -> None:
        self.index, self.classes, self.counted = index, classes, counted
        self._width = int(classes.max()) + 1
        self.totals = self.count(counted)
        self.counts = np.array([self._by_class(rows[counted[rows]]) for rows in index.rows])
        self.singles = associate(self.counts, self.totals)
        self.significant = self.singles.surprise > np.log(len(index.clues) / FALSE_ALARMS)

    def count(self, flags: Flags) -> Integers:
        return self._by_class(np.flatnonzero(flags & self.counted))

    def measure(self, flags: Flags) -> Association:
        return associate(self.count(flags)[None], self.totals)

    def clue(self, columns: Sequence[int]) -> Clue:
        clues = [self.index.clues[column] for column in columns]
        return token_clue(*(clue.tokens[0] for clue in clues)) if len(clues) > 1 else clues[0]

    def families(self) -> Iterator[list[int]]:
        """Sets of marks of one kind that point the same way, such as the hashtags that a search used."""
        singles, pools = self.singles, defaultdict(list)
        likely = (singles.surprise > -np.log(FALSE_ALARMS)) & (singles.odds_ratio >= _LEAST_ODDS_RATIO)
        for column in sorted(np.flatnonzero(likely).tolist(), key=lambda column: -singles.surprise[column]):
            clue = self.index.clues[column]
            if clue.tokens and clue.kind in _JOINED_KINDS:
                pools[clue.kind, singles.marked[column].tobytes()].append(column)
        for pool in pools.values():
            # Each family starts from a mark that is significant alone, so chance cannot assemble one.
            # What adds nothing to a family may start the next, so that one leak hides no other.
            while pool and self.significant[pool[0]]:
                family = self._grow(pool)
                yield family
                pool = [column for column in pool if column not in family]

    def _grow(self, pool: Sequence[int]) -> list[int]:
        first, *others = pool
        family, flags, explained = [first], self.index.holding([first]), self.singles.explained[first]
        for column in others:
            wider = flags | self.index.holding([column])
            if (grown := self.measure(wider).explained[0]) >= explained + _LEAST_GAIN:
                family, flags, explained = [*family, column], wider, grown
        return family

    def _by_class(self, rows: Integers) -> Integers:
        return np.bincount(self.classes[rows], minlength=self._width)
