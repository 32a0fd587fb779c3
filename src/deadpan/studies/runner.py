"""Running a study's cells, each in a process of its own so that its peak memory is its own."""

import logging
import multiprocessing
import os
import shutil
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread

from filelock import FileLock, Timeout

from deadpan.errors import DeadpanError, needs_extra
from deadpan.studies.cells import Cell
from deadpan.studies.folder import StudyFolder, dev_score
from deadpan.studies.study import Study

log = logging.getLogger(__name__)

_WORKER = "deadpan.studies.worker"


def run_study(study: Study, folder: StudyFolder) -> None:
    """Any number of processes and machines can run one study in one folder."""
    folder.cells.mkdir(parents=True, exist_ok=True)
    while cells := list(folder.ready(study)):
        if not any(_attempt(cell, folder, wait=False) for cell in cells):
            log.info("Waiting for %s, which another process is running.", cells[0].name)
            _attempt(cells[0], folder, wait=True)
    # The locks stay, since another process may be waiting on one.
    shutil.rmtree(folder.work / "cache", ignore_errors=True)


def _attempt(cell: Cell, folder: StudyFolder, *, wait: bool) -> bool:
    """Whether the cell is now done."""
    # A fork server imports torch once for all the cells.
    context = (
        multiprocessing.get_context("spawn")
        if sys.platform == "win32"
        else multiprocessing.get_context("forkserver")
    )
    context.set_forkserver_preload([_WORKER])
    errors, sender = context.Pipe(duplex=False)
    process = context.Process(target=_in_process, args=(cell, folder, wait, dict(os.environ), sender))
    process.start()
    sender.close()
    try:
        if message := errors.recv():
            raise DeadpanError(message)
    except EOFError:
        raise DeadpanError(
            f"The process of {cell.name} died. If memory is short, add --set accumulate=4. "
            "The same command goes on from here."
        ) from None
    finally:
        process.join()
    if result := folder.result(cell):
        outcome = result.failure or f"dev {dev_score(result):.3f}"
        log.info("%s: %s, in %.0f s.", cell.name, outcome, result.seconds)
    return result is not None


def _in_process(
    cell: Cell, folder: StudyFolder, wait: bool, environment: dict[str, str], errors: Connection
) -> None:
    """The lock is this process's, so it ends with the work, however that ends."""
    os.environ.update(environment)  # the fork server has the one that it started with
    Thread(target=_end_with_parent, daemon=True).start()
    message = ""
    try:
        with needs_extra("train"):
            from deadpan.studies.worker import run_cell
        with suppress(Timeout), FileLock(folder.work / f"{cell.name}.lock", timeout=-1 if wait else 0):
            if not folder.result(cell):
                run_cell(cell, folder)
    except (DeadpanError, OSError) as error:
        message = str(error)
    except KeyboardInterrupt:
        return
    with suppress(BrokenPipeError):
        errors.send(message)


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its cell, which might keep the cores for hours."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
