"""Findings about what a data set is made of: its classes, its groups and its blank rows."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from deadpan.audit.audited import Audited
from deadpan.audit.findings import Finding, quotes, rows_phrase

# Sarcasm is often a fifth of the rows, which training takes in its stride.
_WORST_RATIO = 10
_FEWEST_IN_GROUP = 5


def makeup_findings(data: Audited) -> Iterator[Finding]:
    yield from _imbalance(data)
    yield from _grouped_labels(data)
    yield from _blank_rows(data)


def _imbalance(data: Audited) -> Iterator[Finding]:
    counts, names = np.bincount(data.classes), data.labels.names
    rarest, commonest = int(counts.argmin()), int(counts.argmax())
    if len(names) == 1:
        message = f"Every row is labelled {names[0]!r}."
        remedy = "Join it with the other classes in one file, to train on it or to audit its labels."
    elif counts[commonest] >= _WORST_RATIO * counts[rarest]:
        message = (
            f"{names[rarest]!r} has {rows_phrase(counts[rarest])}, against {counts[commonest]:,} "
            f"for {names[commonest]!r}."
        )
        remedy = "If the label is a slip, correct it. Otherwise label more of it, and judge by F1."
    else:
        return
    yield Finding(
        kind="imbalance",
        data=(data.name,),
        count=int(counts[rarest]),
        message=message,
        remedy=remedy,
        handled=False,
        examples=quotes((data.dataset, row) for row in np.flatnonzero(data.classes == rarest).tolist()),
    )


def _grouped_labels(data: Audited) -> Iterator[Finding]:
    examples = data.dataset.examples
    sizes = Counter(example.group for example in examples if example.group)
    labelled = {(example.group, example.label) for example in examples if example.group}
    if sizes and len(labelled) == len(sizes) <= sizes.total() / _FEWEST_IN_GROUP:
        yield Finding(
            kind="grouped_labels",
            data=(data.name,),
            count=sizes.total(),
            message=f"The labels of {sizes.total():,} rows belong to {len(sizes):,} groups, such as authors.",
            remedy="Deadpan keeps each group on one side of a split. With another tool, split by group too.",
            handled=True,
            examples=quotes((data.dataset, row) for row, example in enumerate(examples) if example.group),
        )


def _blank_rows(data: Audited) -> Iterator[Finding]:
    emptied = [row for row, text in enumerate(data.normalised) if not text]
    reasons = Counter(data.dataset.left_out) + Counter({"the text is empty after cleaning": len(emptied)})
    if reasons:
        listed = ", ".join(f"{count:,} where {reason}" for reason, count in reasons.items())
        yield Finding(
            kind="blank_rows",
            data=(data.name,),
            count=reasons.total(),
            message=f"Rows with nothing to learn from: {listed}.",
            remedy="`train` and `evaluate` leave them out. If they are many, check the file's columns.",
            handled=True,
            examples=quotes((data.dataset, row) for row in emptied),
        )
