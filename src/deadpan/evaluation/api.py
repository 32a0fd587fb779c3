"""`deadpan.evaluate`."""

from typing import Unpack

from deadpan.data.datasets import load_dataset
from deadpan.data.lending import Data, lending, spec_of
from deadpan.data.options import ReadingArguments, read_options
from deadpan.evaluation import report
from deadpan.model.detector import Model, model_of
from deadpan.tables import cell_text


def evaluate(
    data: Data,
    model: Model = None,
    *,
    task: str | None = None,
    positive_label: object = None,
    **reading: Unpack[ReadingArguments],
) -> report.Evaluation:
    """Measure a detector on a labelled file, frame or corpus. `task` picks an auxiliary head."""
    options, saved = read_options(reading), model_of(model)
    with lending():
        dataset = load_dataset(spec_of(data), options.for_model(saved.manifest), default_split="test")
    return report.evaluate(saved, dataset, positive_label=cell_text(positive_label), task=task)
