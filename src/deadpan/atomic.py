"""Files and folders that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _beside(path: Path) -> Path:
    # The same folder, so that the rename never crosses a file system.
    return path.with_name(f".{secrets.token_hex(4)}.{path.name}")


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It replaces `path` only if the block finishes."""
    path = path.resolve()
    draft = _beside(path)
    try:
        yield draft
        _flush(draft)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield an empty draft folder to fill. It replaces `path` only if the block finishes."""
    path = path.resolve()
    draft, previous = _beside(path), _beside(path)
    try:
        draft.mkdir(parents=True)
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            _flush(file)
        if path.exists():
            path.rename(previous)
        draft.rename(path)
        shutil.rmtree(previous, ignore_errors=True)
    except BaseException:
        if previous.exists() and not path.exists():
            previous.rename(path)
        for hidden in (draft, previous):
            shutil.rmtree(hidden, ignore_errors=True)
        raise
