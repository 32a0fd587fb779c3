"""Finding texts that share most of their words, in linear time, by MinHash (Broder 1997)."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from deadpan.text.references import drop_masks

# Of the words in either text, the share that is in both.
LEAST_SHARED = 0.8

# A pair at the limit meets in some band 99 times in 100.
_BANDS, _HASHES_IN_BAND = 12, 5
# In a shorter text, one word is most of the meaning.
_FEWEST_WORDS = 5
_WORD = re.compile(r"[^\W_]+")


def find_originals(normalised: Sequence[str]) -> list[int]:
    """For each text, the index of the earliest that it is linked to by near copies, or else its own."""
    words = [frozenset(_WORD.findall(drop_masks(text).casefold())) for text in normalised]
    # In an order of their own, so that the rows' order decides neither who is compared nor who is linked.
    rows = sorted(
        (row for row, each in enumerate(words) if len(each) >= _FEWEST_WORDS), key=normalised.__getitem__
    )
    links = list(range(len(words)))

    def original(row: int) -> int:
        while links[row] != row:
            links[row] = row = links[links[row]]
        return row

    for pair in _candidates([words[row] for row in rows]) if rows else ():
        one, other = (rows[each] for each in pair)
        first, second = sorted([original(one), original(other)])
        if first != second and len(words[one] & words[other]) >= LEAST_SHARED * len(
            words[one] | words[other]
        ):
            links[second] = first
    return [original(row) for row in range(len(words))]


def _candidates(words: Sequence[frozenset[str]]) -> Iterator[tuple[int, int]]:
    """Each text, with the first of each bucket that it is in. All pairs of a bucket would be quadratic."""
    # Not `hash`, which differs from run to run.
    codes = np.fromiter(map(zlib.crc32, map(str.encode, chain.from_iterable(words))), dtype=np.uint64)
    starts = np.cumsum([0, *map(len, words[:-1])])
    factors = np.random.default_rng(0).integers(2**63, size=(_BANDS, _HASHES_IN_BAND), dtype=np.uint64)
    for band in 2 * factors + 1:
        buckets = np.sum([np.minimum.reduceat(codes * factor, starts) for factor in band], axis=0)
        _, firsts, bucket_of = np.unique(buckets, return_index=True, return_inverse=True)
        later = np.flatnonzero(firsts[bucket_of] < np.arange(len(words)))
        yield from zip(later.tolist(), firsts[bucket_of[later]].tolist(), strict=True)
