"""Reading the file, frame or corpus that a DATA argument names."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from deadpan.data.contexts import contexts_of
from deadpan.data.examples import Dataset, Example
from deadpan.data.options import USUAL, ReadOptions
from deadpan.data.specs import CorpusSpec, FileSpec, FrameSpec, parse_spec
from deadpan.errors import DeadpanError
from deadpan.tables import Row, Table, cell_text
from deadpan.tables.columns import find_column, find_label_column, find_text_column
from deadpan.tables.context.threads import Threads
from deadpan.text.inputs import Input, turns_of

__all__ = [
    "USUAL",
    "Dataset",
    "Example",
    "ReadOptions",
    "load_dataset",
    "load_excluded",
    "stream_inputs",
    "stream_texts",
]

log = logging.getLogger(__name__)


def load_dataset(spec: str, options: ReadOptions = USUAL, *, default_split: str = "train") -> Dataset:
    """The rows that have both a text and a label. `default_split` is for a corpus named without one."""
    match parse_spec(spec):
        case FileSpec() | FrameSpec() as file:
            return _without_blanks("standard input" if spec == "-" else spec, _read_file(file, options))
        case CorpusSpec(corpus, split, task):
            if task is None and options.label_column in corpus.tasks:
                task = options.label_column
            split = split or default_split
            name = f"{corpus.name}:{split}" + (f"@{task}" if task else "")
            rows = corpus.read(split, task, as_published=options.as_published)
            return _without_blanks(
                name, rows if options.context else (replace(row, context=()) for row in rows)
            )


def load_excluded(spec: str, options: ReadOptions) -> Dataset:
    """Texts to keep out of training: a corpus's test split, or a file, which needs no labels."""
    if isinstance(parse_spec(spec), CorpusSpec):
        return load_dataset(spec, options, default_split="test")
    texts = stream_texts(spec, replace(options, columns_required=False))
    return Dataset(spec, [Example(text, "") for text in texts])


def stream_texts(spec: str, options: ReadOptions = USUAL) -> Iterator[str]:
    return (each.text for each in stream_inputs(spec, replace(options, context=False)))


def stream_inputs(spec: str, options: ReadOptions = USUAL) -> Iterator[Input]:
    """Those whose text is not blank. A file needs no labels, and is never held in memory."""
    match parse_spec(spec):
        case FileSpec() | FrameSpec() as file:
            with file.open(replace(options, label_column=None).layout) as table:
                column = find_text_column(table, _wanted(table, options.text_column, options))
                context_of = contexts_of(table, column, options)
                for row in table.rows:
                    if (text := _text(table, row, column)).strip():
                        yield Input(text, turns_of(context_of(row)) or ())
        case CorpusSpec(corpus, split, task):
            for example in corpus.read(split or "train", task):
                if example.text.strip():
                    yield example.input if options.context else Input(example.text)


def _read_file(file: FileSpec | FrameSpec, options: ReadOptions) -> Iterator[Example]:
    layout = replace(options, label_column=file.column or options.label_column).layout
    with file.open(layout) as table:
        text = find_text_column(table, _wanted(table, options.text_column, options))
        label = find_label_column(table, file.column or _wanted(table, options.label_column, options))
        if text == label:
            raise DeadpanError(
                f"{table.name}: the texts and the labels would come from the same column. "
                "Name two columns with --text-column and --label-column."
            )
        if options.context_column and find_column(table, options.context_column) == label:
            raise DeadpanError(
                f"{table.name}: the contexts and the labels would come from the same column. "
                "Name two columns with --context-column and --label-column."
            )
        context_of = contexts_of(table, text, options)
        for row in table.rows:
            if (context := turns_of(context_of(row))) is None:
                raise DeadpanError(
                    f"{table.name}, line {row.line}: the context is neither a text nor a list of texts. "
                    "Make it one, or name another column with --context-column."
                )
            yield Example(
                _text(table, row, text),
                (cell_text(row.cells[label]) or "").strip(),
                context=context,
                absent_root=context_of.absent_root(row) if isinstance(context_of, Threads) else None,
            )


def _text(table: Table, row: Row, column: int) -> str:
    if isinstance(cell := row.cells[column], list | dict):
        raise DeadpanError(
            f"{table.name}, line {row.line}: {table.columns[column]!r} holds a {type(cell).__name__}, not a "
            "text. Make it one string, or name another column with --text-column."
        )
    return cell_text(cell) or ""


def _wanted(table: Table, name: str | None, options: ReadOptions) -> str | None:
    return name if options.columns_required or (name and find_column(table, name) is not None) else None


def _without_blanks(name: str, examples: Iterable[Example]) -> Dataset:
    rows = list(examples)
    kept = [example for example in rows if example.text.strip() and example.label]
    if not kept:
        raise DeadpanError(f"{name} has no row with both a text and a label. Check the file and its columns.")
    if len(kept) < len(rows):
        log.info(
            f"{name}: left out {len(rows) - len(kept):,} of {len(rows):,} rows for a blank text or label"
        )
    left_out = Counter(
        "the label is blank" if row.text.strip() else "the text is empty"
        for row in rows
        if not (row.text.strip() and row.label)
    )
    return Dataset(name, kept, left_out)
