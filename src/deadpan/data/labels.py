"""From the labels that people write to classes, and which class is the sarcastic one."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from deadpan.data.examples import Dataset
from deadpan.errors import DeadpanError
from deadpan.text.characters import simplify

log = logging.getLogger(__name__)

_SARCASM = "sarc|sarcasm|sarcastic|irony|ironic|ironical|satire|satirical|ساخر|ساخرة|سخرية|تهكم|تهكمي"
_NAMES_SARCASM = re.compile(f"(is)?({_SARCASM})")
# Not "positive" and "negative": those are usually sentiment.
_POSITIVE = re.compile(f"{_NAMES_SARCASM.pattern}|1|true|t|yes|y|نعم")
_NEGATIVE = re.compile(
    f"(is)?(not|non|no|un|غير|ليس|لا)({_SARCASM})"
    "|literal|serious|sincere|regular|normal|جاد|جادة|جدي|حرفي|عادي|0|-1|false|f|no|n|not|لا"
)
_WHOLE_NUMBER = re.compile(r"([+-]?(?!0\d)\d{1,18})(?:\.0+)?")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_])[ _-]+(?=[^\W\d_])")
_MOST_CLASSES = 1000


@dataclass(frozen=True)
class LabelSet:
    """With `has_positive` there are two names: the negative one, then the positive one."""

    names: tuple[str, ...]
    has_positive: bool


def label_key(label: str) -> str:
    """What the spellings of one class share: `Not sarcastic` and `not_sarcastic `, or `1`, `1.0` and `١`."""
    key = " ".join(simplify(label).casefold().split())
    number = _WHOLE_NUMBER.fullmatch(key)
    return str(int(number[1])) if number else _BETWEEN_WORDS.sub("", key)


def polarity(label: str) -> bool | None:
    """True for a label that means sarcastic, False for one that means literal, None for any other."""
    if _POSITIVE.fullmatch(label_key(label)):
        return True
    return False if _NEGATIVE.fullmatch(label_key(label)) else None


def find_labels(dataset: Dataset, *, positive_label: str | None = None) -> LabelSet:
    """The classes of a training set, each under its commonest spelling."""
    names = _class_names(dataset)
    if len(names) < 2:
        raise DeadpanError(
            f"{dataset.name} has one class only, {_quoted(names)}. Training needs rows of two or more."
        )
    if len(names) > min(max(5, len(dataset.examples) / 2), _MOST_CLASSES):
        raise DeadpanError(
            f"{dataset.name} has {len(names):,} different labels in {len(dataset.examples):,} rows "
            f"({_quoted(names)}), which look like ids or free text. "
            "Name the column of labels with --label-column or FILE@column."
        )
    if positive_label is None:
        positive = _evident_positive(names)
    else:
        positive = _named_positive(dataset, names, positive_label)
    if positive is None:
        return LabelSet(tuple(names), has_positive=False)
    return LabelSet(tuple(sorted(names, key=lambda name: name == positive)), has_positive=True)


def match_labels(dataset: Dataset, labels: LabelSet, *, positive_label: str | None = None) -> list[int]:
    """Each example's index in `labels`: by name or, failing that, by polarity."""
    names = _class_names(dataset)
    if positive_label is None:
        classes = _classes_by_meaning(dataset, names, labels)
    elif not labels.has_positive:
        raise DeadpanError(
            f"--positive-label does not apply: none of the classes {_quoted(labels.names)} is the positive "
            "one. Leave it out."
        )
    else:
        # A file may hold the negative class alone.
        positive = _named_positive(dataset, names, positive_label) if len(names) > 1 else positive_label
        classes = {label_key(name): int(label_key(name) == label_key(positive)) for name in names}
        if not any(classes.values()):
            log.warning(f"{dataset.name} has no label {positive!r}, so {_quoted(names)} counts as literal.")
    return [classes[label_key(example.label)] for example in dataset.examples]


def _quoted(names: Sequence[str], most: int = 8) -> str:
    shown = [repr(name if len(name) <= 30 else name[:30] + "…") for name in names[:most]]
    return ", ".join(shown + ["…"] * (len(names) > most))


def _class_names(dataset: Dataset) -> list[str]:
    counts = Counter(example.label.strip() for example in dataset.examples)
    names: dict[str, str] = {}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        names.setdefault(label_key(spelling), spelling)
    return [names[key] for key in sorted(names)]


def _evident_positive(names: Sequence[str]) -> str | None:
    if len(names) != 2:
        return None
    for name, other in (names, reversed(names)):
        # `sarcastic` is clear beside any other word. `1` is clear beside `0`, but not beside `2`.
        named = _NAMES_SARCASM.fullmatch(label_key(name)) and polarity(other) is None
        if named or (polarity(name), polarity(other)) == (True, False):
            return name
    return None


def _named_positive(dataset: Dataset, names: Sequence[str], positive_label: str) -> str:
    if len(names) > 2:
        raise DeadpanError(
            f"--positive-label is for two classes, but {dataset.name} has {len(names)}: {_quoted(names)}. "
            "Leave it out, or merge the classes into two."
        )
    for name in names:
        if label_key(name) == label_key(positive_label):
            return name
    raise DeadpanError(
        f"--positive-label is {positive_label!r}, but the labels of {dataset.name} are {_quoted(names)}. "
        "Give one of those."
    )


def _classes_by_meaning(dataset: Dataset, names: Sequence[str], labels: LabelSet) -> dict[str, int]:
    by_name = {label_key(name): index for index, name in enumerate(labels.names)}
    strangers = [name for name in names if label_key(name) not in by_name]
    if not strangers:
        return by_name
    # Names and polarity are never mixed: `1` is negative among `1, 2` and positive among `0, 1`.
    if labels.has_positive and _one_to_a_side(map(polarity, names)):
        return {label_key(name): int(bool(polarity(name))) for name in names}
    unclear = [name for name in strangers if not labels.has_positive or polarity(name) is None]
    could_be_named = labels.has_positive and len(names) <= 2
    raise DeadpanError(
        f"{dataset.name} has the label {_quoted(unclear or strangers)}, but the classes of the training data "
        f"are {_quoted(labels.names)}. Correct or remove those rows"
        + (", or name the sarcastic label with --positive-label." if could_be_named else ".")
    )


def _one_to_a_side(polarities: Iterable[bool | None]) -> bool:
    return Counter(polarities) <= Counter([True, False])
