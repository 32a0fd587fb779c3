"""Cutting a tokenizer down to the tokens that a domain needs. Most of a small encoder is its vocabulary."""

import json
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from tokenizers import Tokenizer

from deadpan.errors import DeadpanError

_WORD_MARKS = "#▁"  # WordPiece's sign for the inside of a word, and SentencePiece's for its start


def choose_tokens(definition: str, texts: Sequence[str], size: int) -> list[int]:
    """The ids to keep, in order: those that spell the texts' characters, then the texts' commonest.

    Any room left goes to the vocabulary's own earliest tokens in those characters, for words yet unseen.
    """
    tokenizer, model = Tokenizer.from_str(definition), json.loads(definition)["model"]
    if model["type"] not in ("WordPiece", "Unigram", "BPE"):
        raise DeadpanError(f"A {model['type']} vocabulary cannot be pruned. Leave --vocabulary out.")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    ids = tokenizer.get_vocab()
    counts = Counter(
        token for text in texts for token in tokenizer.encode(text, add_special_tokens=False).ids
    )
    used = [str(tokenizer.id_to_token(token)) for token, _ in counts.most_common()]
    letters = Counter(letter for token in used for letter in token)
    alphabet = {letter for letter, tokens in letters.items() if tokens > 2} | set(
        string.printable + _WORD_MARKS
    )
    # Byte-level BPE has no unknown token, so it needs every byte.
    fitting = [token for token in sorted(ids, key=ids.__getitem__) if alphabet.issuperset(token)]
    singles = [t for t in (ids if model["type"] == "BPE" else fitting) if len(t.lstrip(_WORD_MARKS)) <= 1]
    kept = {token.content for token in tokenizer.get_added_tokens_decoder().values()} | set(singles)
    if len(kept) > size:
        raise DeadpanError(
            f"vocabulary is {size}, and spelling these texts takes {len(kept)} tokens. Raise it."
        )

    halves = {"".join(pair): pair for pair in model.get("merges", [])}

    def with_halves(token: str) -> Iterator[str]:
        if token not in kept:
            yield token
            for half in halves.get(token, ()):
                yield from with_halves(half)

    for token in [*used, *fitting]:
        if len(kept) + len(needed := set(with_halves(token))) <= size:
            kept |= needed
    return sorted(ids[token] for token in kept)


def with_tokens(definition: str, kept: Sequence[int]) -> Tokenizer:
    """The tokenizer with only those ids, numbered again from 0."""
    parts = json.loads(definition)
    model, new = parts["model"], {old: index for index, old in enumerate(kept)}
    if model["type"] == "Unigram":
        model["vocab"] = [piece for old, piece in enumerate(model["vocab"]) if old in new]
        model["unk_id"] = new.get(model["unk_id"])
    else:
        model["vocab"] = {token: new[old] for token, old in model["vocab"].items() if old in new}
    if "merges" in model:
        model["merges"] = [
            pair for pair in model["merges"] if model["vocab"].keys() >= {*pair, "".join(pair)}
        ]
    for token in parts["added_tokens"]:
        token["id"] = new[token["id"]]
    _renumber(parts["post_processor"] or {}, new)
    return Tokenizer.from_str(json.dumps(parts | {"padding": None, "truncation": None}))


def _renumber(processor: dict[str, Any], new: dict[int, int]) -> None:
    for inner in processor.get("processors", []):
        _renumber(inner, new)
    for token in processor.get("special_tokens", {}).values():
        token["ids"] = [new[old] for old in token["ids"]]
    for name in processor.keys() & {"cls", "sep"}:
        processor[name][1] = new[processor[name][1]]
