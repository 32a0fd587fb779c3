"""A detector with no lasting folder."""

import os
import shutil
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import mkdtemp

from deadpan.model.contents import files_in
from deadpan.model.detector import Detector, model_of


class CarriedDetector(Detector):
    """Its folder is temporary and goes when it does, so its pickle carries the files."""

    def __reduce__(self) -> tuple[object, ...]:
        folder = model_of(self).folder
        return _unpacked, ({name: (folder / name).read_bytes() for name in files_in(folder)},)


def carried(write: Callable[[Path], object]) -> CarriedDetector:
    """`write` makes a model folder at the path that it is given."""
    parent = Path(mkdtemp(prefix="deadpan-"))
    try:
        write(parent / "model")
        detector = CarriedDetector(parent / "model", "auto", None, None)
    except BaseException:
        shutil.rmtree(parent)
        raise
    weakref.finalize(model_of(detector), _remove, parent, os.getpid())
    return detector


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a forked child, whose parent still needs it
        shutil.rmtree(folder, ignore_errors=True)


def _unpacked(files: Mapping[str, bytes]) -> CarriedDetector:
    """Stored pickles name this function, so it stays."""

    def write(folder: Path) -> None:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    return carried(write)
