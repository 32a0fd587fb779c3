"""Deadpan's own training steps, one at a time. As a script it takes two, for a reading of peak memory."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from deadpan.data.tasks import TrainingData
from deadpan.text.inputs import Input
from deadpan.training.config import TrainConfig
from deadpan.training.defaults import with_data, with_encoder, with_method, with_tuning
from deadpan.training.encoders.build import build_encoder
from deadpan.training.fitting import build_network, training_job
from deadpan.training.hardware import claim_hardware
from deadpan.training.loop import Trainer
from deadpan.training.plan import make_plan
from deadpan.training.run import read_data

BERT = "google-bert/bert-base-uncased"
TARGET, SOURCE = "loant-semeval18", "loant-ghosh"


class Run(NamedTuple):
    trainer: Trainer
    data: TrainingData
    mean_tokens: float


@contextmanager
def deadpan_run(**settings: Any) -> Iterator[Run]:
    usual = {"data": TARGET, "encoder": BERT, "max_length": 100, "device": "cpu"}
    config = with_method(TrainConfig.model_validate(usual | settings))
    with claim_hardware(config) as hardware:
        data = read_data(config)
        config = with_data(with_tuning(config, {}), data)
        encoder = build_encoder(config, data.tasks[0], Path())
        config = with_encoder(config, encoder.size, encoder.tokenizer.max_length)
        network, plan = build_network(encoder, data.tasks, config, hardware), make_plan(data.tasks, config)
        texts = [text for task in data.tasks for text in task.train.texts[:1000]]
        mean_tokens = sum(len(encoder.tokenizer(Input(text)).ids) for text in texts) / len(texts)
        with training_job(network, data.tasks, plan, config) as job:
            yield Run(Trainer(job, config, hardware), data, mean_tokens)


if __name__ == "__main__":
    with deadpan_run(**json.loads(sys.argv[1])) as run:
        for step in range(2):  # the optimiser's state exists from the second
            run.trainer.step(step)
