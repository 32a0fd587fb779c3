"""What a DATA argument names: `FILE[@column]`, `-[@column]` or `corpus[:split][@task]`; or a frame."""

import difflib
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from deadpan.data.corpora.catalogue import CORPORA
from deadpan.data.corpora.corpus import Corpus
from deadpan.data.lending import lent_frame
from deadpan.errors import DeadpanError
from deadpan.tables import Layout, Table, open_table
from deadpan.tables.frames import Frame

_CORPUS_SPEC = re.compile(r"(?P<name>[^:@]+)(:(?P<split>[^:@]+))?(@(?P<task>[^:@]+))?")
_TASK_THEN_SPLIT = re.compile(r"(@[^:@]+)(:[^:@]+)$")


@dataclass(frozen=True)
class FileSpec:
    path: Path
    column: str | None = None

    def open(self, layout: Layout) -> AbstractContextManager[Table]:
        return open_table(self.path, layout)


@dataclass(frozen=True)
class FrameSpec:
    frame: Frame
    name: str
    column: None = None

    def open(self, layout: Layout) -> AbstractContextManager[Table]:
        if layout.required and (layout.encoding or layout.sheet or layout.no_header):
            raise DeadpanError(f"{self.name} is a frame. Leave out encoding, sheet and no_header.")
        return nullcontext(self.frame.table(self.name))


@dataclass(frozen=True)
class CorpusSpec:
    corpus: Corpus
    split: str | None = None
    column: str | None = None


def parse_spec(spec: str) -> FileSpec | FrameSpec | CorpusSpec:
    """An existing file wins over a corpus, even with `@` or `:` in its name."""
    if frame := lent_frame(spec):
        return FrameSpec(frame, spec)
    if _is_file(spec):
        return FileSpec(Path(spec))
    path, _, column = spec.rpartition("@")
    if _is_file(path):
        return FileSpec(Path(path), column or None)
    parts = _CORPUS_SPEC.fullmatch(_TASK_THEN_SPLIT.sub(r"\2\1", spec).lower())
    if parts and parts["name"] in CORPORA:
        return CorpusSpec(CORPORA[parts["name"]], parts["split"], parts["task"])
    if Path(spec).is_dir():
        raise DeadpanError(f"{spec} is a folder. Name a file in it, or a corpus from `deadpan data list`.")
    near = _near_matches(Path(path or spec))
    advice = f"Did you mean {' or '.join(near)}?" if near else "`deadpan data list` shows the corpora."
    raise DeadpanError(f"There is no file or corpus named {spec!r}. {advice}")


def _is_file(name: str) -> bool:
    # Not `is_file`, which is false for a pipe.
    return name == "-" or (Path(name).exists() and not Path(name).is_dir())


def _near_matches(path: Path) -> list[str]:
    neighbours = [file.name for file in path.parent.glob("*")]
    files = [str(path.parent / name) for name in difflib.get_close_matches(path.name, neighbours, n=2)]
    return files + difflib.get_close_matches(str(path).partition(":")[0].lower(), CORPORA, n=2)
