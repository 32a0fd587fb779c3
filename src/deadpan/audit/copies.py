"""Findings of texts that occur twice, in one data set or in two, and of copies whose labels differ."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from deadpan.audit.audited import Audited
from deadpan.audit.findings import Finding, Quote, quotes, rows_phrase
from deadpan.data.labels import label_key
from deadpan.data.similar import LEAST_SHARED
from deadpan.text.inputs import Input

# A row of the later data set, and the row of the earlier one that it repeats.
Pairs = dict[int, int]

_NEARLY = f"sharing {LEAST_SHARED:.0%} of their words or more"


def findings_within(data: Audited) -> Iterator[Finding]:
    exact, copies, near = _repeats(data, data)
    if copies:
        distinct = len(data.keys) - len(copies)
        yield Finding(
            kind="duplicates",
            data=(data.name,),
            count=len(copies),
            message=f"Copies of an earlier text: {_counted(copies, exact)}. Without them: {distinct:,}.",
            remedy="`train` keeps one copy. `evaluate` scores them all, so remove them from a test set.",
            handled=True,
            examples=_side_by_side(data, data, copies),
            details={"exact": len(exact)},
        )
    if near:
        yield Finding(
            kind="near_duplicates",
            data=(data.name,),
            count=len(near),
            message=f"Near copies of an earlier text, {_NEARLY}: {rows_phrase(len(near))}.",
            remedy="They can fall on both sides of a split. Keep one of each, or give --dev its own texts.",
            handled=False,
            examples=_side_by_side(data, data, near),
        )
    if disputed := _disputed(data, data, copies):
        keys = {data.keys[row] for row in disputed}
        count = sum(key in keys for key in data.keys)
        yield Finding(
            kind="conflicting_labels",
            data=(data.name,),
            count=count,
            message=f"Texts whose copies disagree on the label: {len(keys):,}, in {rows_phrase(count)}.",
            remedy="`train` takes the label of most copies, and drops a tie. Better, correct the labels.",
            handled=True,
            examples=_side_by_side(data, data, disputed),
        )


def findings_across(earlier: Audited, later: Audited) -> Iterator[Finding]:
    exact, copies, near = _repeats(earlier, later)
    names = (earlier.name, later.name)
    if copies:
        yield Finding(
            kind="overlap",
            data=names,
            count=len(copies),
            message=f"Texts of {later.name} that are also in {earlier.name}: {_counted(copies, exact)}.",
            remedy="Given both, as target, --dev, --test or --source, `train` keeps each text in one. "
            "Otherwise remove them from the one that you train on.",
            handled=True,
            examples=_side_by_side(earlier, later, copies),
            details={"exact": len(exact)},
        )
    if near:
        yield Finding(
            kind="near_overlap",
            data=names,
            count=len(near),
            message=f"Near copies in {later.name} of texts in {earlier.name}, {_NEARLY}: "
            f"{rows_phrase(len(near))}.",
            remedy="Remove them from the one that you train on. `train` keeps near copies of dev and test "
            "texts out only with --set drop_near_copies=true.",
            handled=False,
            examples=_side_by_side(earlier, later, near),
        )
    if disputed := _disputed(earlier, later, copies):
        yield Finding(
            kind="conflicting_labels",
            data=names,
            count=len(disputed),
            message=f"Texts of {later.name} with another label in {earlier.name}: "
            f"{rows_phrase(len(disputed))}.",
            remedy="Given both, `train` keeps each text in one. Check that the labels mean the same in both.",
            handled=True,
            examples=_side_by_side(earlier, later, disputed),
        )


def _repeats(earlier: Audited, later: Audited) -> tuple[Pairs, Pairs, Pairs]:
    """Exact copies; all copies, the exact ones among them; and near copies that are not copies."""

    def pairs(originals: Sequence[Input], repeats: Sequence[Input]) -> Pairs:
        # Across data sets, as in training, only the last turn counts, and a text without one matches any.
        if earlier is not later:
            originals, repeats = ([key.with_last_turn() for key in keys] for keys in (originals, repeats))
        first = {key: row for row, key in reversed(list(enumerate(originals)))}
        if earlier is later:
            return {row: first[key] for row, key in enumerate(repeats) if first[key] != row}
        in_any = {key.alone(): row for key, row in first.items()}
        found = (first.get(key, first.get(key.alone(), in_any.get(key))) for key in repeats)
        return {row: at for row, at in enumerate(found) if at is not None}

    copies = pairs(earlier.keys, later.keys)
    near = {row: at for row, at in pairs(earlier.near_keys, later.near_keys).items() if row not in copies}
    return pairs(earlier.dataset.inputs, later.dataset.inputs), copies, near


def _disputed(earlier: Audited, later: Audited, copies: Pairs) -> Pairs:
    """The copies that have a twin of another label. Labels of two different tasks cannot disagree."""
    earlier_meanings, later_meanings = _meanings(earlier), _meanings(later)
    if set(earlier_meanings) != set(later_meanings):
        return {}
    twins: dict[Input, dict[str, int]] = defaultdict(dict)
    for row, (key, index) in enumerate(zip(earlier.keys, earlier.classes.tolist(), strict=True)):
        twins[key].setdefault(earlier_meanings[index], row)
    return {
        row: twin
        for row, original in copies.items()
        for meaning, twin in twins[earlier.keys[original]].items()
        if meaning != later_meanings[later.classes[row]]
    }


def _meanings(data: Audited) -> list[str]:
    # So that `1` in one file agrees with `sarcastic` in another.
    return ["literal", "sarcastic"] if data.labels.has_positive else list(map(label_key, data.labels.names))


def _counted(copies: Pairs, exact: Pairs) -> str:
    return f"{rows_phrase(len(copies))} ({len(exact):,} exact, {len(copies) - len(exact):,} once normalised)"


def _side_by_side(earlier: Audited, later: Audited, pairs: Pairs) -> list[Quote]:
    return quotes(
        place for row, at in pairs.items() for place in ((earlier.dataset, at), (later.dataset, row))
    )
