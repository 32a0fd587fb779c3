"""The Saudi irony corpus, whose tweets were found by key words that predict their labels."""

import csv
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import emoji

from deadpan.data.corpora.corpus import Corpus
from deadpan.data.corpora.readers import fixed_split
from deadpan.data.examples import Example
from deadpan.data.splits import drop_duplicates

_LABELS = {"تهكم": "sarcastic", "ليست تهكم": "literal"}
# Read off the file, which lists its tweets one search after another. Each is matched inside words too.
_KEY_WORDS = """
    والشكر اطقطق العيد يشيخ سخريه باللهي كوميديا يابابا ياماما يماما ياللهول سوبها تعبير البقره ياخزياه
    اتطنز تفوو خذلك خدلك شاطر مهزله انكت تهكم لابالله قولي ياشيخ كوكو مزاح مزح زومبي اتشمت طارت مصخره
    مسخره دعابه اصفق طبختيه هزلت المبكي اتهزا استهزاء احلب
""".split()  # noqa: SIM905
# The publishers took the backslash and the digits out of an emoji's `\u200d`.
_BROKEN_JOINER = re.compile(r"(?<=[:\U0001f3fb-\U0001f3ff\ufe0f])ud(?=:)")


def as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    with corpus.file("SaudiIrony.csv").open(encoding="utf-8-sig", newline="") as file:
        _, *rows = filter(None, csv.reader(file))
    for _, text, label in rows:
        yield Example(text, _LABELS[label.strip()])


def read(corpus: Corpus, split: str, task: str) -> list[Example]:
    rows = (Example(_with_emoji(row.text), row.label) for row in as_published(corpus, split, task))
    distinct, _ = drop_duplicates(rows, lambda text: re.sub(r"[\W_]", "", text))
    part = fixed_split(distinct, split)
    return _balanced(part) if task == "balanced" else part


def _with_emoji(text: str) -> str:
    return emoji.emojize(_BROKEN_JOINER.sub("\u200d", text), language="alias").strip()


def _balanced(rows: list[Example]) -> list[Example]:
    """As many sarcastic rows as literal ones, among those that hold the same key words."""
    searches: dict[tuple[str, ...], list[Example]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: hashlib.sha256(row.text.encode()).digest()):
        searches[tuple(word for word in _KEY_WORDS if word in row.text)].append(row)
    kept = {row for found in searches.values() for pair in _pairs(found) for row in pair}
    return [row for row in rows if row in kept]


def _pairs(rows: list[Example]) -> Iterable[tuple[Example, ...]]:
    return zip(*([row for row in rows if row.label == label] for label in _LABELS.values()), strict=False)
