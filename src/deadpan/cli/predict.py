"""`deadpan predict`"""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from deadpan import tables
from deadpan.cli.options import (
    Context,
    ContextColumn,
    Device,
    Encoding,
    Model,
    NoContext,
    NoHeader,
    Sheet,
    TextColumn,
    Threshold,
    check_no_column,
    reading,
)
from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.model.marking import Tally, mark_file
from deadpan.model.prediction import Prediction
from deadpan.progress import progress_bar

log = logging.getLogger(__name__)

_ROWS_WORTH_COUNTING = 100


class Format(StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


def predict(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Texts to score.")] = None,
    input: Annotated[
        str | None,
        Option(
            "--input", "-i", metavar="PATH", help="A file, or a folder to mark on Ray; - is standard input."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="PATH", help="A file, whose extension sets its format, or a new folder."
        ),
    ] = None,
    model: Model = None,
    threshold: Threshold = None,
    text_column: TextColumn = None,
    context_column: ContextColumn = None,
    context: Context = None,
    no_context: NoContext = False,
    format: Annotated[
        Format | None, Option(help="For standard output. Default: table, or csv when a file is piped on.")
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    output_encoding: Annotated[
        str, Option(metavar="NAME", help="Use utf-8-sig for a CSV that Excel will open.")
    ] = "utf-8",
    tasks: Annotated[
        list[str] | None, Option("--task", metavar="NAME", help="Also predict this auxiliary task.")
    ] = None,
    device: Device = "auto",
    ray_address: Annotated[
        str | None, Option(metavar="HOST:PORT", help="For a folder: join this Ray cluster, not a local one.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="For a folder: files to mark at once. Default: one a core.")
    ] = None,
) -> None:
    """Mark texts, or each row of a file or a folder of files, as sarcastic or not."""
    from deadpan.model.detector import Detector

    texts, tasks = texts or [], tasks or []
    output = None if output == Path("-") else output
    how = reading(text_column, None, context_column, no_context, encoding, sheet, no_header, context)
    options = ReadOptions(**how, shared_context=tuple(context or ()))
    if input and input != "-" and not texts and Path(input).is_dir():
        if not output or format:
            raise DeadpanError(
                f"{input} is a folder, whose files keep their formats. Give -o FOLDER, and no --format."
            )
        from deadpan.serving.batch import mark_folder

        with progress_bar() as progress:
            bar = progress.add_task("Marking files", total=None)
            tally = mark_folder(
                model,
                input,
                output,
                options,
                address=ray_address,
                workers=workers,
                device=device,
                threshold=threshold,
                tasks=tasks,
                output_encoding=output_encoding,
                on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
            )
        _report(tally, always=True)
        return

    if ray_address or workers is not None:
        raise DeadpanError(
            "--ray-address and --workers are for a folder. Give one with -i, or leave them out."
        )
    _check_arguments(texts, input, output, format)
    check_no_column(texts, context_column)
    format = format or (Format.table if texts or sys.stdout.isatty() else Format.csv)
    detector = Detector.load(model, device=device, threshold=threshold)

    if texts and format is Format.jsonl and not output:
        lines = map(_json_line, texts, detector.predict(texts, [context] * len(texts), tasks=tasks))
        with _quiet_if_pipe_closes():
            tables.write_text(lines, sys.stdout.buffer, output_encoding)
        return

    # Rows that scroll past on a terminal would tear the bar.
    has_bar = not texts and bool(output or not sys.stdout.isatty())
    with _quiet_if_pipe_closes(), progress_bar(shown=has_bar) as progress:
        bar = progress.add_task("Marking", total=None)
        tally = mark_file(
            detector,
            tables.table_of_texts("the command line", texts) if texts else input or "-",
            output or "-",
            ReadOptions(shared_context=options.shared_context) if texts else options.for_model(detector),
            tasks=tasks,
            output_encoding=output_encoding,
            stdout_format=format,
            on_progress=lambda tally: progress.update(bar, completed=tally.rows, total=tally.total),
        )
    _report(tally, always=bool(output or not texts))


def _check_arguments(texts: list[str], input: str | None, output: Path | None, format: Format | None) -> None:
    if texts and input:
        raise DeadpanError(f"Found both the text {texts[0][:40]!r} and -i {input}. Give one or the other.")
    if not texts and not input and sys.stdin.isatty():
        raise DeadpanError('Nothing to score. Try: deadpan predict "Oh great." or deadpan predict -i FILE')
    output_format = output and tables.output_format_of(output)
    if output_format and format and format != output_format:
        raise DeadpanError(f"The extension of {output} disagrees with --format {format}. Leave --format out.")
    if len(texts) == 1 and texts[0].lower().endswith(tuple(tables.FORMATS)) and " " not in texts[0]:
        log.warning("Scoring %r as a text. To mark a file, put -i before its name.", texts[0])


def _json_line(text: str, prediction: Prediction) -> str:
    record = {"text": text, **asdict(prediction)}
    if not prediction.auxiliary:
        del record["auxiliary"]
    return tables.json_line(record)


def _report(tally: Tally, *, always: bool) -> None:
    if tally.warned:
        log.warning("%s (%s of %s rows)", tally.first_warning, f"{tally.warned:,}", f"{tally.rows:,}")
    if tally.tagged:
        rows = f"{tally.tagged:,} of {tally.rows:,} rows"
        log.info("Marked by the author's own tag, such as %s: %s.", tally.first_tag, rows)
    if always or tally.truncated:
        log.info(f"Rows: {tally.rows:,}; unscored: {tally.unscored:,}; truncated: {tally.truncated:,}.")
    if always and tally.rows >= _ROWS_WORTH_COUNTING:
        log.info("Counted labels are not the share of sarcasm. For that, use `deadpan share`.")


@contextmanager
def _quiet_if_pipe_closes() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise Exit from None
