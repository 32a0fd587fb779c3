"""From normalised text to token ids. Training and prediction both come through here."""

import re
from typing import NamedTuple

import tokenizers

from deadpan.text.inputs import Input

Ids = list[int]

# Far above any real token's length, so cutting here first changes no id and bounds the tokenizer's work.
_CHARACTERS_PER_TOKEN = 128


class Tokens(NamedTuple):
    ids: Ids
    segments: list[int]  # each token's: 0 in the text, and 1 in its context
    truncated: bool = False


class Tokenizer:
    """A tokenizer that truncates, never pads, and reads `[SEP]` or `</s>` in a text as ordinary text."""

    def __init__(self, definition: str, max_length: int) -> None:
        """`definition` is the content of a `tokenizer.json`."""
        self.definition = definition
        self.max_length = max_length
        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._room = max_length - self._tokenizer.num_special_tokens_to_add(is_pair=False)
        added = self._tokenizer.get_added_tokens_decoder().values()
        controls = [re.escape(token.content) for token in added if token.special]
        self._control = re.compile("|".join(controls) or "(?!)", re.IGNORECASE)

    def __call__(self, input: Input) -> Tokens:
        start = input.text[: self.max_length * _CHARACTERS_PER_TOKEN]
        # SentencePiece vocabularies also list the control strings as plain pieces, so break them apart.
        plain = self._control.sub(lambda found: f"{found[0][0]} {found[0][1:]}", start)
        encoding = self._tokenizer.encode(plain, add_special_tokens=False)
        truncated = len(encoding) > self._room or len(start) < len(input.text)
        encoding.truncate(self._room)
        ids = self._tokenizer.post_process(encoding).ids
        return Tokens(ids, [0] * len(ids), truncated)
