"""Finding the text, label and context columns by their usual names."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence

from deadpan.errors import DeadpanError
from deadpan.tables.table import Table

log = logging.getLogger(__name__)

_CHOSEN = "%s: the %s column is %r. Choose another with --%s-column."
# Spacing and stray quotes; direction marks; Arabic tatweel and diacritics.
_IGNORED = re.compile(r"""[\s_\-"\u200b-\u200f\ufeff\u0640\u064b-\u0652]""")


def name_key(name: str) -> str:
    """What two spellings of one column name have in common."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", name)).casefold()


def _names(joined: str) -> frozenset[str]:
    return frozenset(map(name_key, joined.split(",")))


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
_CONTEXT_NAMES = (
    _names("context, contexts, سياق, السياق"),
    _names("parent text, parent comment, parent body, parent tweet"),
    _names("in reply to status id str"),
    _names("parent id, in reply to status id, in reply to tweet id, in reply to id"),
)
_ID_NAMES = _names(
    "id, id str, tweet id, status id, comment id, post id, message id, name, fullname, معرف, المعرف"
)
TEXT_KEYS = frozenset().union(*_TEXT_NAMES)
LABEL_KEYS = frozenset().union(*_LABEL_NAMES)
USUAL_KEYS = TEXT_KEYS | LABEL_KEYS | _names("id, tweet id, index, date, time, author, user, username")


class NoTexts(DeadpanError):
    """Nothing in the file looks like a column of texts."""


def find_text_column(table: Table, given: str | None) -> int:
    if given is None and not table.has_header and len(table.columns) > 1:
        return _unnamed(table, "text", table.prose_columns)
    return _find(table, given, "text", _TEXT_NAMES)


def find_label_column(table: Table, given: str | None) -> int:
    if given is None and not table.has_header:
        others = [index for index in range(len(table.columns)) if index not in table.prose_columns]
        return _unnamed(table, "label", others)
    return _find(table, given, "label", _LABEL_NAMES)


def find_context_column(table: Table, given: str) -> int:
    return _find(table, given, "context", ())


def likely_context_column(table: Table, trained_with: str | None) -> int | None:
    """The column that a model was trained with or, for one trained on a corpus, a column of a usual name."""
    if trained_with:
        return find_column(table, trained_with)
    return next((found[0] for keys in _CONTEXT_NAMES if (found := _matching(table, keys))), None)


def find_id_columns(table: Table) -> list[int]:
    """Those that may hold each row's own id. Without a header, the first."""
    return _matching(table, _ID_NAMES) if table.has_header else [0]


def find_column(table: Table, name: str) -> int | None:
    """The column of exactly that name or, failing that, of that name in any case and spacing.

    Without a header, a column's number will do.
    """
    if not table.has_header and name.isdecimal():
        name = "text" if table.columns == ("text",) and int(name) == 1 else f"column_{int(name)}"
    exact = [index for index, column in enumerate(table.columns) if column == name]
    found = exact or _matching(table, frozenset({name_key(name)}))
    if len(found) > 1:
        numbers = " and ".join(str(index + 1) for index in found)
        raise DeadpanError(f"{table.name}: columns {numbers} are each named {name!r}. Rename all but one.")
    return found[0] if found else None


def _find(table: Table, given: str | None, role: str, usual: Sequence[frozenset[str]]) -> int:
    if given is not None:
        if (index := find_column(table, given)) is None:
            raise _missing(role)(
                f"{table.name} has no column {given!r}. Its columns are {listed(table.columns)}. "
                f"Give one of them as the {role} column."
            )
        return index

    groups = [found for keys in usual if (found := _matching(table, keys))]
    if not groups:
        raise _missing(role)(
            f"{table.name} has no column with a usual name, such as {role!r}. Its header reads "
            f"{listed(table.columns)}. Name the column with --{role}-column. If the file has no header row, "
            "give --no-header."
        )
    best, *rivals = ([table.columns[index] for index in found] for found in groups)
    if len(set(best)) > 1:
        raise DeadpanError(
            f"{table.name}: each of the columns {listed(best)} could be the {role}. "
            f"Choose one with --{role}-column."
        )
    if rivals:
        log.info(_CHOSEN, table.name, role, best[0], role)
    return _find(table, best[0], role, usual)


def _missing(role: str) -> type[DeadpanError]:
    return NoTexts if role == "text" else DeadpanError


def _unnamed(table: Table, role: str, likely: Sequence[int]) -> int:
    if len(likely) != 1:
        raise DeadpanError(
            f"{table.name} has no header to say which column is the {role}. "
            f"Give its number, counting from 1, with --{role}-column."
        )
    log.info(_CHOSEN, table.name, role, table.columns[likely[0]], role)
    return likely[0]


def _matching(table: Table, keys: frozenset[str]) -> list[int]:
    return [index for index, column in enumerate(table.columns) if name_key(column) in keys]


def listed(names: Iterable[str]) -> str:
    joined = ", ".join(repr(name[:40]) for name in names)
    return joined if len(joined) <= 400 else joined[:400] + "…"
