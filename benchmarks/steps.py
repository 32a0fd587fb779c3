"""Deadpan's own training steps, one at a time. As a script it takes two, for a reading of peak memory."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from deadpan.data.tasks import TrainingData
from deadpan.training.fitting import training_job
from deadpan.training.loop import Trainer
from deadpan.training.resolve import training_request, training_settings
from deadpan.training.run import Training, read_data
from deadpan.training.workspace import open_run

BERT = "google-bert/bert-base-uncased"
TARGET, SOURCE = "loant-semeval18", "loant-ghosh"


class Run(NamedTuple):
    trainer: Trainer
    training: Training
    mean_tokens: float

    @property
    def data(self) -> TrainingData:
        return self.training.data


@contextmanager
def deadpan_run(**settings: Any) -> Iterator[Run]:
    usual = {"data": TARGET, "encoder": BERT, "max_length": 100, "device": "cpu"}
    given = training_settings(usual | settings)
    with (
        TemporaryDirectory() as folder,
        open_run(given, Path(folder, "model"), resume=False, overwrite=False) as run,
    ):
        request, (_, hardware, workspace) = training_request(given), run
        training = Training(request, read_data(request), hardware, workspace)
        tasks, network, resolved = training.data.tasks, training.network, training.settings
        lengths = [
            len(network.encoder.tokenizer(each).ids) for task in tasks for each in task.train.inputs[:1000]
        ]
        plan = training.plan(tasks)
        with training_job(network, tasks, plan, resolved.method, resolved.heads, resolved.selection) as job:
            yield Run(Trainer(job, resolved.loop, hardware), training, fmean(lengths))


if __name__ == "__main__":
    with deadpan_run(**json.loads(sys.argv[1])) as run:
        for step in range(2):  # the optimiser's state exists from the second
            run.trainer.step(step)
