"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from deadpan.data.options import ReadingArguments
from deadpan.errors import DeadpanError


def _model_folder(name: str) -> Path:
    from deadpan.model.hub import model_folder

    return model_folder(name)


TextColumn = Annotated[
    str | None,
    Option("--text-column", metavar="NAME", help="The column of texts, if it has no usual name."),
]
LabelColumn = Annotated[
    str | None,
    Option("--label-column", metavar="NAME", help="The column of labels, if it has no usual name."),
]
PositiveLabel = Annotated[
    str | None,
    Option("--positive-label", metavar="LABEL", help="The label that means sarcastic, if that is unclear."),
]
Encoding = Annotated[
    str | None,
    Option("--encoding", metavar="NAME", help="The input's encoding if not UTF-8, such as cp1256 or utf-16."),
]
Sheet = Annotated[
    str | None, Option("--sheet", metavar="NAME", help="The sheet to read, in a workbook that has several.")
]
NoHeader = Annotated[
    bool, Option("--no-header", help="The first row is data. Columns then go by their numbers, from 1.")
]
Model = Annotated[
    Path | None,
    Option(
        "--model",
        metavar="DIR",
        parser=_model_folder,
        help="A model folder, or hf://owner/name[@revision]. By default the built-in detector.",
    ),
]
Threshold = Annotated[
    float | None,
    Option("--threshold", metavar="X", help="Label as sarcastic from this score, not the model's own."),
]
Device = Annotated[str, Option("--device", metavar="NAME", help="auto, cpu or cuda.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
ContextColumn = Annotated[
    str | None,
    Option(
        "--context-column", metavar="NAME", help="What each text replies to: a text, turns, or a parent's id."
    ),
]
By = Annotated[
    str | None,
    Option("--by", metavar="COLUMN", help="Group by this column. For dates, add :day, :week or :month."),
]
Macro = Annotated[bool, Option("--macro", help="Choose the threshold by macro F1, not by F1.")]
Context = Annotated[
    list[str] | None,
    Option("--context", metavar="TEXT", help="What every text replies to. Repeat it, the oldest turn first."),
]
NoContext = Annotated[bool, Option("--no-context", help="Read each text alone, even if it has a context.")]


def reading(
    text_column: str | None,
    label_column: str | None,
    context_column: str | None,
    no_context: bool,
    encoding: str | None,
    sheet: str | None,
    no_header: bool,
    turns: list[str] | None = None,
) -> ReadingArguments:
    """The flags that say how to read a file, as the public functions and `ReadOptions` take them."""
    given = {"--context-column": context_column, "--context": turns, "--no-context": no_context}
    if len(flags := [flag for flag, value in given.items() if value]) > 1:
        raise DeadpanError(f"Found both {flags[0]} and {flags[1]}. Give one or the other.")
    return ReadingArguments(
        text_column=text_column,
        label_column=label_column,
        context_column=context_column,
        context=not no_context,
        encoding=encoding,
        sheet=sheet,
        no_header=no_header,
    )


def check_no_column(texts: list[str] | None, context_column: str | None) -> None:
    if texts and context_column:
        raise DeadpanError(
            "Texts on the command line have no columns. Give what they reply to with --context."
        )
