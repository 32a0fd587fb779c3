"""`deadpan evaluate`."""

from typing import Annotated

from typer import Argument, Option

from deadpan.cli.options import (
    ContextColumn,
    Device,
    Encoding,
    Json,
    LabelColumn,
    Model,
    NoContext,
    NoHeader,
    PositiveLabel,
    Sheet,
    TextColumn,
    Threshold,
    check_one_context,
)


def evaluate(
    data: Annotated[str, Argument(metavar="DATA", help="A labelled file, or a corpus such as semeval18.")],
    model: Model = None,
    threshold: Threshold = None,
    as_json: Json = False,
    task: Annotated[
        str | None, Option("--task", metavar="NAME", help="Score this auxiliary task, not the target.")
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    context_column: ContextColumn = None,
    no_context: NoContext = False,
    positive_label: PositiveLabel = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    device: Device = "auto",
) -> None:
    """Measure a model on labelled texts."""
    from deadpan.data.datasets import ReadOptions, load_dataset
    from deadpan.evaluation import report
    from deadpan.model.saved import SavedModel

    check_one_context(context_column, None, no_context)
    saved = SavedModel(model, device, threshold=threshold)
    options = ReadOptions(
        text_column,
        label_column,
        encoding,
        sheet=sheet,
        no_header=no_header,
        context_column=context_column,
        context=not no_context,
    )
    dataset = load_dataset(data, options.for_model(saved.manifest), default_split="test")
    result = report.evaluate(saved, dataset, positive_label=positive_label, task=task)
    print(result.to_json() if as_json else result.render())
