"""A student: a pre-trained encoder with fewer layers and tokens, under one head for all that it is shown."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import nn
from transformers import PreTrainedTokenizerFast

from deadpan.data.settings import Names
from deadpan.data.tasks import TrainingData
from deadpan.errors import DeadpanError
from deadpan.text.tokens import Tokenizer
from deadpan.training.batch import Batch
from deadpan.training.distillation.states import likeness_loss
from deadpan.training.distillation.vocabulary import choose_tokens, with_tokens
from deadpan.training.encoders.anatomy import is_bert_like
from deadpan.training.encoders.hub import Pretrained
from deadpan.training.loop import Losses
from deadpan.training.methods.base import Method, task_terms
from deadpan.training.network import Network
from deadpan.training.settings import EncoderSettings

log = logging.getLogger(__name__)


class Student(Method):
    name: str = Field(default="distillation", exclude=True)
    teachers: Names = ()
    label_weight: Annotated[float, Field(ge=0, le=1)] = 0.2
    state_weight: NonNegativeFloat = 0.0
    layers: PositiveInt | None = None
    vocabulary: PositiveInt | None = None

    defaults = {"head": "linear", "tie_heads": True, "balance": False, "epoch_over": "source"}
    encoders = (
        "sentence-transformers/all-MiniLM-L6-v2",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    )

    def losses(self, network: Network, batch: Batch, progress: float) -> Iterator[Losses]:
        z = network.encode(batch.texts)
        terms = task_terms(network, batch, z)
        if self.state_weight:
            states = torch.cat([part.states for part in batch.parts if part.states is not None])
            terms["(states)"] = self.state_weight * likeness_loss(z, states) * len(z) / batch.whole
        yield Losses(terms)

    def pretrained(self, settings: EncoderSettings, data: TrainingData) -> Pretrained:
        pretrained = super().pretrained(settings, data)
        model = pretrained.model
        if (self.layers or self.vocabulary) and not is_bert_like(model.config):
            raise DeadpanError(
                f"{settings.encoder} is a {model.config.model_type} model, and only BERT, RoBERTa, XLM-R and "
                "DistilBERT can be pruned. Leave out --layers and --vocabulary."
            )
        if self.layers:
            _keep_layers(model, self.layers)
        if self.vocabulary:
            texts = [text for task in data.tasks for text in task.train.turns]
            pretrained = _keep_tokens(pretrained, texts, self.vocabulary)
        log.info("The student has %.1f million weights.", model.num_parameters() / 1e6)
        return pretrained


def _keep_layers(model: Any, count: int) -> None:
    """The lowest, since the highest are the most particular to pre-training (Sajjad et al. 2020)."""
    stack = model.transformer if model.config.model_type == "distilbert" else model.encoder
    if count > len(stack.layer):
        raise DeadpanError(f"layers is {count}, and this encoder has {len(stack.layer)}. Lower it.")
    stack.layer, model.config.num_hidden_layers = stack.layer[:count], count


def _keep_tokens(pretrained: Pretrained, texts: Sequence[str], size: int) -> Pretrained:
    model, definition = pretrained.model, pretrained.tokenizer.definition
    kept = choose_tokens(definition, texts, size)
    for name in ("pad_token_id", "bos_token_id", "eos_token_id"):
        old = getattr(model.config, name, None)
        setattr(model.config, name, kept.index(old) if old in kept else None)
    table: Any = model.get_input_embeddings()
    model.set_input_embeddings(
        nn.Embedding.from_pretrained(table.weight.detach()[kept], False, model.config.pad_token_id)
    )
    model.config.vocab_size = len(kept)
    pruned = with_tokens(definition, kept)
    return replace(
        pretrained,
        tokenizer=Tokenizer(pruned.to_str(), pretrained.tokenizer.max_length),
        hub_tokenizer=PreTrainedTokenizerFast(
            tokenizer_object=pruned, **pretrained.hub_tokenizer.special_tokens_map
        ),
    )
