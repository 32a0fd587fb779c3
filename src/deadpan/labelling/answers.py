"""The labels that a person typed, and what they mean."""

from collections.abc import Collection
from dataclasses import replace

from deadpan.data.datasets import Dataset, Example, ReadOptions, load_dataset
from deadpan.data.labels import LabelSet, label_key, match_labels, polarity
from deadpan.data.specs import FileSpec, FrameSpec, parse_spec
from deadpan.errors import DeadpanError
from deadpan.labelling.columns import find_labels_column, find_marks, reopened
from deadpan.model.saved import SavedModel
from deadpan.tables import Table


def sarcasm_labels(model: SavedModel) -> LabelSet:
    if not (labels := model.label_set()).has_positive:
        raise DeadpanError(
            f"None of the classes of {model.folder} ({', '.join(labels.names)}) is the sarcastic one. "
            "Give --model a detector of two classes, trained with --positive-label if need be."
        )
    return labels


def meanings(
    where: str, spellings: Collection[str], labels: LabelSet, positive: str | None
) -> dict[str, int]:
    """1 for each spelling that means sarcastic, else 0. People mix `y`, `yes` and `1`, and may here."""
    named = {label_key(each) for each in spellings} <= set(map(label_key, labels.names))
    if positive is None and not named and None not in map(polarity, spellings):
        return {each: int(bool(polarity(each))) for each in spellings}
    if not spellings:
        return {}
    dataset = Dataset(where, [Example("", each) for each in spellings])
    return dict(zip(spellings, match_labels(dataset, labels, positive_label=positive), strict=True))


def load_labelled(spec: str, options: ReadOptions) -> Dataset:
    """As `load_dataset`, but a marked file's verdicts are not labels."""
    match parse_spec(spec):
        case FileSpec(path, None) if path.is_file() and not options.label_column:
            with reopened(path, options) as table:
                options = replace(options, label_column=_typed_labels(table))
        case FrameSpec(frame, name) if not options.label_column:
            options = replace(options, label_column=_typed_labels(frame.table(name)))
    return load_dataset(spec, options)


def _typed_labels(table: Table) -> str | None:
    if (column := find_labels_column(table, None)) is not None:
        return table.columns[column]
    if find_marks(table):
        raise DeadpanError(
            f"{table.name} holds a detector's labels and no others. Choose rows with `deadpan sample` and "
            "label them, or, if you have corrected every row, name the column with --label-column."
        )
    return None
