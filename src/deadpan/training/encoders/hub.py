"""Loading Hugging Face encoders, by name or folder."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoConfig, AutoTokenizer, PreTrainedModel
from transformers.utils import logging as hub_logging

from deadpan.errors import DeadpanError
from deadpan.text.inputs import Input
from deadpan.text.tokens import Tokenizer

DEFAULT_MAX_LENGTH = 128
# A config.json can name a kernel on the Hub, which transformers would fetch and run.
_NO_KERNELS: dict[str, Any] = {"attn_implementation": None, "experts_implementation": None}
_USABLE = "Give a BERT-like encoder: a name such as FacebookAI/roberta-base, or a folder that holds one."


@dataclass(frozen=True)
class Pretrained:
    model: PreTrainedModel
    hub_tokenizer: Any
    tokenizer: Tokenizer
    new_weights: set[str]  # those that the checkpoint lacks
    revision: str | None

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for name, weight in self.model.named_parameters():
            if name not in self.new_weights:
                digest.update(weight.detach().contiguous().numpy().data)
        return digest.hexdigest()


@contextmanager
def quietly() -> Iterator[None]:
    """transformers reports every head that it drops or adds, and here that is always meant."""
    verbosity = hub_logging.get_verbosity()
    hub_logging.set_verbosity_error()
    previous_hook = hub_logging.set_tqdm_hook(
        lambda factory, arguments, options: factory(*arguments, **options | {"disable": True})
    )
    try:
        yield
    finally:
        hub_logging.set_verbosity(verbosity)
        hub_logging.set_tqdm_hook(previous_hook)


def load_pretrained(kind: Any, name: str, revision: str | None, max_length: int | None) -> Pretrained:
    """`kind` is one of transformers' `AutoModel` classes."""
    try:
        with quietly():
            config = AutoConfig.from_pretrained(
                name, revision=revision, trust_remote_code=False, **_NO_KERNELS
            )
            hub_tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
            if config.is_encoder_decoder or getattr(config, "is_decoder", False):
                raise DeadpanError(f"{name} is a {config.model_type} model with a decoder. {_USABLE}")
            if getattr(config, "quantization_config", None):  # its loader may fetch kernels too
                raise DeadpanError(f"{name} is quantised, and cannot be trained. Give it in full precision.")
            model, report = kind.from_pretrained(
                name,
                config=config,
                revision=revision,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
            )
    except (OSError, ValueError, ImportError) as error:
        reason = str(error).strip().splitlines()[0]
        raise DeadpanError(f"The encoder {name} does not load: {reason} {_USABLE}") from error
    if not hub_tokenizer.is_fast:
        raise DeadpanError(
            f"{name} needs {type(hub_tokenizer).__name__}, which runs only in Python, and a detector is "
            f"saved with a tokenizer.json. {_USABLE}"
        )
    if len(hub_tokenizer) <= len(hub_tokenizer.all_special_ids):
        raise DeadpanError(f"{name} has no tokenizer that can be saved as tokenizer.json. {_USABLE}")

    limit = _longest_input(model, hub_tokenizer)
    if max_length and max_length > limit:
        raise DeadpanError(f"max_length is {max_length}, and {name} reads at most {limit} tokens. Lower it.")
    tokenizer = Tokenizer(_definition(hub_tokenizer), max_length or min(limit, DEFAULT_MAX_LENGTH))
    if tokenizer(Input("a")).ids[0] not in hub_tokenizer.all_special_ids:
        raise DeadpanError(f"{name} opens a text with no [CLS] token to read it from. {_USABLE}")
    return Pretrained(model, hub_tokenizer, tokenizer, set(report["missing_keys"]), _commit(name, revision))


def recompute_activations(model: PreTrainedModel) -> None:
    """Turn on transformers' own checkpointing, which ALBERT and MPNet, among others, lack."""
    try:
        model.activation_checkpointing_enable()
    except ValueError as error:
        raise DeadpanError(
            f"This {model.config.model_type} encoder has no checkpointing. Use accumulate to save memory."
        ) from error


def position_offset(model: PreTrainedModel) -> int:
    """RoBERTa and its kin number positions from just after the padding id."""
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding: int | None = getattr(table, "padding_idx", None)
    return 0 if padding is None else padding + 1


def _definition(hub_tokenizer: Any) -> str:
    """Its tokenizer.json, with the words of `never_split` kept whole: transformers ignores that setting.

    AraBERT lists its clitics there, such as `ال+`. They are words of a text, and so must not be special.
    """
    definition: str = hub_tokenizer.backend_tokenizer.to_str()
    listed = set(hub_tokenizer.init_kwargs.get("never_split") or ()) - {
        *hub_tokenizer.special_tokens_map.values()
    }
    if not listed:
        return definition
    parts = json.loads(definition)
    whole = {"single_word": True, "lstrip": False, "rstrip": False, "normalized": False, "special": False}
    parts["added_tokens"] = [token for token in parts["added_tokens"] if token["content"] not in listed] + [
        {"id": index, "content": word, **whole}
        for word in sorted(listed)
        if (index := hub_tokenizer.backend_tokenizer.token_to_id(word)) is not None
    ]
    return json.dumps(parts, ensure_ascii=False)


def _longest_input(model: PreTrainedModel, hub_tokenizer: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None)
    return int(positions - position_offset(model) if positions else hub_tokenizer.model_max_length)


def _commit(name: str, revision: str | None) -> str | None:
    cached = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(cached).parent.name if isinstance(cached, str) else None
