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


class Half(NamedTuple):
    """The attention of a layer, or its feed-forward."""

    inputs: tuple[nn.Linear, ...]
    output: nn.Linear
    dropout: float
    norm: nn.LayerNorm


class Layer(NamedTuple):
    heads: int
    attention_dropout: float
    attention: Half
    feed: Half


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
    own, mixed, fed = block.attention.self, block.attention.output, block.output
    attention = Half((own.query, own.key, own.value), mixed.dense, mixed.dropout.p, mixed.LayerNorm)
    feed = Half((block.intermediate.dense,), fed.dense, fed.dropout.p, fed.LayerNorm)
    return Layer(own.num_attention_heads, own.dropout.p, attention, feed)


def _distilbert_layer(block: Any) -> Layer:
    own, ffn = block.attention, block.ffn
    attention = Half((own.q_lin, own.k_lin, own.v_lin), own.out_lin, 0.0, block.sa_layer_norm)
    feed = Half((ffn.lin1,), ffn.lin2, ffn.dropout.p, block.output_layer_norm)
    return Layer(own.n_heads, own.dropout.p, attention, feed)
