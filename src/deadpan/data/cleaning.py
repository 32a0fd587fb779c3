"""Normalising the data sets of one run, and keeping each one's texts out of the others."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from deadpan.data.examples import Dataset, Example
from deadpan.data.groups import groups_of
from deadpan.data.similar import find_originals
from deadpan.data.splits import drop_duplicates
from deadpan.errors import DeadpanError
from deadpan.text.ekphrasis import is_ekphrasis
from deadpan.text.inputs import Input
from deadpan.text.normaliser import Normaliser, duplicate_key

log = logging.getLogger(__name__)


def choose_normaliser(overrides: Mapping[str, object], datasets: Sequence[Dataset]) -> Normaliser:
    """Turns `fold` on if any of the data sets was prepared by ekphrasis, unless the overrides decide."""
    prepared = next((dataset for dataset in datasets if is_ekphrasis(dataset.texts)), None)
    if prepared and "fold" not in overrides:
        log.info(
            f"{prepared.name} was prepared by ekphrasis, which loses case and spacing. Every text is folded "
            "to match, so that format gives away no class or domain; the normaliser's `fold` setting decides."
        )
        overrides = {**overrides, "fold": True}
    return Normaliser.model_validate(dict(overrides))


class _Taken:
    """The same reply to another turn is another row. A text without a context matches it in any."""

    def __init__(self, inputs: Iterable[Input]) -> None:
        self._contexts: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        self.add(inputs)

    def add(self, inputs: Iterable[Input]) -> None:
        for text, context in inputs:
            self._contexts[text].add(context)

    def __contains__(self, input: Input) -> bool:
        contexts = self._contexts.get(input.text)
        return contexts is not None and (not input.context or not contexts.isdisjoint([(), input.context]))


class Cleaner:
    """Normalises each distinct text once, however many data sets hold it."""

    def __init__(self, normaliser: Normaliser, *, drop_near_copies: bool = False) -> None:
        self.normaliser = normaliser
        self._drops_near_copies = drop_near_copies
        self._normalise = cache(normaliser.__call__)
        self._key = cache(duplicate_key)
        self.raw: dict[Input, Input] = {}  # from each cleaned input back to the first that gave it

    def keys_of(self, datasets: Sequence[Dataset]) -> set[str]:
        """The duplicate keys of these raw texts."""
        return {self._key(self._normalise(text)) for dataset in datasets for text in dataset.texts}

    def clean(
        self, dataset: Dataset, *, held_out: Sequence[Dataset], trained_on: Sequence[Dataset] = ()
    ) -> Dataset:
        """Normalised rows, less copies, the texts and groups of `held_out` and the texts of `trained_on`.

        `held_out` may be raw; `trained_on` is already clean. The labels of neither are read.
        """
        taken = _Taken(
            self._keys(each.cleaned(self._normalise)) for other in held_out for each in other.inputs
        )
        taken.add(self._keys(each) for other in trained_on for each in other.inputs)
        taken_groups = {row.group for other in held_out for row in other.examples}

        filled, unseen = 0, []
        for raw, group in zip(dataset.examples, groups_of(dataset.examples), strict=True):
            text, context = cleaned = raw.input.cleaned(self._normalise)
            if text:
                filled += 1
                self.raw.setdefault(cleaned, raw.input)
                row = Example(text, raw.label, group, context, raw.absent_root)
                # A user's own dev or test set may share a conversation with their training rows.
                if self._keys(cleaned) not in taken and (
                    group not in taken_groups or (row.is_reply and not raw.group)
                ):
                    unseen.append(row)
        unlike = self._unlike(unseen, held_out) if self._drops_near_copies else unseen
        kept, conflicts = drop_duplicates(unlike, self._key)

        dropped = {
            "empty after cleaning": len(dataset.examples) - filled,
            "also in another data set": filled - len(unseen),
            "nearly a held-out text": len(unseen) - len(unlike),
            "duplicated": len(unlike) - len(kept),
        }
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items() if count)
        if not kept:
            raise DeadpanError(f"{dataset.name} has no rows left: {reasons}. Give it texts of its own.")
        summary = f"{dataset.name}: {len(kept):,} rows" + (f"; dropped {reasons}" if reasons else "")
        if conflicts:
            summary += f" ({conflicts:,} with conflicting labels: the majority wins, a tie drops all copies)"
        log.info(summary)
        return Dataset(dataset.name, kept)

    def _keys(self, cleaned: Input) -> Input:
        return cleaned.cleaned(self._key).with_last_turn()

    def _unlike(self, rows: Sequence[Example], held_out: Sequence[Dataset]) -> list[Example]:
        """The rows that are no near copy of a held-out text, directly or through one another."""
        held = [self._normalise(text) for dataset in held_out for text in dataset.texts]
        originals = find_originals([*held, *(row.text for row in rows)])[len(held) :]
        return [row for row, original in zip(rows, originals, strict=True) if original >= len(held)]
