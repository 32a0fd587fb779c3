"""Each word's effect on a score, by occlusion: the text is scored again without it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from deadpan.model.notebook import explanation_html
from deadpan.model.prediction import Prediction
from deadpan.model.saved import SavedModel
from deadpan.text.exports import trace_unwrapping
from deadpan.text.inputs import Input, turns_of
from deadpan.text.rewriting import Span, Traced
from deadpan.text.tokens import Tokens
from deadpan.text.words import find_words

# The model's own length limit comes first, unless a text is mostly what the normaliser drops.
MAX_EXPLAINED_WORDS, MAX_EXPLAINED_CHARACTERS = 512, 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class WordEffect:
    """`text[start:end]` is `word`. `effect` is the score less the score without the word."""

    word: str
    start: int
    end: int
    effect: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """`words` are in the text's order, and stop where the model stops reading. An unscored text has none."""

    text: str
    prediction: Prediction
    words: tuple[WordEffect, ...]

    def _repr_html_(self) -> str:
        effects = ((word.start, word.end, word.effect) for word in self.words)
        return explanation_html(self.text, self.prediction, effects)


def explain(model: SavedModel, text: str, context: object = None) -> Explanation:
    turns = turns_of(context)
    [prediction] = model.predict([text], [context if turns is None else turns], honour_tags=True)
    if prediction.error:
        return Explanation(text=text if isinstance(text, str) else "", prediction=prediction, words=())
    opening = text[:MAX_EXPLAINED_CHARACTERS]
    # Words are left out of the post as it was typed, so that none takes half of its markup with it.
    unwraps = model.manifest.normaliser.rules == 2
    post = trace_unwrapping(opening) if unwraps else Traced.of(opening)
    read = post.text if prediction.tag else _part_read(model, post.text)
    spans = [span for span in find_words(post.text, tone_tags=unwraps) if span.start < len(read)]
    spans, is_whole = spans[:MAX_EXPLAINED_WORDS], read == post.text and len(spans) <= MAX_EXPLAINED_WORDS
    seen = Input(read, _context_read(model, read, turns or ()))
    if prediction.tag:
        effects = _tag_effects(model, seen, spans)
    else:
        effects = _effects(model, seen, spans, scored_label(model, prediction))
    placed = _place(opening, zip(map(post.origin, spans), effects, strict=True), is_whole=is_whole)
    words = tuple(
        WordEffect(word=text[start:end], start=start, end=end, effect=effect)
        for (start, end), effect in islice(placed, MAX_EXPLAINED_WORDS)
    )
    return Explanation(text=text, prediction=prediction, words=words)


def scored_label(model: SavedModel, prediction: Prediction) -> str:
    """The label whose probability is the prediction's score."""
    assert prediction.label is not None
    return model.head().labels[1] if model.label_set().has_positive else prediction.label


def _place(
    text: str, effects: Iterable[tuple[Span, float]], *, is_whole: bool
) -> Iterator[tuple[Span, float]]:
    """The words in order, with each piece of wrapping between them as one word of no effect."""

    def wrapping(start: int, end: int) -> Iterator[tuple[Span, float]]:
        if parts := find_words(text[start:end]):
            yield Span(start + parts[0].start, start + parts[-1].end), 0.0

    done = 0
    for (start, end), effect in effects:
        if end > done:  # one escape can spell several words
            yield from wrapping(done, start)
            yield Span(max(start, done), end), effect
            done = end
    if is_whole:
        yield from wrapping(done, len(text))


def _tag_effects(model: SavedModel, seen: Input, spans: Sequence[Span]) -> list[float]:
    """While a tag stands, no other word moves the score. Several tags are left out together."""
    text, context = seen
    [untagged] = model.predict([text], [context])
    effect = 1 - (untagged.score or 0)
    return [effect if model.manifest.normaliser.tag_in(text[start:end]) else 0.0 for start, end in spans]


def _part_read(model: SavedModel, text: str) -> str:
    """The text less its unread end, which would otherwise move up into the room that a word leaves."""
    whole = model.read(text)
    if not isinstance(whole, Tokens):
        return ""
    if whole.passages:
        unexplained = find_words(text)[MAX_EXPLAINED_WORDS:]
        return text[: unexplained[0].start] if unexplained else text
    if not whole.truncated:
        return text

    def is_enough(length: int) -> bool:
        part = model.read(text[:length])
        return isinstance(part, Tokens) and part.ids == whole.ids

    return text[: bisect_left(range(len(text)), True, key=is_enough)]


def _context_read(model: SavedModel, text: str, turns: tuple[str, ...]) -> tuple[str, ...]:
    """The context less its unread start, for the same reason."""
    if not (turns and model.manifest.reads_context):
        return ()
    whole = model.read(text, turns)
    if not (isinstance(whole, Tokens) and whole.truncated):
        return _ending(turns, MAX_EXPLAINED_CHARACTERS)

    def is_enough(length: int) -> bool:
        part = model.read(text, _ending(turns, length))
        return isinstance(part, Tokens) and len(part.ids) >= len(whole.ids)

    # The cut falls between words, since half a word is read as other tokens.
    joined = " ".join(turns)[-MAX_EXPLAINED_CHARACTERS:]
    lengths = [0, *(len(joined) - word.start for word in reversed(find_words(joined)))]
    return _ending(turns, lengths[bisect_left(lengths, True, hi=len(lengths) - 1, key=is_enough)])


def _ending(turns: Sequence[str], length: int) -> tuple[str, ...]:
    """The last `length` characters, with one counted between turns."""
    kept = []
    for turn in reversed(turns):
        if length <= 0:
            break
        kept.append(turn[-length:])
        length -= len(turn) + 1
    return tuple(reversed(kept))


def _effects(model: SavedModel, seen: Input, spans: Sequence[Span], label: str) -> list[float]:
    text, context = seen
    normalise = model.manifest.normaliser
    whole = normalise(text)
    # A space takes the word's place, so that its neighbours do not run together.
    rests = [normalise(f"{text[:start]} {text[end:]}") for start, end in spans]
    # Where no less is left, the model never saw the word: `a (#not)` reads as `a`, but `a ( )` as itself.
    rests = [rest if _size(rest) < _size(whole) else whole for rest in rests]

    distinct = [each for each in dict.fromkeys([whole, *rests]) if each]
    chances = {
        each: _for_and_against(prediction, label)
        for each, prediction in zip(distinct, model.predict(distinct, [context] * len(distinct)), strict=True)
    }
    # An empty text has no score, so a lone word is measured from where the label would change.
    threshold = model.head().calibration.threshold
    undecided = 1 / len(model.head().labels) if threshold is None else threshold
    chances[""] = (undecided, 1 - undecided)
    return [_fall(chances[whole], chances[rest]) for rest in rests]


def _size(normalised: str) -> int:
    return len(normalised) - normalised.count(" ")


def _for_and_against(prediction: Prediction, label: str) -> tuple[float, float]:
    others = (probability for name, probability in prediction.probabilities.items() if name != label)
    return prediction.probabilities[label], sum(others)


def _fall(before: tuple[float, float], after: tuple[float, float]) -> float:
    """Taken on the smaller side, so that words keep their order where the scores all round to 1."""
    (for_before, against_before), (for_after, against_after) = before, after
    return for_before - for_after if for_before < against_before else against_after - against_before
