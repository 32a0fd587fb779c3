"""Choosing where a file's contexts come from, alike for training, scoring and marking."""

import logging

from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.tables import Table
from deadpan.tables.columns import find_column, find_context_column, likely_context_column
from deadpan.tables.context.reading import ContextOf, read_context

log = logging.getLogger(__name__)


def contexts_of(table: Table, text_column: int, options: ReadOptions) -> ContextOf:
    """Call this before taking any of the table's rows."""
    found, name = None, options.context_column
    if options.context and name and (options.columns_required or find_column(table, name) is not None):
        found = read_context(table, find_context_column(table, name), text_column)
    elif options.context and options.seeks_context:
        found = _sought(table, text_column, options.trained_column)
    return found or (lambda row: options.shared_context)


def _sought(table: Table, text_column: int, trained_column: str | None) -> ContextOf | None:
    """Nobody asked for this column, so a fault in it stops nothing."""
    try:
        column = likely_context_column(table, trained_column)
        if column is not None and column != text_column:
            found = read_context(table, column, text_column)
            log.info(
                "%s: the context column is %r. --no-context leaves it out.", table.name, table.columns[column]
            )
            return found
    except DeadpanError as error:
        log.warning("%s Each text is read alone.", error)
        return None
    advice = "so each text is read alone. If it has one, name it with --context-column."
    if trained_column:
        log.warning(
            "The model was trained with the context column %r. %s has none of that name, %s",
            *(trained_column, table.name, advice),
        )
    elif len(table.columns) > 1:
        log.info("%s has no context column with a usual name, %s", table.name, advice)
    return None
