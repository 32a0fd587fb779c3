"""Dropping duplicates and holding rows out. Neither depends on the order of the rows."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from deadpan.data.examples import Example
from deadpan.data.labels import label_key


def drop_duplicates(examples: Iterable[Example], key: Callable[[str], str]) -> tuple[list[Example], int]:
    """One copy of each text in each context, and the number of texts whose copies disagree on the label.

    Such a text takes the label of most copies, and is dropped on a tie.
    """
    copies_by_key: dict[tuple[str, ...], list[Example]] = defaultdict(list)
    for example in examples:
        copies_by_key[key(example.text), *map(key, example.context)].append(example)

    kept, conflicts = [], 0
    for copies in copies_by_key.values():
        (label, votes), *rivals = Counter(label_key(copy.label) for copy in copies).most_common(2)
        conflicts += bool(rivals)
        if not rivals or votes > rivals[0][1]:
            agreeing = (copy for copy in copies if label_key(copy.label) == label)
            kept.append(min(agreeing, key=lambda copy: (_group(copy), copy.text, copy.label, copy.context)))
    return kept, conflicts


def hold_out(
    examples: Sequence[Example], share: float, seed: int, groups: Sequence[str] = ()
) -> tuple[list[Example], list[Example]]:
    """The rows kept and the rows held out, stratified by label, with each group on one side.

    A class of two or more groups is on both sides, however small the share. `groups` has one for each row,
    in place of its own.
    """
    rows = list(zip(examples, groups or map(_group, examples), strict=True))
    labels_by_group: dict[str, set[str]] = defaultdict(set)
    for example, group in rows:
        labels_by_group[group].add(label_key(example.label))
    strata: dict[frozenset[str], list[str]] = defaultdict(list)
    for group, labels in labels_by_group.items():
        strata[frozenset(labels)].append(group)

    held: set[str] = set()
    for stratum in strata.values():
        count = min(max(1, round(share * len(stratum))), len(stratum) - 1)
        held.update(sorted(stratum, key=lambda group: _lot(group, seed))[:count])
    return (
        [example for example, group in rows if group not in held],
        [example for example, group in rows if group in held],
    )


def _group(example: Example) -> str:
    return example.group or example.text


def _lot(group: str, seed: int) -> bytes:
    # A hash and not a shuffle, so that a row's lot is the same whatever other rows there are.
    return hashlib.sha256(f"{seed}:{group}".encode(errors="surrogatepass")).digest()
