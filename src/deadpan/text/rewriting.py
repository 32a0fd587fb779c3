"""Rules that rewrite a text, and can say where each character of the result came from."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

Replacement = str | Callable[[re.Match[str]], str]


class Span(NamedTuple):
    start: int
    end: int


class Traced(NamedTuple):
    """A rewritten text, and for each of its characters the part of the original that it stands for."""

    text: str
    origins: list[Span]

    @classmethod
    def of(cls, text: str) -> "Traced":
        return cls(text, [Span(index, index + 1) for index in range(len(text))])

    def origin(self, span: Span) -> Span:
        return Span(self.origins[span.start].start, self.origins[span.end - 1].end)


@dataclass(frozen=True, slots=True)
class Rule:
    """A match becomes its group `kept`, if that took part, and otherwise the replacement."""

    sign: re.Pattern[str]  # quick to look for, and in every text that the rule is for
    pattern: re.Pattern[str]
    replacement: Replacement

    def apply(self, text: str) -> str:
        return self.pattern.sub(self._replace, text) if self.sign.search(text) else text

    def trace(self, source: Traced) -> Traced:
        if not self.sign.search(source.text):
            return source
        origins: list[Span] = []
        done = 0
        for found in self.pattern.finditer(source.text):
            origins += source.origins[done : found.start()]
            origins += map(source.origin, self._parts(found))
            done = found.end()
        return Traced(self.apply(source.text), origins + source.origins[done:])

    def _replace(self, found: re.Match[str]) -> str:
        if kept := found.groupdict().get("kept"):
            return kept
        return self.replacement if isinstance(self.replacement, str) else self.replacement(found)

    def _parts(self, found: re.Match[str]) -> Iterator[Span]:
        """The part of the match behind each character that replaces it."""
        new = self._replace(found)
        if found.groupdict().get("kept"):
            return (Span(index, index + 1) for index in range(*found.span("kept")))
        if new == found[0]:
            return (Span(index, index + 1) for index in range(*found.span()))
        # Shared out by length in UTF-8, which is exact where the match spelled out those bytes.
        sizes = list(accumulate(len(character.encode(errors="replace")) for character in new))
        ends = [found.start() + size * len(found[0]) // sizes[-1] for size in sizes]
        return (Span(start, max(end, start + 1)) for start, end in pairwise([found.start(), *ends]))


def rule(pattern: str, replacement: Replacement = "", *, sign: str) -> Rule:
    """`pattern` is verbose, and its `^` and `$` are those of a line."""
    return Rule(re.compile(sign), re.compile(pattern, re.VERBOSE | re.MULTILINE), replacement)
