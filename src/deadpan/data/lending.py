"""A frame goes by a name such as `<dev>` while one call lasts, so that settings hold only text."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

from deadpan.tables.frames import AnyFrame, Frame, as_frame, is_frame

Data: TypeAlias = str | os.PathLike[str] | AnyFrame | Frame

_FRAMES: ContextVar[dict[str, Frame]] = ContextVar("frames")


@contextmanager
def lending() -> Iterator[None]:
    token = _FRAMES.set({})
    try:
        yield
    finally:
        _FRAMES.reset(token)


def spec_of(data: object, role: str = "data") -> str:
    """The DATA argument that stands for a path, a corpus or, inside `lending`, a frame."""
    if isinstance(data, str | os.PathLike):
        return os.fsdecode(data)
    frames = _FRAMES.get()
    names = (f"<{role}>" if number == 1 else f"<{role}-{number}>" for number in itertools.count(1))
    name = next(name for name in names if name not in frames)
    frames[name] = as_frame(data, role)
    return name


def is_many(data: object) -> bool:
    """Whether it is a collection of data sets, and not one."""
    return isinstance(data, Iterable) and not (isinstance(data, str | bytes | Mapping) or is_frame(data))


def lent_frame(spec: str) -> Frame | None:
    return _FRAMES.get({}).get(spec)
