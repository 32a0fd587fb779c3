"""How to read a DATA argument. Apart from `datasets`, so that marking a file does not load the corpora."""

import logging
from dataclasses import dataclass, replace
from typing import Protocol, TypedDict

from deadpan.tables import Layout

log = logging.getLogger(__name__)


class Trained(Protocol):
    """A detector, or its manifest."""

    @property
    def reads_context(self) -> bool: ...
    @property
    def context_column(self) -> str | None: ...


@dataclass(frozen=True)
class ReadOptions:
    """Without `columns_required`, a file that lacks a named column or sheet is read as if none were named,
    and one whose header has a usual name keeps it despite `no_header`.

    With `as_published`, a corpus keeps the faults that its reader would mend.
    """

    text_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    columns_required: bool = True
    as_published: bool = False
    sheet: str | None = None
    no_header: bool = False
    context_column: str | None = None
    context: bool = True  # false leaves it out, even a corpus's own
    shared_context: tuple[str, ...] = ()  # what every row replies to
    seeks_context: bool = False  # in `trained_column` or, without one, under a usual name
    trained_column: str | None = None

    def for_model(self, model: Trained) -> "ReadOptions":
        """With the context that this model can use: where none is given, a file's own is looked for."""
        if model.reads_context:
            is_given = self.context_column or self.shared_context
            return replace(self, seeks_context=not is_given, trained_column=model.context_column)
        if self.context_column:
            log.warning("This model was trained without context, and so ignored %r.", self.context_column)
        return replace(self, context_column=None)

    @property
    def layout(self) -> Layout:
        return Layout(
            encoding=self.encoding,
            expected=[name for name in (self.text_column, self.label_column, self.context_column) if name],
            sheet=self.sheet,
            no_header=self.no_header,
            required=self.columns_required,
        )


USUAL = ReadOptions()


class ReadingArguments(TypedDict, total=False):
    """Those of the options that the public functions take."""

    text_column: str | None
    label_column: str | None
    context_column: str | None
    context: bool
    encoding: str | None
    sheet: str | None
    no_header: bool


def read_options(arguments: ReadingArguments) -> ReadOptions:
    known = ReadingArguments.__annotations__
    if unknown := sorted(arguments.keys() - known.keys()):
        raise TypeError(f"There is no argument {unknown[0]!r}. Data is read by: {', '.join(known)}.")
    return ReadOptions(**arguments)
