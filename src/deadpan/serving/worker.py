"""What each Ray worker does: load the detector once, then mark one file after another."""

import logging
import pickle
import socket
from collections.abc import Sequence
from dataclasses import dataclass, replace
from logging.handlers import BufferingHandler
from pathlib import Path
from sys import maxsize

from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.model.detector import Detector
from deadpan.model.marking import Tally, mark_file
from deadpan.tables import is_workbook, writable_name
from deadpan.tables.columns import NoTexts

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 4


@dataclass(frozen=True, kw_only=True)
class Job:
    """The paths are absolute, since a worker has its own working directory."""

    model: Path | None
    input: Path
    output: Path
    options: ReadOptions
    tasks: Sequence[str]
    output_encoding: str
    threshold: float | None = None

    def options_for(self, name: Path) -> ReadOptions:
        """A folder may mix formats, and a sheet is asked only of its workbooks."""
        return self.options if is_workbook(name) else replace(self.options, sheet=None)


@dataclass(frozen=True)
class FileOutcome:
    """One file's result. An error travels as a value, or Ray would wrap it in a traceback."""

    outcome: Tally | DeadpanError
    messages: list[tuple[int, str]]


class Worker:
    def __init__(self, job: Job, device: str, threads: int) -> None:
        self._job, self._device, self._threads = job, device, threads
        self._detector: Detector | None = None
        self._messages = BufferingHandler(capacity=maxsize)
        package_log = logging.getLogger("deadpan")
        package_log.setLevel(logging.INFO)
        package_log.addHandler(self._messages)

    def __call__(self, row: dict[str, str]) -> dict[str, bytes]:
        outcome: Tally | DeadpanError
        try:
            outcome = self._mark(Path(row["name"]))
        except (DeadpanError, OSError) as error:
            outcome = DeadpanError(str(error))
        messages = [(record.levelno, record.getMessage()) for record in self._messages.buffer]
        self._messages.flush()
        return {"report": pickle.dumps(FileOutcome(outcome, messages))}

    def _mark(self, name: Path) -> Tally:
        job = self._job
        for folder in (job.model, job.input, job.output):
            if folder and not folder.is_dir():
                raise DeadpanError(
                    f"The node {socket.gethostname()} does not see {folder}. Put the model, the input and "
                    "the output on storage that every node has at the same path."
                )
        if _count_attempt(job.output / name) > MAX_ATTEMPTS:
            raise DeadpanError(
                f"{job.input / name}: {MAX_ATTEMPTS} workers died while marking it. "
                "If memory is short, use fewer --workers."
            )
        # Loaded here, since a failure in `__init__` could not be reported.
        self._detector = self._detector or Detector.load(
            job.model, device=self._device, threads=self._threads, threshold=job.threshold
        )
        try:
            return mark_file(
                self._detector,
                job.input / name,
                job.output / writable_name(name),
                job.options_for(name),
                tasks=job.tasks,
                output_encoding=job.output_encoding,
            )
        except NoTexts as error:
            if not may_be_metadata(name):
                raise
            log.warning("Left out: %s", error)
            return Tally()


def may_be_metadata(name: Path) -> bool:
    """Exports often describe themselves in a JSON file beside their tables."""
    return name.suffix.lower() == ".json"


def _count_attempt(output: Path) -> int:
    """Ray Data retries for ever, even a file that kills every worker. Each attempt leaves one byte."""
    with output.with_name(f".attempts.{output.name}").open("ab") as attempts:
        attempts.write(b".")
        return attempts.tell()
