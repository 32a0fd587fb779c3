"""Further masked-LM training of an encoder on unlabelled text (Zhang and Abdul-Mageed 2019)."""

import json
import logging
import math
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from pydantic import NonNegativeInt, PositiveInt
from transformers import AutoModelForMaskedLM

from deadpan.data.datasets import stream_texts
from deadpan.data.settings import PositiveShare, Reading
from deadpan.errors import DeadpanError
from deadpan.text.inputs import Input
from deadpan.text.language import arabic_share
from deadpan.text.normaliser import Normaliser, duplicate_key
from deadpan.training.config import Given, checked, flat, merged
from deadpan.training.encoders.hub import load_pretrained, quietly, recompute_activations
from deadpan.training.hardware import Hardware
from deadpan.training.loop import Job, Losses, Trainer
from deadpan.training.masked_lm import Masked, MaskedLm
from deadpan.training.methods.base import Method
from deadpan.training.resolve import Settings, loop_settings
from deadpan.training.schedules import rate_scale
from deadpan.training.settings import HardwareSettings, LoopSettings, PretrainedSettings, Schedule
from deadpan.training.token_file import TokenFile
from deadpan.training.workspace import Workspace, open_run

log = logging.getLogger(__name__)

REPORT_FILE = "pretraining.json"
_FEWEST_TEXTS = 20
_MOST_HELD_OUT = 512


class Masking(Reading):
    min_words: PositiveInt = 21  # the paper keeps tweets of more than 20 words
    mask_share: PositiveShare = 0.15
    head_steps: NonNegativeInt = 200


GROUPS = (Masking, PretrainedSettings, Schedule, LoopSettings, HardwareSettings)


def pretrain(
    settings: dict[str, Any], out: Path, *, resume: bool, overwrite: bool
) -> dict[str, float] | None:
    """Returns the held-out losses, in the leading process."""
    given = checked(settings, GROUPS)
    with open_run(given, out, resume=resume, overwrite=overwrite) as (given, hardware, workspace):
        losses = pretrain_on(given, hardware, workspace)
        return losses if hardware.leads else None


def pretraining_stage(
    run: Settings, normaliser: Normaliser, hardware: Hardware
) -> tuple[Given, Hardware] | None:
    """From the `pretrain` table of a training run, if it has one."""
    if (table := run.stages.pretrain) is None:
        return None
    if fixed := sorted(table.keys() & {"device", "precision"}):
        raise DeadpanError(f"pretrain.{fixed[0]} cannot differ from the run's. Set {fixed[0]} instead.")
    inherited = {name: run.flat()[name] for name in ("encoder", "revision", "seed")}
    given = checked(merged(inherited, {"normaliser": normaliser.model_dump()}) | table, GROUPS, "pretrain.")
    hardware = replace(hardware, accumulate=given.group(HardwareSettings).accumulate)
    hardware.check_pieces(given.group(Schedule).batch_size)
    return given, hardware


def pretrain_on(
    given: Given, hardware: Hardware, workspace: Workspace, held_out_keys: Set[str] = frozenset()
) -> dict[str, float]:
    """`held_out_keys` are the duplicate keys of texts that a later stage is judged on."""
    masking, schedule = given.group(Masking), given.group(Schedule)
    if not masking.data:
        raise DeadpanError("There is no text to pre-train on. Give a file or a corpus name.")
    hardware.check_pieces(schedule.batch_size)
    texts = (text for text in _long_texts(masking) if duplicate_key(text) not in held_out_keys)
    first = list(islice(texts, 1000))
    start = given.group(PretrainedSettings, encoder=Method.usual_encoder(arabic_share(first)))
    torch.manual_seed(schedule.seed)
    pretrained = load_pretrained(AutoModelForMaskedLM, str(start.encoder), start.revision, start.max_length)
    loop = loop_settings(given, Method.usual_rate(pretrained.model.config.hidden_size), head_rate=1e-3)
    model = MaskedLm(pretrained, masking.mask_share, hardware)
    if start.checkpointing:
        recompute_activations(pretrained.model)

    workspace.path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".tokens-", dir=workspace.path.parent) as folder:
        corpus = TokenFile(
            Path(folder), (pretrained.tokenizer(Input(text)).ids for text in chain(first, texts))
        )
        if len(corpus) < _FEWEST_TEXTS:
            raise DeadpanError(
                f"{', '.join(masking.data)} has {len(corpus)} distinct texts of {masking.min_words} words or "
                f"more, and pre-training needs {_FEWEST_TEXTS}. Lower --min-words, or give more text."
            )
        settings = flat(masking, start, schedule, loop) | {"max_length": pretrained.tokenizer.max_length}
        hardware.from_leader(lambda: workspace.begin(settings | {"data hashes": corpus.fingerprint}))
        losses = _train(model, corpus, masking.head_steps, schedule, loop, hardware, workspace.path)

    def save() -> None:
        with workspace.finish() as draft, quietly():
            for weight in pretrained.model.parameters():
                weight.data = weight.data.contiguous()  # as safetensors needs, and not every checkpoint is
            pretrained.model.save_pretrained(draft)
            pretrained.hub_tokenizer.save_pretrained(draft)
            report = {"format_version": 1, "held_out_loss": losses, "texts": len(corpus), "config": settings}
            (draft / REPORT_FILE).write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")

    hardware.from_leader(save)
    return losses


def _long_texts(masking: Masking) -> Iterator[str]:
    normalise = Normaliser.model_validate(masking.normaliser)
    for spec in masking.data:
        for text in stream_texts(spec, masking.options):
            # Counted before cleaning, which spells each emoji as several words.
            if len(text.split()) >= masking.min_words and (normalised := normalise(text)):
                yield normalised


def _train(
    model: MaskedLm,
    corpus: TokenFile,
    head_steps: int,
    schedule: Schedule,
    loop: LoopSettings,
    hardware: Hardware,
    workspace: Path,
) -> dict[str, float]:
    random = np.random.default_rng(schedule.seed)
    held_out_rows, rows = np.split(random.permutation(len(corpus)), [min(len(corpus) // 10, _MOST_HELD_OUT)])
    held_out = [model.mask(corpus[row], random) for row in held_out_rows]
    steps = schedule.max_steps or math.ceil((schedule.epochs or 1) * len(rows) / schedule.batch_size)
    log.info("Pre-training for %d steps on %d texts; %d are held out.", steps, len(rows), len(held_out))

    @lru_cache(2)
    def order(epoch: int) -> np.ndarray:
        return np.random.default_rng([schedule.seed, 1, epoch]).permutation(rows)

    def batch(step: int) -> Sequence[Masked]:
        draws = [
            divmod(step * schedule.batch_size + index, len(rows)) for index in range(schedule.batch_size)
        ]
        draw = np.random.default_rng([schedule.seed, 2, step])
        return [model.mask(corpus[order(epoch)[place]], draw) for epoch, place in draws]

    def losses(step: int, piece: int, pieces: int) -> Iterator[Losses]:
        texts = batch(step)
        yield Losses({"masked_lm": model(texts[piece::pieces]) / sum(len(text.places) for text in texts)})

    def measured(when: str) -> float:
        loss = hardware.from_leader(lambda: model.mean_loss(held_out))
        log.info("Held-out loss %s: %.3f", when, loss)
        return loss

    results = {"before": measured("before")}
    job = Job(
        name="pretrain",
        model=model,
        steps=steps,
        new_weights=set(),
        rate_scale=lambda step: rate_scale(step, steps, schedule),
        losses=losses,
    )
    if model.new_head and head_steps:
        log.info(
            "The encoder has no masked-LM head, so a new one trains alone for %d steps first.", head_steps
        )
        head_job = replace(job, name="head", steps=head_steps, new_weights=model.new_head)
        head_job = replace(head_job, rate_scale=lambda step: rate_scale(step, head_steps, schedule))
        with model.head_only():
            Trainer(head_job, loop, hardware).fit(workspace)
        results["new_head"] = measured("with the new head")
    Trainer(job, loop, hardware).fit(workspace)
    return results | {"after": measured("after")}
