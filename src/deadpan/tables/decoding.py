"""From bytes to lines of text."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, TextIO

from deadpan.errors import DeadpanError

MAX_CHARACTERS = 10_000_000

_ASK_FOR_ENCODING = (
    "Save it as UTF-8, or name its encoding with --encoding: for example cp1256 (Arabic Windows), "
    "cp1252 (Western Windows) or utf-16."
)


class WrongEncoding(DeadpanError):
    """The bytes are not text in the encoding that they were read with."""


def check_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise DeadpanError(f"Unknown encoding {name!r}. Try utf-8, utf-8-sig, utf-16 or cp1256.") from None
    return name


def decode(file: BinaryIO, encoding: str | None) -> io.TextIOWrapper:
    return io.TextIOWrapper(file, check_encoding(encoding or "utf-8"), newline="")


@dataclass(frozen=True)
class Lines:
    """A file's lines, with their endings. Each iteration starts from the top, except on a pipe."""

    name: str
    file: TextIO
    rewind: bool = True

    def __iter__(self) -> Iterator[str]:
        if self.rewind:
            self.file.seek(0)
        number = 0
        while line := self._decoded(self.file.readline, MAX_CHARACTERS):
            number += 1
            if len(line) > MAX_CHARACTERS:
                raise DeadpanError(
                    f"{self.name}, line {number}: longer than the limit of {MAX_CHARACTERS:,} characters. "
                    "Shorten or split it."
                )
            # UTF-16 can pass for UTF-8, but then has a NUL on one side of its first line break.
            if (number == 1 and "\0" in line) or (number == 2 and line[0] == "\0"):
                raise self._holds_nul()
            yield line.removeprefix("\ufeff") if number == 1 else line

    def whole(self, limit: int) -> str:
        """For a format that is not read by lines."""
        self.file.seek(0)
        text = self._decoded(self.file.read, limit)
        if len(text) > limit:
            raise DeadpanError(
                f"{self.name} is longer than the limit of {limit:,} characters. Save it as JSON Lines or CSV."
            )
        if "\0" in text[:4]:
            raise self._holds_nul()
        return text.removeprefix("\ufeff")

    def _decoded(self, read: Callable[[int], str], limit: int) -> str:
        try:
            return read(limit + 1)
        except UnicodeError:
            raise WrongEncoding(
                f"{self.name} is not {self.file.encoding} text. {_ASK_FOR_ENCODING}"
            ) from None

    def _holds_nul(self) -> WrongEncoding:
        return WrongEncoding(f"{self.name} holds NUL bytes, as UTF-16 does. {_ASK_FOR_ENCODING}")
