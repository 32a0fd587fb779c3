"""What a trivial rule can see in a text: its tokens, its format and its turns. Nothing here reads a label."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

_PICTURE = r"[\u2190-\u2bff\U0001f000-\U0001faff]"
_LINK_AND_PATH = re.compile(r"(https?://[^\s/]+)[^\s\"]*")
_TOKEN = re.compile(
    r"""https?://[^\s"]+
      | <hashtag>[^<>]*</hashtag>                 # as ekphrasis writes one
      | </?\w+> | &\#?\w+; | (?<!\S)/\w+          # markup, an entity, or a tone mark such as /s
      | [\#@]?[\w\u064b-\u0652]+                  # a word, with its Arabic vowels
      | [^\s\ufe0f]""",
    re.VERBOSE,
)
_KIND = re.compile(
    rf"""(?P<link>https?://|http\Z|<url>) | (?P<hashtag>\#.|<hashtag>) | (?P<mention>@.|<user>)
       | (?P<tag>[<&/].) | (?P<emoji>{_PICTURE}) | (?P<word>[^\W_]|_.) | (?P<symbol>.)""",
    re.VERBOSE | re.DOTALL,
)
_EDGES_TRIED = 8
_TOKENS_NAMED = 8


@dataclass(frozen=True)
class Clue:
    """A clue has `tokens`, any of which a text may hold, or else is a format with a `pattern`.

    `description` follows "texts that". Clues with one `subject` are views of one thing.
    """

    kind: str
    description: str
    subject: str
    tokens: tuple[str, ...] = ()
    pattern: str = ""

    @property
    def is_format(self) -> bool:
        return not self.tokens or self.kind == "symbol"

    def remains(self, normalise: Callable[[str], str]) -> re.Pattern[str] | None:
        """What finds the clue in normalised text, or None if the normaliser leaves nothing of it."""
        if not self.tokens:
            return re.compile(self.pattern)
        forms = [_whole(form) for form in (read_in_a_post(token, normalise) for token in self.tokens) if form]
        return re.compile("|".join(forms), re.IGNORECASE) if forms else None


def read_in_a_post(token: str, normalise: Callable[[str], str]) -> str:
    """What is left of a token among other words. Alone, `2020` or a link is no post, and nothing is left."""
    return normalise(f"word {token}").removeprefix("word").strip()


def _format(kind: str, description: str, pattern: str, subject: str = "") -> Clue:
    return Clue(kind, description, subject or kind, pattern=pattern)


# Each pattern also matches the form that the normaliser, or ekphrasis, gives the same thing.
_FORMATS = (
    _format("space", "end in white space", r"\s\Z", "trailing space"),
    _format("space", "start with white space", r"\A\s", "leading space"),
    _format("space", "hold two spaces in a row", r"  ", "double space"),
    _format("space", "hold a line break or a tab", r"[\n\r\t]", "line break"),
    _format("space", "hold an unusual space", r"[\xa0\u2000-\u200a\u202f\u3000]", "unusual space"),
    _format("space", "have a space before punctuation", r" [.,!?،؟](?!\S)", "spaced punctuation"),
    _format("link", "hold a link", r"http(?:s?://|\b)|www\.\w|<url>"),
    _format("mention", "hold a mention", r"@\w|<user>"),
    _format("hashtag", "hold a hashtag", r"# ?\w|<hashtag>"),
    _format("emoji", "hold an emoji", _PICTURE),
    _format("symbol", "are wrapped in quotes", r'(?s)\A".*"\Z', '"'),
    _format("case", "start with a capital", r"\A[A-Z]"),
    _format("case", "hold a capital", r"[A-Z]"),
    _format("case", "are all in capitals", r"\A(?=[^A-Z]*+[A-Z])[^a-z\u0621-\u064a]*+\Z"),
    _format("script", "hold Arabic letters", r"[\u0621-\u064a]"),
    _format("script", "hold Arabic vowel marks", r"[\u064b-\u0652]", "vowel marks"),
    _format("digit", "hold a digit", r"\d"),
)


def cut_links(text: str) -> str:
    """Many texts may share a link's site. The capitals and digits of its path are noise."""
    return _LINK_AND_PATH.sub(r"\1", text) if "://" in text else text


def tokens_of(text: str) -> set[str]:
    return set(_TOKEN.findall(text.lower()))


def token_clue(*tokens: str) -> Clue:
    """Holding any of these tokens, which are of one kind."""
    match = _KIND.match(tokens[0])
    assert match  # Any character is at least a symbol.
    kind = str(match.lastgroup)
    names = [repr(token[:40]) for token in tokens[:_TOKENS_NAMED]]
    if len(tokens) > _TOKENS_NAMED:
        names.append(f"{len(tokens) - _TOKENS_NAMED} more")
    listed = " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return Clue(kind, f"hold {listed}", tokens[0] if kind == "symbol" else kind, tokens)


def format_clues(texts: Sequence[str]) -> Iterator[Clue]:
    """The usual formats, and the lengths and the first and last symbols that these texts have."""
    yield from _FORMATS
    for length in np.unique(np.quantile([len(text) for text in texts], np.arange(1, 10) / 10).astype(int)):
        yield _format("length", f"are longer than {length} characters", rf"(?s)\A.{{{length + 1}}}")
    for symbol in _commonest_symbols([text[:1] for text in texts]):
        subject = {"@": "mention", "#": "hashtag"}.get(symbol, symbol)
        yield _format("symbol", f"start with {symbol!r}", rf"\A{re.escape(symbol)}", subject)
    for symbol in _commonest_symbols([text[-1:] for text in texts]):
        yield _format("symbol", f"end in {symbol!r}", rf"{re.escape(symbol)}\Z", symbol)


def turn_clue(fewest: int) -> Clue:
    return Clue("turns", f"have {fewest} or more turns of context" if fewest > 1 else "have context", "turns")


def _commonest_symbols(characters: Sequence[str]) -> list[str]:
    ranked = sorted(Counter(characters).items(), key=lambda item: (-item[1], item[0]))
    return [each for each, _ in ranked if tokens_of(each) and token_clue(each).kind == "symbol"][
        :_EDGES_TRIED
    ]


def _whole(form: str) -> str:
    return r"\b" * form[0].isalnum() + re.escape(form) + r"\b" * form[-1].isalnum()
