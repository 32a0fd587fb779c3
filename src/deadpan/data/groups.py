"""Which rows belong together, and so stay on one side of a split."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence

from deadpan.data.examples import Dataset, Example

log = logging.getLogger(__name__)

_DEEPEST = 1000  # replies in a chain; the limit keeps the time linear
_LARGEST_SHARE = 0.25  # held out whole, a larger conversation would take too much from training


def groups_of(rows: Sequence[Example]) -> Iterator[str]:
    """What opens each row's conversation, or else the row's own text.

    Being raw, a text keeps its row on its side of the dev split when a source turns `fold` on.
    """
    openings = {row.text: row.context[0] for row in sorted(rows, key=lambda row: row.context) if row.context}
    roots = dict(sorted((row.text, row.absent_root) for row in rows if row.absent_root))
    for row in rows:
        chain = {row.context[0] if row.context else row.text: None}
        # Where a context is only the post replied to, that post's own row leads further back.
        while (
            (earlier := openings.get(next(reversed(chain))))
            and earlier not in chain
            and len(chain) < _DEEPEST
        ):
            chain[earlier] = None
        opening = next(reversed(chain))
        yield row.group or row.absent_root or roots.get(opening, opening)


def groups_to_split_by(dataset: Dataset) -> list[str]:
    """A conversation that holds much of the data cannot stay whole, so each of its texts stands alone."""
    rows = list(zip(dataset.examples, groups_of(dataset.examples), strict=True))
    replies = Counter(group for row, group in rows if row.is_reply)
    too_large = {group for group, count in replies.items() if count > _LARGEST_SHARE * len(rows)}
    if too_large:
        log.warning(
            f"{dataset.name}: {sum(group in too_large for _, group in rows):,} of {len(rows):,} rows are in "
            "conversations too large to keep on one side of a split, so scores may not hold for new "
            "conversations. Add more of them, or give --dev and --test files of others."
        )
    return [row.text if group in too_large else group for row, group in rows]
