"""`OUT.partial`, where a run keeps its checkpoints and logs until `OUT` can appear whole."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from deadpan.atomic import whole_file, whole_folder
from deadpan.errors import DeadpanError, refuse_newer
from deadpan.model.contents import CONTENTS_FILE, files_in, record_contents
from deadpan.training.config import Given
from deadpan.training.hardware import Hardware, claim_hardware
from deadpan.training.monitor import LOGS
from deadpan.training.settings import HardwareSettings

TEACHER_SCORES = "teachers.sqlite"
_RUN_FILE, _RUN_VERSION = "run.json", 2
# A run may resume with other values of these. They say how it computes, or where its hashed data lies.
_FREE_SETTINGS = {"device", "precision", "accumulate", "checkpointing", "cache", "quantise", "patience"}
_FREE_SETTINGS |= {"compact", "passages_over", "base_rate", "false_alarms"}
_FREE_SETTINGS |= {"data", "source", "aux", "dev", "test", "exclude", "unlabelled", "teachers"}


class Workspace:
    def __init__(self, out: Path, *, resume: bool, overwrite: bool) -> None:
        self.out, self._resume, self._overwrite = out, resume, overwrite
        self.path = Path(f"{out.resolve()}.partial")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system lets go of the lock however the run ends, so a killed run blocks no later one."""
        path = self.path.with_name(f".{self.path.name}.lock")
        try:
            lock = FileLock(path).acquire(blocking=False)
        except Timeout:
            raise DeadpanError(f"Another run is writing {self.out}. Wait for it, or change --out.") from None
        with lock:
            try:
                yield
            finally:
                with suppress(OSError):  # Windows cannot delete an open file, and there the lock does it
                    path.unlink()

    def check(self) -> None:
        """Refuse a run that would destroy something unasked. Writes nothing."""
        self._check_out()
        if self.path.exists() and not (self.path / _RUN_FILE).exists() and any(self.path.iterdir()):
            raise DeadpanError(f"{self.path} is in the way, and is not Deadpan's. Move it, or change --out.")
        if self._has_checkpoint() and not (self._resume or self._overwrite):
            raise DeadpanError(
                f"{self.path} holds an unfinished run. Go on with --resume, or start again with --overwrite."
            )

    def stopped_run(self) -> dict[str, Any]:
        """The settings of the run that this one resumes, if any."""
        if not (self._resume and self._has_checkpoint()):
            return {}
        run: dict[str, Any] = json.loads((self.path / _RUN_FILE).read_bytes())
        version = run.pop("format_version", 1)
        refuse_newer(self.path, "run", version, _RUN_VERSION)
        return _from_version_1(run) if version == 1 else run

    def begin(self, run: Mapping[str, Any]) -> None:
        """`run` is whatever decides the result. A resumed run must agree with the stopped one on it."""
        run = {name: value for name, value in run.items() if name not in _FREE_SETTINGS}
        if stopped := self.stopped_run():
            for name in sorted(run.keys() & stopped.keys() - {"normaliser"}):  # the data's hashes hold that
                if run[name] != stopped[name]:
                    raise DeadpanError(
                        f"{self.path} was started with {name} = {stopped[name]!r}, and now it is "
                        f"{run[name]!r}. Resume with the same data and settings, or start again with "
                        "--overwrite."
                    )
            return
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.mkdir(parents=True)
        with whole_file(self.path / _RUN_FILE) as draft:
            draft.write_text(json.dumps({"format_version": _RUN_VERSION, **run}, indent=2), encoding="utf-8")

    @contextmanager
    def finish(self) -> Iterator[Path]:
        """Yield the folder to fill. It becomes `out`, and only then does the workspace go."""
        with whole_folder(self.out) as draft:
            yield draft
            if (self.path / LOGS).exists():
                shutil.copytree(self.path / LOGS, draft / LOGS)
            record_contents(draft)
            self._check_out()  # hours may have passed
        shutil.rmtree(self.path)

    def _has_checkpoint(self) -> bool:
        return any(self.path.rglob("[!.]*.safetensors")) or (self.path / TEACHER_SCORES).exists()

    def _check_out(self) -> None:
        if self.out.resolve() == Path.cwd() or os.path.ismount(self.out):
            raise DeadpanError(
                f"{self.out.resolve()} is the working directory or a mount point, which cannot be replaced "
                f"in one step. Give --out a folder inside it, such as {self.out / 'model'}."
            )
        if self.out.is_file():
            raise DeadpanError(f"{self.out} is a file. Give --out a new or empty folder.")
        contents = self.out / CONTENTS_FILE
        ours = (
            [CONTENTS_FILE, *contents.read_text(encoding="utf-8").splitlines()] if contents.exists() else []
        )
        if others := [name for name in files_in(self.out) if name not in ours]:
            raise DeadpanError(
                f"{self.out} holds files that Deadpan did not write, such as {others[0]}. "
                "Give --out a new or empty folder."
            )
        if ours and not self._overwrite:
            raise DeadpanError(
                f"{self.out} already holds a model. Replace it with --overwrite, or change --out."
            )


def _from_version_1(run: dict[str, Any]) -> dict[str, Any]:
    """Spell out what its release did without a setting. A distillation then left three unresolved."""
    unresolved = ("learning_rate", "head_learning_rate", "max_length")
    return {name: value for name, value in run.items() if value or name not in unresolved} | {
        "normaliser": run["normaliser"] | {"rules": 1},
        "aux_dev_rows": 0,
        "dev_from_corpus": "teacher hashes" not in run,
    }


@contextmanager
def open_run(
    given: Given, out: Path, *, resume: bool, overwrite: bool
) -> Iterator[tuple[Given, Hardware, Workspace]]:
    """Yields the given settings together with those of the run that they resume."""
    if (cache := given.get("cache")) and Path(cache).resolve().is_relative_to(out.resolve()):
        raise DeadpanError(f"The cache {cache} is inside --out. Give it a folder of its own.")
    workspace = Workspace(out, resume=resume, overwrite=overwrite)
    with claim_hardware(given.group(HardwareSettings)) as hardware, ExitStack() as stack:
        hardware.from_leader(lambda: stack.enter_context(workspace.locked()))
        hardware.from_leader(workspace.check)
        yield replace(given, stopped=hardware.from_leader(workspace.stopped_run)), hardware, workspace
