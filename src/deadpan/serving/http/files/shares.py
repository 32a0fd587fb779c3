"""The page's shares. They are `deadpan share`'s own, of the very table that its labels download as."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.labelling.share import estimate_shares
from deadpan.labelling.shares import Shares
from deadpan.model.saved import SavedModel
from deadpan.serving.http.files.advice import for_the_page
from deadpan.serving.http.files.sampling import Labels, Opener, labelled, own_names
from deadpan.tables import ExtendedTable, Table
from deadpan.tables.columns import find_text_column

# The page brings its scores. Without a bound, wrong ones would hold the queue while every row is scored.
MOST_SCORED = 4096


@dataclass(frozen=True, kw_only=True)
class PageShares(Shares):
    """`skipping` says how far the skipped rows could move the share, if there are any."""

    skipping: str | None

    def notes(self) -> Iterator[str]:
        if self.skipping:
            yield self.skipping
        yield from map(for_the_page, super().notes())


def page_shares(
    model: SavedModel, scored: Opener, labels: Labels, options: ReadOptions, by: str | None
) -> PageShares:
    def shares_of(labels: Labels) -> Shares:
        with labelled(scored, labels) as table:
            return estimate_shares(model, as_table(table), options, by=by, most_scored=MOST_SCORED)

    shares, skipping = shares_of(labels), None
    if skipped := labels.count("skipped"):
        # People skip the hard rows, which are no random sample. The two extremes bound the harm.
        least = shares_of(labels.with_skipped_as("literal")).overall
        most = shares_of(labels.with_skipped_as("sarcastic")).overall
        skipping = (
            f"Rows skipped: {skipped:,}. These figures take them to be like the others, and hard rows seldom "
            f"are. If all are literal, the overall share is {least.share:.1%} ({least.span}). If all are "
            f"sarcastic, it is {most.share:.1%} ({most.span})."
        )
    return PageShares(**vars(shares), skipping=skipping)


def share_arguments(model: SavedModel, table: Table, options: ReadOptions, by: str | None) -> list[str]:
    """What `deadpan share` needs, besides the downloaded labels, to give the same figures."""
    names = own_names(table)
    try:
        usual = names[find_text_column(replace(table, columns=names, has_header=True), None)]
    except DeadpanError:
        usual = None
    named = {
        "--by": by,
        "--text-column": None if options.text_column == usual else options.text_column,
        "--context-column": options.context_column,
    }
    arguments = [word for flag, name in named.items() if name for word in (flag, name)]
    return arguments + ["--no-context"] * (model.manifest.reads_context and not options.context)


def as_table(table: ExtendedTable) -> Table:
    """As if it were written and read again. Only parents' ids are reread, and need no added column."""
    return replace(
        table.source, columns=table.columns, rows=chain.from_iterable(table.joined_chunks()), types=()
    )
