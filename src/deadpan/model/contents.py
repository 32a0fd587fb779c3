"""The files that Deadpan wrote in a folder: which they are, and whether they are still whole."""

import hashlib
from pathlib import Path

from xxhash import xxh3_64

from deadpan.errors import DeadpanError

CONTENTS_FILE = "deadpan-files.txt"  # lists all that `--overwrite` may delete


def files_in(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if not file.is_dir())


def record_contents(folder: Path) -> None:
    (folder / CONTENTS_FILE).write_text("\n".join(files_in(folder)) + "\n", encoding="utf-8")


def checksum(path: Path) -> str:
    """Against accidents, not forgery: every load reads every byte, and SHA-256 is several times slower."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_64).hexdigest()


def check_whole(path: Path, size: int, expected_checksum: str | None) -> None:
    if path.is_symlink() and not path.exists():
        raise DeadpanError(f"{path} links to {path.readlink()}, which is missing. Fetch the folder's files.")
    if not path.is_file():
        fault = "is missing"
    elif (found := path.stat().st_size) != size:
        fault = f"has {found:,} bytes, and should have {size:,}"
    elif expected_checksum and checksum(path) != expected_checksum:
        fault = "is damaged: its checksum is not the one that was saved"
    else:
        return
    raise DeadpanError(f"{path} {fault}. Copy the model folder again.")
