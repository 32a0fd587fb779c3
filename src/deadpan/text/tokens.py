"""From normalised text to token ids. Training and prediction both come through here."""

import re
from typing import NamedTuple

from tokenizers import Tokenizer

Ids = list[int]

# Far above any real token's length, so cutting here first changes no id and bounds the tokenizer's work.
_CHARACTERS_PER_TOKEN = 128


class Tokens(NamedTuple):
    ids: Ids
    truncated: bool


class Tokeniser:
    """A tokenizer that truncates, never pads, and reads `[SEP]` or `</s>` in a text as ordinary text."""

    def __init__(self, definition: str, max_length: int) -> None:
        """`definition` is the content of a `tokenizer.json`."""
        self.definition = definition
        self.max_length = max_length
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._room = max_length - self._tokenizer.num_special_tokens_to_add(is_pair=False)
        added = self._tokenizer.get_added_tokens_decoder().values()
        controls = [re.escape(token.content) for token in added if token.special]
        self._control = re.compile("|".join(controls) or "(?!)", re.IGNORECASE)

    def __call__(self, text: str) -> Tokens:
        start = text[: self.max_length * _CHARACTERS_PER_TOKEN]
        # SentencePiece vocabularies also list the control strings as plain pieces, so break them apart.
        plain = self._control.sub(lambda found: f"{found[0][0]} {found[0][1:]}", start)
        encoding = self._tokenizer.encode(plain, add_special_tokens=False)
        truncated = len(encoding) > self._room or len(start) < len(text)
        encoding.truncate(self._room)
        return Tokens(self._tokenizer.post_process(encoding).ids, truncated)
