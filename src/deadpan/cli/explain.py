"""`deadpan explain`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from rich.console import Console
from rich.text import Text
from typer import Argument, Option

from deadpan import tables
from deadpan.cli.options import (
    Context,
    ContextColumn,
    Device,
    Encoding,
    Json,
    Model,
    NoContext,
    NoHeader,
    Sheet,
    TextColumn,
    Threshold,
    check_no_column,
    reading,
)
from deadpan.data.contexts import contexts_of
from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.model.marking import text_to_score
from deadpan.tables.columns import find_text_column
from deadpan.tables.terminal import inert

if TYPE_CHECKING:
    from deadpan.model.explanation import Explanation
    from deadpan.model.saved import SavedModel

_LISTED_WORDS, _BAR_WIDTH, _UNEXPLAINED_SHOWN = 10, 10, 80
# By a word's share of the text's largest effect, since near a score of 0 or 1 every effect is small.
_EMPHASES = ((0.6, "bold reverse"), (0.3, "bold underline"), (0.1, ""))


def explain(
    texts: Annotated[
        list[str] | None, Argument(metavar="[TEXT]...", help="Texts to explain. Default: standard input.")
    ] = None,
    input: Annotated[
        str | None, Option("--input", "-i", metavar="FILE", help="A file of texts; - is standard input.")
    ] = None,
    model: Model = None,
    threshold: Threshold = None,
    as_json: Json = False,
    text_column: TextColumn = None,
    context_column: ContextColumn = None,
    context: Context = None,
    no_context: NoContext = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    device: Device = "auto",
) -> None:
    """Show how much each word of a text moves its score."""
    from deadpan.model import explanation
    from deadpan.model.saved import SavedModel

    if texts and input:
        raise DeadpanError(f"Found both the text {texts[0][:40]!r} and -i {input}. Give one or the other.")
    if not texts and not input and sys.stdin.isatty():
        raise DeadpanError('Nothing to explain. Try: deadpan explain "Great, the train is late again."')
    check_no_column(texts, context_column)
    how = reading(text_column, None, context_column, no_context, encoding, sheet, no_header, context)
    options = ReadOptions(**how, shared_context=tuple(context or ()))
    saved = SavedModel(model, device, threshold=threshold)
    given = [(text, context) for text in texts or ()]
    inputs = given or _inputs_in(input or "-", options.for_model(saved.manifest))
    explanations = (explanation.explain(saved, *each) for each in inputs)
    pieces = map(_json_line, explanations) if as_json else _for_reading(saved, explanations)
    tables.write_text(pieces, sys.stdout.buffer, "utf-8")


def _inputs_in(path: str, options: ReadOptions) -> Iterator[tuple[Any, object]]:
    with tables.open_table(path, options.layout) as table:
        column = find_text_column(table, options.text_column)
        context_of = contexts_of(table, column, options)
        yield from ((text_to_score(row.cells[column]) or "", context_of(row)) for row in table.rows)


def _json_line(explanation: "Explanation") -> str:
    record = asdict(explanation)
    del record["prediction"]["auxiliary"]
    return tables.json_line(record)


def _for_reading(model: "SavedModel", explanations: Iterator["Explanation"]) -> Iterator[str]:
    console = Console(soft_wrap=True)  # the terminal wraps, since only it knows which way a line runs
    for number, explanation in enumerate(explanations):
        with console.capture() as block:
            console.print(_coloured_text(explanation), *_findings(model, explanation), sep="\n")
        yield ("\n" if number else "") + block.get()


def _coloured_text(explanation: "Explanation") -> Text:
    """The text has a line to itself and colour changes only between words, so Arabic keeps its shape."""
    text, line, end = explanation.text, Text(), 0
    for word, share in zip(explanation.words, _shares(explanation), strict=True):
        line.append(inert(text[end : word.start]))
        line.append(inert(word.word), _style(share))
        end = word.end
    rest = text[end:]
    is_long = len(rest) > _UNEXPLAINED_SHOWN
    return line.append(inert(rest[:_UNEXPLAINED_SHOWN]) + ("…" if is_long else ""), "dim")


def _findings(model: "SavedModel", explanation: "Explanation") -> Iterator[Text]:
    from deadpan.model.explanation import scored_label

    prediction, words = explanation.prediction, explanation.words
    if prediction.error:
        yield Text(f"not scored: {prediction.error}")
        return
    label = scored_label(model, prediction)
    yield Text(inert(f"{prediction.label}: the probability of {label} is {prediction.score:.3f}"))
    if prediction.warning:
        yield Text(f"warning: {prediction.warning}")
    if prediction.tag:
        yield Text(inert(f"tag: the author's own {prediction.tag} decided the label"))
    if prediction.truncated and not model.predict([explanation.text])[0].truncated:
        yield Text("truncated: read the whole text, but not the start of its context")
    elif prediction.truncated and words:
        yield Text(
            f"truncated: explained the first {words[-1].end:,} of {len(explanation.text):,} characters"
        )

    ranked = sorted(zip(words, _shares(explanation), strict=True), key=lambda pair: -abs(pair[1]))
    for word, share in ranked[:_LISTED_WORDS]:
        if share:
            figure = f"{word.effect:+.3f}" if abs(word.effect) >= 0.0005 else f"{word.effect:+.0e}"
            bar = ("+" if share > 0 else "-") * round(abs(share) * _BAR_WIDTH)
            # The word comes last, where its width and direction cannot upset the columns.
            yield Text.assemble(
                f"  {figure}  ", (bar.ljust(_BAR_WIDTH), _colour(share)), f"  {inert(word.word)}"
            )


def _shares(explanation: "Explanation") -> list[float]:
    largest = max((abs(word.effect) for word in explanation.words), default=0)
    return [word.effect / (largest or 1) for word in explanation.words]


def _style(share: float) -> str:
    return next((f"{emphasis} {_colour(share)}" for least, emphasis in _EMPHASES if abs(share) >= least), "")


def _colour(share: float) -> str:
    return "red" if share > 0 else "cyan"
