"""An explanation as a notebook shows it."""

from collections.abc import Iterable
from html import escape

from deadpan.model.prediction import Prediction
from deadpan.tables.table import whole_characters

_UNEXPLAINED_SHOWN = 80
_RAISES, _LOWERS = "230, 90, 30", "30, 130, 220"  # apart for the colour-blind, and on a dark page


def explanation_html(text: str, prediction: Prediction, effects: Iterable[tuple[int, int, float]]) -> str:
    """`effects` holds each word's start, end and effect."""
    effects, parts, done = list(effects), [], 0
    largest = max((abs(effect) for _, _, effect in effects), default=0) or 1
    for start, end, effect in effects:
        colour = f"rgba({_RAISES if effect > 0 else _LOWERS}, {0.6 * abs(effect) / largest:.2f})"
        word = f'<span title="{effect:+.3f}" style="background: {colour}">{escape(text[start:end])}</span>'
        parts += [escape(text[done:start]), word]
        done = end
    rest = text[done : done + _UNEXPLAINED_SHOWN] + "…" * (len(text) > done + _UNEXPLAINED_SHOWN)

    if prediction.error:
        verdict = f"Not scored: {escape(prediction.error)}."
    else:
        verdict = f"<b><bdi>{escape(str(prediction.label))}</bdi></b>, scoring {prediction.score:.3f}."
        verdict += " Orange words raise it, and blue ones lower it."
        verdict += f" Warning: {escape(prediction.warning)}." if prediction.warning else ""
    # Without these classes, a notebook sets whatever lies between two dollar signs as mathematics.
    return whole_characters(
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<p dir="auto" style="white-space: pre-wrap">{"".join(parts)}{escape(rest)}</p>'
        f"<p>{verdict}</p></div>"
    )
