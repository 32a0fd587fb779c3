"""Findings of clues that give away a text's label, or its data set."""

import re
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from deadpan.arrays import Integers
from deadpan.audit.audited import Audited
from deadpan.audit.clues import read_in_a_post
from deadpan.audit.findings import Finding, quotes
from deadpan.audit.index import ClueIndex, Flags, matching
from deadpan.audit.leaks import Giveaway, find_giveaways, is_leak
from deadpan.audit.tally import Tally
from deadpan.text.normaliser import Normaliser

# Skews and differences come in bunches, of which the strongest few tell the story.
_MOST_SKEWS, _MOST_DIFFERENCES = 3, 4
_HASHTAG_MARKS = re.compile(r"</?hashtag>|[# ]")
_BY_THE_NORMALISER = "Deadpan's normaliser deals with it. Remove it before another tool trains or scores."


def label_findings(data: Audited, index: ClueIndex, normaliser: Normaliser) -> Iterator[Finding]:
    tally = Tally(index, data.classes, first_copies(data.dataset.inputs))
    found = _judged(find_giveaways(tally), tally, data.normalised, normaliser)
    leaks = [(each, handled) for each, handled in found if each.is_leak]
    skews = [(each, handled) for each, handled in found if not each.is_leak]
    for each, handled in leaks + skews[:_MOST_SKEWS]:
        rows = np.flatnonzero(each.rows & each.marked[data.classes]).tolist()
        yield Finding(
            kind="leak" if each.is_leak else "skew",
            data=(data.name,),
            count=int(each.rows.sum()),
            message=describe(each, data.classes, data.labels.names),
            remedy=_BY_THE_NORMALISER if handled else _label_remedy(each, normaliser),
            handled=handled,
            examples=quotes((data.dataset, row) for row in rows),
            details=_details(each, data.classes, data.labels.names),
        )


def format_findings(sets: Sequence[Audited], normaliser: Normaliser) -> Iterator[Finding]:
    """The same search, with the data set as the class. Words are left out: topics may differ."""
    if len(sets) < 2:
        return
    names = [data.name for data in sets]
    places = [(data.dataset, row) for data in sets for row in range(len(data.classes))]
    texts = [text for data in sets for text in data.dataset.texts]
    origins = np.repeat(np.arange(len(sets)), [len(data.classes) for data in sets])
    counted = np.concatenate([first_copies(data.dataset.texts) for data in sets])
    tally = Tally(ClueIndex(texts), origins, counted)

    leaks = [each for each in find_giveaways(tally) if each.is_leak and each.clue.kind != "word"]
    normalised = [text for data in sets for text in data.normalised]
    for each, handled in _judged(leaks, tally, normalised, normaliser)[:_MOST_DIFFERENCES]:
        yield Finding(
            kind="format_difference",
            data=tuple(names),
            count=int(each.rows.sum()),
            message=describe(each, origins, names),
            remedy=_difference_remedy(handled, normaliser),
            handled=handled,
            examples=quotes(places[row] for row in np.flatnonzero(each.rows & each.marked[origins])),
            details=_details(each, origins, names),
        )


def first_copies(texts: Sequence[Hashable]) -> Flags:
    """A text has one say however often it is repeated, or each word of a spam post would be a leak."""
    first = np.zeros(len(texts), dtype=bool)
    first[list({text: row for row, text in reversed(list(enumerate(texts)))}.values())] = True
    return first


def describe(giveaway: Giveaway, classes: Integers, names: Sequence[str]) -> str:
    inside = giveaway.marked[classes]
    marked = " or ".join(repr(names[index]) for index in np.flatnonzero(giveaway.marked).tolist())
    return (
        f"{_share(giveaway.rows[inside])} {marked} rows {giveaway.clue.description}, "
        f"against {_share(giveaway.rows[~inside])} others."
    )


def _share(flags: Flags) -> str:
    return f"{flags.sum():,} of {len(flags):,} ({flags.sum() / max(len(flags), 1):.0%})"


def _details(giveaway: Giveaway, classes: Integers, names: Sequence[str]) -> dict[str, object]:
    counts = np.bincount(classes[giveaway.rows], minlength=len(names))
    return {
        "clue": giveaway.clue.description,
        "clue_kind": giveaway.clue.kind,
        "tokens": giveaway.clue.tokens,
        "marks": [names[index] for index in np.flatnonzero(giveaway.marked).tolist()],
        "rows_with_clue": dict(zip(names, counts.tolist(), strict=True)),
        "explained": giveaway.explained,
    }


def _judged(
    giveaways: Sequence[Giveaway], tally: Tally, normalised: Sequence[str], normaliser: Normaliser
) -> list[tuple[Giveaway, bool]]:
    """Each with whether the normaliser deals with it, the strongest first.

    The formats of one subject are told once, and not at all where its tokens say as much. But a leak that
    the normaliser removes never hides one that it leaves.
    """
    judged = [(each, _is_handled(each, tally, normalised, normaliser)) for each in giveaways]
    kept: list[tuple[Giveaway, bool]] = []
    told: set[str] = set()
    for each, handled in sorted(judged, key=lambda pair: pair[1] or not pair[0].is_leak):
        if not (each.clue.is_format and each.clue.subject in told):
            kept.append((each, handled))
        told.add(each.clue.subject)
    return sorted(kept, key=lambda pair: -pair[0].explained)


def _is_handled(giveaway: Giveaway, tally: Tally, normalised: Sequence[str], normaliser: Normaliser) -> bool:
    # Emoji reach the model as their names, which no one pattern finds. Turns are not in the text.
    if giveaway.clue.kind in ("emoji", "turns"):
        return False
    if (pattern := giveaway.clue.remains(normaliser)) is None:
        return True
    left = tally.measure(matching(pattern, normalised))
    return bool(left.explained[0] < giveaway.explained / 2) and not is_leak(giveaway.clue.kind, left)


def _label_remedy(giveaway: Giveaway, normaliser: Normaliser) -> str:
    clue = giveaway.clue
    if clue.kind == "turns":
        return "Collect the context of each class in the same way, or keep equally many turns of every row."
    if not giveaway.is_leak:
        return "It reaches the model. If the texts that you will score do not lean the same way, even it out."
    if clue.kind == "hashtag" and clue.tokens:
        tags = (tag for tag in clue.tokens if read_in_a_post(tag, normaliser))
        left = ", ".join(repr(_HASHTAG_MARKS.sub("", tag)[:60]) for tag in tags)
        return f"Add {left} to the normaliser's `marker_hashtags`, or remove such hashtags from every text."
    if clue.kind == "length":
        return "Check whether one class was cut short or came from elsewhere, and match the lengths."
    if clue.kind == "word":
        return (
            "If it came from collecting or labelling the texts, remove it from all of them. If it is their "
            "own wording, add rows of the other classes that have it."
        )
    return "It reaches the model. Remove it from every text, or collect each class in the same way."


def _difference_remedy(handled: bool, normaliser: Normaliser) -> str:
    if not handled:
        return "Prepare the data sets alike: a model can tell them apart by it, and may not carry over."
    folding = ", with `fold` on because ekphrasis prepared a data set" if normaliser.fold else ""
    return f"Deadpan's normaliser evens it out{folding}. For another tool, prepare the data sets alike."
