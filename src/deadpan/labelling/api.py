"""`deadpan.adapt` and `deadpan.share`."""

import logging
from os import PathLike
from pathlib import Path
from typing import Unpack

from deadpan.data.lending import Data, lending, lent_frame, spec_of
from deadpan.data.options import ReadingArguments, read_options
from deadpan.data.specs import FileSpec, FrameSpec
from deadpan.labelling import adapt as adapting
from deadpan.labelling.answers import load_labelled
from deadpan.labelling.share import estimate_shares
from deadpan.labelling.shares import Shares
from deadpan.model.detector import Model, model_of
from deadpan.progress import progress_bar
from deadpan.tables import cell_text

log = logging.getLogger(__name__)


def adapt(
    data: Data,
    out: str | PathLike[str],
    model: Model = None,
    *,
    macro: bool = False,
    positive_label: object = None,
    **reading: Unpack[ReadingArguments],
) -> adapting.Adaptation:
    """Teach a detector the rows that have a label, without torch, and save it in the new folder `out`.

    With `macro`, the threshold is chosen by macro F1.
    """
    options, saved = read_options(reading), model_of(model)
    with lending():
        dataset = load_labelled(spec_of(data), options.for_model(saved.manifest))
    result = adapting.adapt(
        saved, dataset, positive_label=cell_text(positive_label), metric="macro_f1" if macro else "f1"
    )
    saved.save_copy(Path(out), result.recalibration.manifest)
    log.info("Saved the detector in %s.", out)
    return result


def share(
    data: Data,
    model: Model = None,
    *,
    by: str | None = None,
    positive_label: object = None,
    **reading: Unpack[ReadingArguments],
) -> Shares:
    """Estimate how much of a file or frame is sarcastic. Its labelled rows must be a random sample."""
    options = read_options(reading)
    with lending():
        name = spec_of(data)
        source = FrameSpec(frame, name) if (frame := lent_frame(name)) else FileSpec(Path(name))
    with source.open(options.layout) as table, progress_bar() as progress:
        bar = progress.add_task("Scoring", total=table.total)
        return estimate_shares(
            model_of(model),
            table,
            options,
            by=by,
            positive_label=cell_text(positive_label),
            on_progress=lambda rows: progress.update(bar, completed=rows),
        )
