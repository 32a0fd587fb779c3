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

import numpy as np
import torch
from transformers import AutoModelForMaskedLM

from deadpan.data.datasets import stream_texts
from deadpan.errors import DeadpanError
from deadpan.text.inputs import Input
from deadpan.text.language import arabic_share
from deadpan.text.normaliser import Normaliser, duplicate_key
from deadpan.training.config import PretrainConfig
from deadpan.training.defaults import encoder_for, filled, with_encoder
from deadpan.training.encoders.hub import load_pretrained, quietly
from deadpan.training.hardware import Hardware, claim_hardware
from deadpan.training.loop import Job, Losses, Trainer
from deadpan.training.masked_lm import Masked, MaskedLm
from deadpan.training.schedules import rate_scale
from deadpan.training.token_file import TokenFile
from deadpan.training.workspace import Workspace

log = logging.getLogger(__name__)

REPORT_FILE = "pretraining.json"
_FEWEST_TEXTS = 20
_MOST_HELD_OUT = 512


def pretrain(config: PretrainConfig, out: Path, *, resume: bool, overwrite: bool) -> dict[str, float] | None:
    """Returns the held-out losses, in the leading process."""
    with claim_hardware(config) as hardware:
        losses = pretrain_on(hardware, config, Workspace(out, resume=resume, overwrite=overwrite))
        return losses if hardware.leads else None


def pretrain_on(
    hardware: Hardware, config: PretrainConfig, workspace: Workspace, held_out_keys: Set[str] = frozenset()
) -> dict[str, float]:
    """`held_out_keys` are the duplicate keys of texts that a later stage is judged on."""
    if not config.data:
        raise DeadpanError("There is no text to pre-train on. Give a file or a corpus name.")
    hardware.from_leader(workspace.check)
    texts = (text for text in _long_texts(config) if duplicate_key(text) not in held_out_keys)
    first = list(islice(texts, 1000))
    config = filled(config, encoder=encoder_for(arabic_share(first)), head_learning_rate=1e-3)
    torch.manual_seed(config.seed)
    pretrained = load_pretrained(
        AutoModelForMaskedLM, str(config.encoder), config.revision, config.max_length
    )
    config = with_encoder(config, pretrained.model.config.hidden_size, pretrained.tokenizer.max_length)
    model = MaskedLm(pretrained, config.mask_share, hardware)
    if config.checkpointing:
        pretrained.model.activation_checkpointing_enable()

    workspace.path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".tokens-", dir=workspace.path.parent) as folder:
        corpus = TokenFile(
            Path(folder), (pretrained.tokenizer(Input(text)).ids for text in chain(first, texts))
        )
        if len(corpus) < _FEWEST_TEXTS:
            raise DeadpanError(
                f"{', '.join(config.data)} has {len(corpus)} distinct texts of {config.min_words} words or "
                f"more, and pre-training needs {_FEWEST_TEXTS}. Lower --min-words, or give more text."
            )
        settings = config.model_dump(mode="json")
        hardware.from_leader(lambda: workspace.begin(settings | {"data hashes": corpus.fingerprint}))
        losses = _train(model, corpus, config, hardware, workspace.path)

    def save() -> None:
        with workspace.finish() as draft, quietly():
            pretrained.model.save_pretrained(draft)
            pretrained.hub_tokenizer.save_pretrained(draft)
            report = {"format_version": 1, "held_out_loss": losses, "texts": len(corpus), "config": settings}
            (draft / REPORT_FILE).write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")

    hardware.from_leader(save)
    return losses


def _long_texts(config: PretrainConfig) -> Iterator[str]:
    normalise = Normaliser.model_validate(config.normaliser)
    for spec in config.data:
        for text in stream_texts(spec, text_column=config.text_column, encoding=config.encoding):
            # Counted before cleaning, which spells each emoji as several words.
            if len(text.split()) >= config.min_words and (normalised := normalise(text)):
                yield normalised


def _train(
    model: MaskedLm, corpus: TokenFile, config: PretrainConfig, hardware: Hardware, workspace: Path
) -> dict[str, float]:
    random = np.random.default_rng(config.seed)
    held_out_rows, rows = np.split(random.permutation(len(corpus)), [min(len(corpus) // 10, _MOST_HELD_OUT)])
    held_out = [model.mask(corpus[row], random) for row in held_out_rows]
    steps = config.max_steps or math.ceil((config.epochs or 1) * len(rows) / config.batch_size)
    log.info(
        "Pre-training %s for %d steps on %d texts; %d are held out.",
        config.encoder,
        steps,
        len(rows),
        len(held_out),
    )

    @lru_cache(2)
    def order(epoch: int) -> np.ndarray:
        return np.random.default_rng([config.seed, 1, epoch]).permutation(rows)

    def batch(step: int) -> Sequence[Masked]:
        draws = [divmod(step * config.batch_size + index, len(rows)) for index in range(config.batch_size)]
        masking = np.random.default_rng([config.seed, 2, step])
        return [model.mask(corpus[order(epoch)[place]], masking) for epoch, place in draws]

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
        rate_scale=lambda step: rate_scale(step, steps, config),
        losses=losses,
    )
    if model.new_head and config.head_steps:
        log.info(
            "%s has no masked-LM head, so a new one trains alone for %d steps first.",
            *(config.encoder, config.head_steps),
        )
        head_job = replace(job, name="head", steps=config.head_steps, new_weights=model.new_head)
        head_job = replace(head_job, rate_scale=lambda step: rate_scale(step, config.head_steps, config))
        with model.head_only():
            Trainer(head_job, config, hardware).fit(workspace)
        results["new_head"] = measured("with the new head")
    Trainer(job, config, hardware).fit(workspace)
    return results | {"after": measured("after")}
