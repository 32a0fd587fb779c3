"""How far apart corpora are: the KL divergence of their word frequencies, and the gain set against it."""

import logging
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, permutations
from pathlib import Path

from deadpan.data.datasets import USUAL, ReadOptions, stream_texts
from deadpan.errors import DeadpanError
from deadpan.tables import Layout, cell_text, open_table
from deadpan.tables.columns import find_column
from deadpan.text.ekphrasis import is_ekphrasis
from deadpan.text.normaliser import Normaliser
from deadpan.text.references import drop_masks

log = logging.getLogger(__name__)

MEASURE = (
    "KL(source || target) of word frequencies over the pair's shared vocabulary, in nats. "
    "This measure is Deadpan's own, not the LOANT paper's."
)
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_GAIN_COLUMNS = ("source", "target", "gain")
_OPENING = 2000  # texts read ahead to see whether a set is ekphrasis-prepared


@dataclass(frozen=True)
class Pair:
    source: str
    target: str
    divergence: float
    shared_words: int
    gain: float | None = None


def count_words(specs: Sequence[str], options: ReadOptions = USUAL) -> dict[str, Counter[str]]:
    """Each data set's words after the normaliser, in one pass and without holding its texts.

    As in training, the first file must have the named column and sheet. The others use them where present.
    """
    where_present = replace(options, columns_required=False)
    streams = {spec: stream_texts(spec, options if spec == specs[0] else where_present) for spec in specs}
    if len(streams) < 2:
        raise DeadpanError(f"Only {specs[0]} was given. Give two or more different data sets to compare.")
    openings = {spec: list(islice(texts, _OPENING)) for spec, texts in streams.items()}
    normaliser = Normaliser(fold=any(map(is_ekphrasis, openings.values())))
    if normaliser.fold:
        log.info("A data set is ekphrasis-prepared, so all are folded to its form.")
    return {spec: _words(map(normaliser, chain(openings[spec], streams[spec]))) for spec in streams}


def _words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in _WORD.findall(drop_masks(text).casefold()))


def divergences(counts: Mapping[str, Counter[str]]) -> list[Pair]:
    """Σ p log(p / q) for each ordered pair, with p and q scaled to sum to 1 over the words that both have."""
    pairs = []
    for source, target in permutations(counts, 2):
        p, q = counts[source], counts[target]
        shared = p.keys() & q.keys()
        if not shared:
            raise DeadpanError(
                f"{source} and {target} have no word in common. "
                "Compare data sets in one language, and check that --text-column names their texts."
            )
        p_total, q_total = sum(p[word] for word in shared), sum(q[word] for word in shared)
        terms = (p[word] * math.log(p[word] * q_total / (q[word] * p_total)) for word in shared)
        pairs.append(Pair(source, target, math.fsum(terms) / p_total, len(shared)))
    return pairs


def with_gains(pairs: Sequence[Pair], gains: Mapping[tuple[str, str], float]) -> list[Pair]:
    return [replace(pair, gain=gains.get((pair.source, pair.target))) for pair in pairs]


def read_gains(path: Path, specs: Sequence[str]) -> dict[tuple[str, str], float]:
    """A table with the columns source, target and gain, which names data sets as `specs` does."""
    gains = {}
    with open_table(path, Layout(expected=_GAIN_COLUMNS)) as table:
        found = (find_column(table, name) for name in _GAIN_COLUMNS)
        columns = [column for column in found if column is not None]
        if len(columns) < 3:
            raise DeadpanError(
                f"{path} has the columns {', '.join(table.columns)}. Name them source, target and gain."
            )
        for row in table.rows:
            source, target, gain = ((cell_text(row.cells[column]) or "").strip() for column in columns)
            where = f"{path}, line {row.line}"
            if source == target or not {source, target} <= set(specs):
                raise DeadpanError(
                    f"{where}: {source!r} and {target!r} are not a pair under comparison. "
                    f"Name two of {', '.join(specs)}."
                )
            if (source, target) in gains:
                raise DeadpanError(
                    f"{where}: a second gain from {source} to {target}. Keep one, or their mean."
                )
            gains[source, target] = _gain(gain, where)
    if not gains:
        raise DeadpanError(f"{path} has no rows. Add one for each pair that has a gain.")
    return gains


def _gain(cell: str, where: str) -> float:
    try:
        gain = float(cell)
    except ValueError:
        gain = math.nan
    if not math.isfinite(gain):
        raise DeadpanError(f"{where}: the gain is {cell!r}. Write a number, such as 3.5.")
    return gain
