"""BERT, RoBERTa, XLM-R, DistilBERT and ModernBERT name their parts differently. This gives them one form."""

from typing import Any, NamedTuple

import numpy as np
from torch import nn

from deadpan.arrays import Floats
from deadpan.training.encoders.hub import position_offset


class Embeddings(NamedTuple):
    words: nn.Embedding
    norm: nn.LayerNorm
    dropout: float
    positions: nn.Embedding | None = None
    first_position: int = 0
    segments: nn.Embedding | None = None


class Half(NamedTuple):
    """The attention of a layer, or its feed-forward."""

    inputs: tuple[nn.Linear, ...]
    output: nn.Linear
    inner_dropout: float = 0.0
    output_dropout: float = 0.0
    norm_before: nn.LayerNorm | None = None
    norm_after: nn.LayerNorm | None = None


class Rotary(NamedTuple):
    """Positions as rotations of each head's queries and keys (Su et al. 2021)."""

    base: float
    head_size: int

    def frequencies(self) -> Floats:
        """(head_size / 2,): radians a token, for the plane of channels `i` and `i + head_size / 2`."""
        return (self.base ** -(np.arange(0, self.head_size, 2) / self.head_size)).astype(np.float32)


class Layer(NamedTuple):
    heads: int
    attention: Half
    feed: Half
    gated: bool = False
    rotary: Rotary | None = None
    window: int | None = None  # how many tokens to either side a token sees


def is_bert_like(config: Any) -> bool:
    if config.model_type == "distilbert":
        return bool(config.activation == "gelu")
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta")
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


def has_fast_path(config: Any) -> bool:
    if config.model_type != "modernbert":
        return is_bert_like(config)
    rotations = {config.rope_parameters[kind]["rope_type"] for kind in config.layer_types}
    return config.hidden_activation == "gelu" and rotations == {"default"}


def embeddings_of(model: Any) -> Embeddings:
    parts = model.embeddings
    if model.config.model_type == "modernbert":
        return Embeddings(parts.tok_embeddings, parts.norm, parts.drop.p)
    return Embeddings(
        words=parts.word_embeddings,
        norm=parts.LayerNorm,
        dropout=parts.dropout.p,
        positions=parts.position_embeddings,
        first_position=position_offset(model),
        segments=getattr(parts, "token_type_embeddings", None),
    )


def layers_of(model: Any) -> list[Layer]:
    if model.config.model_type == "modernbert":
        return [_modernbert_layer(block, model) for block in model.layers]
    if model.config.model_type == "distilbert":
        return [_distilbert_layer(block) for block in model.transformer.layer]
    return [_bert_layer(block) for block in model.encoder.layer]


def _bert_layer(block: Any) -> Layer:
    own, mixed, fed = block.attention.self, block.attention.output, block.output
    inputs = (own.query, own.key, own.value)
    return Layer(
        own.num_attention_heads,
        Half(inputs, mixed.dense, own.dropout.p, mixed.dropout.p, norm_after=mixed.LayerNorm),
        Half((block.intermediate.dense,), fed.dense, output_dropout=fed.dropout.p, norm_after=fed.LayerNorm),
    )


def _distilbert_layer(block: Any) -> Layer:
    own, ffn = block.attention, block.ffn
    return Layer(
        own.n_heads,
        Half((own.q_lin, own.k_lin, own.v_lin), own.out_lin, own.dropout.p, norm_after=block.sa_layer_norm),
        Half((ffn.lin1,), ffn.lin2, output_dropout=ffn.dropout.p, norm_after=block.output_layer_norm),
    )


def _modernbert_layer(block: Any, model: Any) -> Layer:
    own, mlp, config = block.attn, block.mlp, model.config
    # The first layer relies on the embeddings' norm, and the model's final norm closes the last.
    opening = None if block is model.layers[0] else block.attn_norm
    closing = model.final_norm if block is model.layers[-1] else None
    return Layer(
        config.num_attention_heads,
        Half((own.Wqkv,), own.Wo, own.attention_dropout, own.attention_dropout, norm_before=opening),
        Half((mlp.Wi,), mlp.Wo, mlp.drop.p, norm_before=block.mlp_norm, norm_after=closing),
        gated=True,
        rotary=Rotary(config.rope_parameters[block.attention_type]["rope_theta"], own.head_dim),
        window=config.sliding_window if block.attention_type == "sliding_attention" else None,
    )
