"""A public corpus: what it is, and its files on this machine."""

import csv
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from deadpan.data.corpora import storage
from deadpan.data.examples import Example
from deadpan.errors import DeadpanError

log = logging.getLogger(__name__)

Reader = Callable[["Corpus", str, str], Iterable[Example]]


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """The first of `tasks` is the default. A corpus with `how_to_get` is never downloaded."""

    name: str
    language: str
    roles: tuple[str, ...]
    about: str
    credit: str
    terms: str
    splits: tuple[str, ...]
    tasks: tuple[str, ...] = ("sarcasm",)
    has_context: bool = False
    reader: Reader
    # Where `reader` mends something, this reads the files with their faults, for an audit.
    published_reader: Reader | None = None
    # Whether the splits are made by `reader`, so that the published rows are all `train`.
    published_whole: bool = False
    how_to_get: str | None = None
    folder_name: str | None = None
    # Without this file, which is not pinned, dev and test together serve as the training split.
    optional_train_file: str | None = None

    @property
    def folder(self) -> Path:
        return storage.data_folder() / (self.folder_name or self.name)

    @property
    def pins(self) -> list[storage.Pin]:
        return storage.pins_of(self.name)

    @property
    def is_present(self) -> bool:
        return any(self.folder.glob("*")) and all((self.folder / pin.file).exists() for pin in self.pins)

    def holds_out(self, split: str) -> bool:
        """Whether the corpus has this split, apart from its training rows."""
        return split in self.splits and not self._trains_on_dev_and_test()

    def read(self, split: str, task: str | None = None, *, as_published: bool = False) -> list[Example]:
        task = task or self.tasks[0]
        for kind, given, known in (("split", split, self.splits), ("task", task, self.tasks)):
            if given not in known:
                raise DeadpanError(
                    f"{self.name} has no {kind} {given!r}. Name one of {', '.join(known)}, "
                    f"as in {self.name}:{self.splits[-1]}@{self.tasks[-1]}."
                )
        if as_published and self.published_whole and split != "train":
            raise DeadpanError(
                f"{self.name} has a {split} split of Deadpan's making, not a published one. "
                f"Name {self.name} alone, or leave out --as-published."
            )
        reader = (self.published_reader if as_published else None) or self.reader
        if split == "train" and self._trains_on_dev_and_test():
            log.info(f"{self.name}: no {self.optional_train_file} in {self.folder}, so dev and test stand in")
            return [
                row for part in ("dev", "test") for row in self.read(part, task, as_published=as_published)
            ]
        try:
            return list(reader(self, split, task))
        except (ValueError, LookupError, csv.Error, ParseError, BadZipFile) as error:
            raise DeadpanError(
                f"{self.folder} does not hold {self.name} in its published layout ({error!r}). "
                f"Check the files with `deadpan data verify {self.name}`."
            ) from error

    def file(self, name: str) -> Path:
        """The path of one of the corpus's files, which is downloaded on first use."""
        if not (self.folder / name).exists():
            self.download()
        return self.folder / name

    def download(self) -> None:
        if self.how_to_get:
            raise self.not_downloadable()
        log.info(f"Downloading {self.name} to {self.folder}\n  Credit: {self.credit}\n  Terms: {self.terms}")
        for pin in self.pins:
            pin.fetch(self.folder)

    def verify(self) -> dict[Path, storage.State]:
        if not self.pins:
            return {self.folder: "own copy" if self.is_present else "missing"}
        return {self.folder / pin.file: pin.state(self.folder) for pin in self.pins}

    def not_downloadable(self) -> DeadpanError:
        return DeadpanError(
            f"{self.name} is not in {self.folder}, and cannot be downloaded. {self.how_to_get}"
        )

    def _trains_on_dev_and_test(self) -> bool:
        return self.optional_train_file is not None and not (self.folder / self.optional_train_file).exists()
