"""From normalised text to token ids. Training and prediction both come through here."""

import re
from typing import NamedTuple

import tokenizers

from deadpan.text.inputs import Input
from deadpan.text.passages import passages_of

Ids = list[int]

# Far above any real token's length, so cutting here first changes no id and bounds the tokenizer's work.
_CHARACTERS_PER_TOKEN = 128
_BETWEEN_TURNS = " | "


class Tokens(NamedTuple):
    ids: Ids
    segments: list[int]  # each token's: 0 in the text, and 1 in its context
    truncated: bool = False
    passages: tuple["Tokens", ...] = ()

    @property
    def has_context(self) -> bool:
        return bool(self.segments[-1])

    @property
    def own_ids(self) -> Ids:
        """Those that the text has without its context."""
        return self.ids[: self.segments.count(0)]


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
        self._pair_room = max_length - self._tokenizer.num_special_tokens_to_add(is_pair=True)
        added = self._tokenizer.get_added_tokens_decoder().values()
        controls = [re.escape(token.content) for token in added if token.special]
        self._control = re.compile("|".join(controls) or "(?!)", re.IGNORECASE)

    def __call__(self, input: Input) -> Tokens:
        """The text, then as much of the end of its context as there is room for."""
        most = self.max_length * _CHARACTERS_PER_TOKEN
        text = self._encode(input.text[:most])
        truncated = len(text) > self._room or len(input.text) > most
        text.truncate(self._room)
        ids = self._tokenizer.post_process(text).ids
        length, room = len(ids), self._pair_room - len(text)
        if input.context and room > 0:
            turns = _BETWEEN_TURNS.join(input.context)
            context = self._encode(turns[-most:])
            truncated = len(context) > room or len(turns) > most
            context.truncate(room, direction="left")
            ids = self._tokenizer.post_process(text, context).ids
        elif input.context:
            truncated = True
        return Tokens(ids, [0] * length + [1] * (len(ids) - length), truncated)

    def with_passages(self, input: Input, longer_than: int) -> Tokens:
        """A text of more tokens than that is also read in passages, each without the context."""
        whole = self(input)
        if whole.segments.count(0) <= min(longer_than, self.max_length - 1):
            return whole
        texts, is_cut = passages_of(input.text)
        if not (passages := tuple(self(Input(text)) for text in texts)):
            return whole
        # No passage reads the context, so what the whole left of it stays unread.
        misses = is_cut or any(each.truncated for each in passages) or bool(input.context)
        return whole._replace(passages=passages, truncated=whole.truncated and misses)

    def _encode(self, text: str) -> tokenizers.Encoding:
        # SentencePiece vocabularies also list the control strings as plain pieces, so break them apart.
        plain = self._control.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)
        return self._tokenizer.encode(plain, add_special_tokens=False)
