"""From a post as an export gives it to the post as it was typed."""

from deadpan.text.encoding import ENCODING_RULES
from deadpan.text.headers import HEADER_RULES
from deadpan.text.markup import MARKUP_RULES
from deadpan.text.rewriting import Traced

_RULES = (*ENCODING_RULES, *MARKUP_RULES, *HEADER_RULES)
_MOST_LAYERS = 6  # exports get exported again. The limit keeps the time linear.


def unwrap(text: str) -> str:
    for _ in range(_MOST_LAYERS):
        before = text
        for rule in _RULES:
            text = rule.apply(text)
        if text == before:
            break
    return text


def trace_unwrapping(text: str) -> Traced:
    """What `unwrap` gives, with where each character came from."""
    traced = Traced.of(text)
    for rule in _RULES * _MOST_LAYERS:
        traced = rule.trace(traced)
    return traced
