"""The labels that a person typed, and what they mean."""

from collections.abc import Collection
from dataclasses import replace

from deadpan.data.datasets import Dataset, Example, ReadOptions, load_dataset
from deadpan.data.labels import LabelSet, label_key, match_labels, polarity
from deadpan.data.specs import FileSpec, parse_spec
from deadpan.errors import DeadpanError
from deadpan.labelling.columns import find_labels_column, find_marks, reopened
from deadpan.model.saved import SavedModel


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
    file = parse_spec(spec)
    if isinstance(file, FileSpec) and file.path.is_file() and not (file.column or options.label_column):
        with reopened(file.path, options) as table:
            if (column := find_labels_column(table, None)) is not None:
                options = replace(options, label_column=table.columns[column])
            elif find_marks(table):
                raise DeadpanError(
                    f"{spec} holds a detector's labels and no others. Choose rows with `deadpan sample` and "
                    "label them, or, if you have corrected every row, name the column with --label-column."
                )
    return load_dataset(spec, options)
