"""The check that training makes: does anything still give the label away once the texts are normalised?"""

import logging
from collections.abc import Sequence

import numpy as np

from deadpan.audit.giveaways import describe
from deadpan.audit.index import ClueIndex
from deadpan.audit.leaks import find_giveaways
from deadpan.audit.tally import Tally

log = logging.getLogger(__name__)

# A leak that is worth interrupting for shows in a sample, so the cost does not grow with the data.
_MOST_ROWS = 2000
# About what a token explains that is in a quarter of one of two even classes, and never in the other.
_LEAST_EXPLAINED = 0.13


def warn_of_leaks(
    name: str, normalised: Sequence[str], classes: Sequence[int], labels: Sequence[str]
) -> None:
    """One warning at most, of the first leak. The texts have no copies among them."""
    rows = np.random.default_rng(0).permutation(len(normalised))[:_MOST_ROWS]
    sampled = np.array(classes)[rows]
    tally = Tally(ClueIndex([normalised[row] for row in rows]), sampled, np.ones(len(rows), dtype=bool))
    if leaks := [each for each in find_giveaways(tally, _LEAST_EXPLAINED) if each.is_leak]:
        where = f"in a sample of {len(rows):,} rows, " if len(rows) < len(normalised) else ""
        found = describe(leaks[0], sampled, labels)
        log.warning(
            f"{name} may give its labels away: {where}after normalising, {found} A model can learn that "
            "in place of sarcasm. `deadpan audit` gives examples and remedies."
        )
