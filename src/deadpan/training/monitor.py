"""What a run shows of itself: a progress bar, a line at each check, and TensorBoard logs."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from time import monotonic
from typing import Self

from torch.utils.tensorboard import SummaryWriter

from deadpan.progress import progress_bar

log = logging.getLogger(__name__)

LOGS = "logs"


class Monitor:
    """Without a workspace, as in all but the leading process, it shows nothing."""

    def __init__(self, name: str, done: int, steps: int, workspace: Path | None) -> None:
        self._name, self._first, self._steps, self._started = name, done, steps, monotonic()
        self._bar = progress_bar(shown=workspace is not None)
        self._task = self._bar.add_task(name, total=steps, completed=done)
        # Steps logged after the checkpoint of a stopped run are about to be logged again.
        self._board = workspace and SummaryWriter(str(workspace / LOGS / name), purge_step=done + 1)
        self._losses: dict[str, list[float]] = defaultdict(list)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()
        if self._board:
            self._board.close()

    def step(self, done: int, values: Mapping[str, float]) -> None:
        self._bar.advance(self._task)
        if self._board:
            for name, value in values.items():
                self._board.add_scalar(name, value, done)
                if name.startswith("loss/"):
                    self._losses[name.removeprefix("loss/")].append(value)

    def check(self, done: int, metrics: Mapping[str, float]) -> None:
        if not self._board:
            return
        for name, value in metrics.items():
            self._board.add_scalar(f"dev/{name}", value, done)
        left = (monotonic() - self._started) / (done - self._first) * (self._steps - done)
        parts = [
            f"{self._name} {done}/{self._steps}",
            "loss " + ", ".join(f"{name} {fmean(values):.3f}" for name, values in self._losses.items()),
            "dev " + ", ".join(f"{name} {value:.3f}" for name, value in metrics.items()) if metrics else "",
            f"{timedelta(seconds=round(left))} left",
        ]
        log.info("%s", " | ".join(filter(None, parts)))
        self._losses.clear()
