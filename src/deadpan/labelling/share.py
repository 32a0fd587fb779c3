"""How much of a table is sarcastic, overall and in each group."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from deadpan.arrays import Floats
from deadpan.data.labels import LabelSet, polarity
from deadpan.data.options import USUAL, ReadOptions
from deadpan.errors import DeadpanError
from deadpan.labelling.answers import meanings, sarcasm_labels
from deadpan.labelling.census import POSTS, Census, Place
from deadpan.labelling.columns import SAMPLE, SAMPLE_BY, find_labels_column, find_sample
from deadpan.labelling.estimate import Sums, estimate, tuned_slopes
from deadpan.labelling.groups import Grouping
from deadpan.labelling.scores import Scorer
from deadpan.labelling.shares import Post, Share, Shares
from deadpan.model.saved import SavedModel
from deadpan.tables import Table
from deadpan.tables.columns import find_text_column


def estimate_shares(
    model: SavedModel,
    table: Table,
    options: ReadOptions = USUAL,
    *,
    by: str | None = None,
    positive_label: str | None = None,
    on_progress: Callable[[int], object] = lambda rows: None,
    most_scored: int | None = None,
) -> Shares:
    """One pass over the table. Its labelled rows must be a random sample within each group.

    Past `most_scored` rows that do not bring this model's score with them, it is refused.
    """
    labels, text = sarcasm_labels(model), find_text_column(table, options.text_column)
    label = find_labels_column(table, options.label_column)
    census = Census(table, text, label, Grouping.of(table, by), _drawn_by(table))
    scorer = Scorer(model, table, text, options)
    for chunk in scorer:
        for row, score in chunk:
            census.add(row, score)
        tally = scorer.tally
        if most_scored is not None and tally.rows - tally.unscored - tally.tagged > most_scored:
            raise DeadpanError(f"The scores of {table.name} are not this model's. Score it again.")
        on_progress(scorer.reused + tally.rows)
    if not census.counts:
        raise DeadpanError(f"{table.name} has no text to score. Name the column with --text-column.")

    places = _sums_by_place(census, _meanings(census, labels, positive_label))
    overall, groups = _estimates(places, all_drawn=census.all_drawn)
    posts = _highest_posts(census)
    return Shares(
        data=table.name,
        by=by,
        overall=replace(overall, posts=_highest(post for each in posts.values() for post in each)),
        groups={name: replace(groups[name], posts=posts[name]) for name in sorted(groups)} if by else {},
        unscored=census.unscored,
        waiting=census.waiting,
        reused=scorer.reused,
        warning=scorer.tally.first_warning,
        warned=scorer.tally.warned,
    )


def _drawn_by(table: Table) -> Grouping:
    name = SAMPLE if (column := find_sample(table)) is None else table.columns[column]
    by = None if name == SAMPLE else name.removeprefix(SAMPLE_BY)
    try:
        return Grouping.of(table, by)
    except DeadpanError:
        raise DeadpanError(
            f"{table.name}: the sample was drawn by {by!r}, and that column is gone. "
            "Put it back, since the labels are weighted by it."
        ) from None


def _meanings(census: Census, labels: LabelSet, positive: str | None) -> dict[str, int]:
    odd = [line for label, line in census.first_lines.items() if polarity(label) is None]
    where = f"{census.table.name}, line {odd[-1]}," if odd else census.table.name
    return meanings(where, census.first_lines, labels, positive)


def _sums_by_place(census: Census, meaning: Mapping[str, int]) -> dict[Place, Floats]:
    """Each value holds the fields of `Sums`."""
    groups = census.groups.names({place.group for place, _ in census.counts})
    drawn = census.drawn.names({place.drawn_from for place, _ in census.counts})
    sums: defaultdict[Place, Floats] = defaultdict(lambda: np.zeros(len(Sums._fields)))
    for (place, label), count in census.counts.items():
        total = sums[Place(groups[place.group], drawn[place.drawn_from])]
        total[:2] += count.rows, count.scores
        if label:
            y = meaning[label]
            total[2:] += count.rows, y * count.rows, count.scores, count.squares, y * count.scores
    return sums


def _estimates(places: Mapping[Place, Floats], *, all_drawn: bool) -> tuple[Share, dict[str, Share]]:
    strata = np.array(list(places.values()))
    sums = Sums(*strata.T)
    slopes = tuned_slopes(sums)
    groups = {
        name: _share(Sums(*strata[members].T), slopes[members])
        for name, members in _members(place.group for place in places).items()
    }
    if all_drawn and not sums.labelled.all():
        # `sample` gave every row a chance, so a group that it happened to miss is spoken for by the others.
        drawn = _members(place.drawn_from for place in places).values()
        sums = Sums(*np.array([strata[members].sum(axis=0) for members in drawn]).T)
        slopes = tuned_slopes(sums)
    return _share(sums, slopes), groups


def _members(names: Iterable[str]) -> dict[str, list[int]]:
    members = defaultdict(list)
    for index, name in enumerate(names):
        members[name].append(index)
    return members


def _share(sums: Sums, slopes: Floats) -> Share:
    rows, labelled = int(sums.rows.sum()), int(sums.labelled.sum())
    mean_score = float(sums.scores.sum() / rows)
    share, low, high, _ = map(float, estimate(sums, slopes))
    return Share(
        n=rows,
        labelled=labelled,
        sarcastic=int(sums.y.sum()),
        share=share,
        low=low if labelled else None,
        high=high if labelled else None,
        mean_score=mean_score,
        unchecked=int(sums.rows[sums.labelled == 0].sum()),
    )


def _highest_posts(census: Census) -> dict[str, tuple[Post, ...]]:
    names = census.groups.names(census.posts)
    posts: defaultdict[str, list[Post]] = defaultdict(list)
    for key, kept in census.posts.items():
        posts[names[key]] += kept
    return {name: _highest(each) for name, each in posts.items()}


def _highest(posts: Iterable[Post]) -> tuple[Post, ...]:
    return tuple(heapq.nlargest(POSTS, {post.text: post for post in posts}.values()))
