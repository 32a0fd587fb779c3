"""The encoder that a student starts from: a pre-trained one, with fewer layers and tokens."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import nn
from transformers import AutoModel, PreTrainedTokenizerFast

from deadpan.atomic import whole_folder
from deadpan.errors import DeadpanError
from deadpan.training.config import DistillConfig
from deadpan.training.distillation.vocabulary import choose_tokens, with_tokens
from deadpan.training.encoders.anatomy import is_bert_like
from deadpan.training.encoders.hub import Pretrained, load_pretrained, quietly

log = logging.getLogger(__name__)

ENGLISH_STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def write_student(folder: Path, config: DistillConfig, texts: Sequence[str]) -> str | None:
    """Returns the revision of the encoder that it was cut from."""
    pretrained = load_pretrained(AutoModel, str(config.encoder), config.revision, config.max_length)
    model, tokenizer = pretrained.model, pretrained.hub_tokenizer
    if (config.layers or config.vocabulary) and not is_bert_like(model.config):
        raise DeadpanError(
            f"{config.encoder} is a {model.config.model_type} model, and only BERT, RoBERTa, XLM-R and "
            "DistilBERT can be pruned. Leave out --layers and --vocabulary."
        )
    if config.layers:
        _keep_layers(model, config.layers)
    if config.vocabulary:
        tokenizer = _keep_tokens(pretrained, texts, config.vocabulary)
    log.info("The student has %.1f million weights.", model.num_parameters() / 1e6)
    with whole_folder(folder) as draft, quietly():
        model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
    return pretrained.revision


def _keep_layers(model: Any, count: int) -> None:
    """The lowest, since the highest are the most particular to pre-training (Sajjad et al. 2020)."""
    stack = model.transformer if model.config.model_type == "distilbert" else model.encoder
    if count > len(stack.layer):
        raise DeadpanError(f"layers is {count}, and this encoder has {len(stack.layer)}. Lower it.")
    stack.layer, model.config.num_hidden_layers = stack.layer[:count], count


def _keep_tokens(pretrained: Pretrained, texts: Sequence[str], size: int) -> Any:
    model, definition = pretrained.model, pretrained.tokenizer.definition
    kept = choose_tokens(definition, texts, size)
    for name in ("pad_token_id", "bos_token_id", "eos_token_id"):
        old = getattr(model.config, name, None)
        setattr(model.config, name, kept.index(old) if old in kept else None)
    table: Any = model.get_input_embeddings()
    model.set_input_embeddings(nn.Embedding.from_pretrained(table.weight.detach()[kept]))
    model.config.vocab_size = len(kept)
    return PreTrainedTokenizerFast(
        tokenizer_object=with_tokens(definition, kept), **pretrained.hub_tokenizer.special_tokens_map
    )
