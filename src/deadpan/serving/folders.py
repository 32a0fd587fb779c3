"""Which files of a folder are marked, and where they may go."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from deadpan.errors import DeadpanError
from deadpan.tables import FORMATS

log = logging.getLogger(__name__)

# Hidden files, and the bookkeeping of Spark and its like, such as _SUCCESS and _temporary/.
_IGNORED_PREFIXES = (".", "_")
_NAMES_SHOWN = 10


def find_tables(folder: Path) -> list[Path]:
    """Paths relative to `folder`. The largest come first, so that no worker starts a long file last."""
    tables, others = [], []
    for path in _walk(folder):
        if path.suffix.lower() in FORMATS and not path.is_dir():
            tables.append(path.relative_to(folder))
        else:
            others.append(str(path.relative_to(folder)))
    if others:
        more = f" and {len(others) - _NAMES_SHOWN:,} more" if len(others) > _NAMES_SHOWN else ""
        log.warning("%s: not table files, so left out: %s%s.", folder, ", ".join(others[:_NAMES_SHOWN]), more)
    if not tables:
        raise DeadpanError(f"{folder} holds no tables. Give a folder with {', '.join(FORMATS)} files.")
    return sorted(tables, key=lambda table: (folder / table).stat().st_size, reverse=True)


def check_output(output: Path, input: Path) -> None:
    if output.resolve().is_relative_to(input.resolve()):
        raise DeadpanError(f"{output} lies inside the input, {input}. Write to a folder outside it.")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise DeadpanError(f"{output} exists and is not an empty folder. Remove it, or name a new folder.")
    # `Path.is_mount` raises on Windows before Python 3.12.
    if os.path.ismount(output.resolve()) or output.resolve() == Path.cwd():
        raise DeadpanError(f"{output} is in use, and cannot be replaced whole. Name a new folder inside it.")


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(_IGNORED_PREFIXES):
            continue
        if path.is_dir() and not path.is_symlink():  # A link could lead round in a circle.
            yield from _walk(path)
        else:
            yield path
