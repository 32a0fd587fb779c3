"""BERT, RoBERTa, XLM-R and DistilBERT are one architecture under two sets of names. This gives it one."""

from typing import Any, NamedTuple

from torch import nn

from deadpan.training.encoders.hub import position_offset


class Embeddings(NamedTuple):
    words: nn.Embedding
    positions: nn.Embedding
    first_position: int
    segments: nn.Embedding | None
    norm: nn.LayerNorm
    dropout: float


class Layer(NamedTuple):
    heads: int
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    attention_dropout: float
    mix: nn.Linear
    mix_dropout: float
    mix_norm: nn.LayerNorm
    expand: nn.Linear
    contract: nn.Linear
    contract_dropout: float
    contract_norm: nn.LayerNorm


def is_bert_like(config: Any) -> bool:
    if config.model_type == "distilbert":
        return bool(config.activation == "gelu")
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta")
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


def embeddings_of(model: Any) -> Embeddings:
    parts = model.embeddings
    return Embeddings(
        words=parts.word_embeddings,
        positions=parts.position_embeddings,
        first_position=position_offset(model),
        segments=getattr(parts, "token_type_embeddings", None),
        norm=parts.LayerNorm,
        dropout=parts.dropout.p,
    )


def layers_of(model: Any) -> list[Layer]:
    if model.config.model_type == "distilbert":
        return [_distilbert_layer(block) for block in model.transformer.layer]
    return [_bert_layer(block) for block in model.encoder.layer]


def _bert_layer(block: Any) -> Layer:
    attention, mixed = block.attention.self, block.attention.output
    return Layer(
        heads=attention.num_attention_heads,
        query=attention.query,
        key=attention.key,
        value=attention.value,
        attention_dropout=attention.dropout.p,
        mix=mixed.dense,
        mix_dropout=mixed.dropout.p,
        mix_norm=mixed.LayerNorm,
        expand=block.intermediate.dense,
        contract=block.output.dense,
        contract_dropout=block.output.dropout.p,
        contract_norm=block.output.LayerNorm,
    )


def _distilbert_layer(block: Any) -> Layer:
    return Layer(
        heads=block.attention.n_heads,
        query=block.attention.q_lin,
        key=block.attention.k_lin,
        value=block.attention.v_lin,
        attention_dropout=block.attention.dropout.p,
        mix=block.attention.out_lin,
        mix_dropout=0.0,
        mix_norm=block.sa_layer_norm,
        expand=block.ffn.lin1,
        contract=block.ffn.lin2,
        contract_dropout=block.ffn.dropout.p,
        contract_norm=block.output_layer_norm,
    )
