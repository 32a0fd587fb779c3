"""Where corpus files are kept, and how they get there."""

import csv
import hashlib
import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal

import pooch

from deadpan.errors import DeadpanError

HOST = "https://raw.githubusercontent.com"

State = Literal["ok", "own copy", "differs", "missing"]


@dataclass(frozen=True)
class Pin:
    """`source` is `owner/repository/commit/path`, or None for a file that its owners hand out."""

    corpus: str
    file: str
    sha256: str
    source: str | None

    def state(self, folder: Path) -> State:
        if not (folder / self.file).exists():
            return "missing"
        with (folder / self.file).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == self.sha256:
                return "ok"
        # What the owners hand out need not match, byte for byte, the copy that was pinned.
        return "differs" if self.source else "own copy"

    def fetch(self, folder: Path) -> None:
        """Download the file unless there is one: pooch would replace a user's own copy."""
        if (folder / self.file).exists():
            return
        url = f"{HOST}/{self.source}"
        try:
            pooch.retrieve(url, f"sha256:{self.sha256}", fname=self.file, path=folder)
        except OSError as error:
            raise DeadpanError(
                f"Could not download {url} ({error}). Try again, or fetch it elsewhere and save it as "
                f"{folder / self.file}."
            ) from error
        except ValueError as error:
            raise DeadpanError(
                f"{url} did not have the SHA-256 {self.sha256}, so it was not kept. "
                "Try again, and check that no proxy alters downloads."
            ) from error


def data_folder() -> Path:
    return Path(os.environ.get("DEADPAN_DATA") or pooch.os_cache("deadpan") / "corpora").expanduser()


def pins_of(corpus: str) -> list[Pin]:
    lines = files(__package__).joinpath("pins.tsv").read_text(encoding="utf-8").splitlines()
    return [Pin(**row) for row in csv.DictReader(lines, delimiter="\t") if row["corpus"] == corpus]
