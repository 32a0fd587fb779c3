"""Finding the text and label columns by their usual names."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence

from deadpan.errors import DeadpanError
from deadpan.tables.table import Table

log = logging.getLogger(__name__)

# Spacing and stray quotes; direction marks; Arabic tatweel and diacritics.
_IGNORED = re.compile(r"""[\s_\-"\u200b-\u200f\ufeff\u0640\u064b-\u0652]""")


def name_key(name: str) -> str:
    """What two spellings of one column name have in common."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", name)).casefold()


def _names(listed: str) -> frozenset[str]:
    return frozenset(map(name_key, listed.split(",")))


# In order of standing: a name wins over those of later groups, and ties with those of its own.
_TEXT_NAMES = (
    _names("text, texts, tweet, tweets, tweet text, full text, نص, النص, تغريدة, التغريدة, نص التغريدة"),
    _names(
        "sentence, sentences, comment, comments, comment text, review, reviews, review text, body, content,"
        "message, message text, post, post text, جملة, الجملة, تعليق, التعليق, مراجعة, المراجعة, منشور,"
        "المنشور, محتوى, المحتوى, رسالة, الرسالة, النصوص, التغريدات, التعليقات"
    ),
    _names("headline, caption, utterance"),
)
_LABEL_NAMES = (
    _names(
        "label, labels, gold label, sarcastic, is sarcastic, sarcasm label, irony label, ساخر, تصنيف, التصنيف"
    ),
    _names("sarcasm, is sarcasm, irony, ironic, is ironic, سخرية, السخرية, تهكم, التهكم"),
    _names("class, target, gold, فئة, الفئة, صنف, الصنف, وسم, الوسم, تسمية, التسمية"),
)
TEXT_KEYS = frozenset().union(*_TEXT_NAMES)
LABEL_KEYS = frozenset().union(*_LABEL_NAMES)


def find_text_column(table: Table, given: str | None) -> int:
    return _find(table, given, "text", _TEXT_NAMES)


def find_label_column(table: Table, given: str | None) -> int:
    return _find(table, given, "label", _LABEL_NAMES)


def find_column(table: Table, name: str) -> int | None:
    """The column of exactly that name or, failing that, of that name in any case and spacing."""
    exact = [index for index, column in enumerate(table.columns) if column == name]
    found = exact or _matching(table, frozenset({name_key(name)}))
    if len(found) > 1:
        numbers = " and ".join(str(index + 1) for index in found)
        raise DeadpanError(f"{table.name}: columns {numbers} are each named {name!r}. Rename all but one.")
    return found[0] if found else None


def _find(table: Table, given: str | None, role: str, usual: Sequence[frozenset[str]]) -> int:
    if given is not None:
        if (index := find_column(table, given)) is None:
            raise DeadpanError(
                f"{table.name} has no column {given!r}. Its columns are {_listed(table.columns)}. "
                f"Give one of them as the {role} column."
            )
        return index

    groups = [found for keys in usual if (found := _matching(table, keys))]
    if not groups:
        raise DeadpanError(
            f"{table.name} has no column with a usual name, such as {role!r}. Its header reads "
            f"{_listed(table.columns)}. Name the column with --{role}-column. If that row is data or a "
            "title, start the file with a header row."
        )
    best, *rivals = ([table.columns[index] for index in found] for found in groups)
    if len(set(best)) > 1:
        raise DeadpanError(
            f"{table.name}: each of the columns {_listed(best)} could be the {role}. "
            f"Choose one with --{role}-column."
        )
    if rivals:
        log.info("%s: the %s column is %r. Choose another with --%s-column.", table.name, role, best[0], role)
    return _find(table, best[0], role, usual)


def _matching(table: Table, keys: frozenset[str]) -> list[int]:
    return [index for index, column in enumerate(table.columns) if name_key(column) in keys]


def _listed(names: Iterable[str]) -> str:
    listed = ", ".join(repr(name[:40]) for name in names)
    return listed if len(listed) <= 400 else listed[:400] + "…"
