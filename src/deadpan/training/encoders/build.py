"""The encoder that a config asks for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from torch import nn
from transformers import AutoModel

from deadpan.data.tasks import Task
from deadpan.errors import DeadpanError
from deadpan.text.tokens import Tokenizer
from deadpan.training.config import TrainConfig
from deadpan.training.encoders.anatomy import is_bert_like
from deadpan.training.encoders.base import Encoder
from deadpan.training.encoders.hub import DEFAULT_MAX_LENGTH, load_pretrained
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.encoders.recurrent import DenseLstm, IntraAttention, Recurrent
from deadpan.training.encoders.transformer import TransformerEncoder
from deadpan.training.encoders.words import UNKNOWN_ID, read_word_vectors, word_tokenizer

_RECURRENT: dict[str | None, Callable[[Tokenizer, nn.Embedding, int], Encoder]] = {
    "lstm": Recurrent,
    "dense-lstm": DenseLstm,
    "siarn": IntraAttention,
    "miarn": partial(IntraAttention, factors=8),
    "gru": partial(Recurrent, cell=nn.GRU),
}


def build_encoder(config: TrainConfig, target: Task, workspace: Path) -> Encoder:
    if config.encoder is None:
        return _baseline(config, target)
    pretrained = load_pretrained(AutoModel, config.encoder, config.revision, config.max_length)
    if untrained := sorted(name for name in pretrained.new_weights if not name.startswith("pooler.")):
        raise DeadpanError(f"{config.encoder} has no weights for {untrained[0]}. Give a whole encoder.")
    encoder = (PackedEncoder if is_bert_like(pretrained.model.config) else TransformerEncoder)(pretrained)
    if config.freeze_layers:
        encoder.freeze(config.freeze_layers, Path(config.cache) if config.cache else workspace / "cache")
    if config.checkpointing:
        encoder.recompute_activations()
    return encoder


def _baseline(config: TrainConfig, target: Task) -> Encoder:
    max_length = config.max_length or DEFAULT_MAX_LENGTH
    tokenizer, vocabulary = word_tokenizer(target.train.texts, config.vocabulary_size, max_length)
    if config.method == "svm":
        from deadpan.training.encoders.svm import TfidfSvm  # scikit-learn is slow to import

        return TfidfSvm(tokenizer, len(vocabulary), len(target.labels.names))
    vectors = read_word_vectors(Path(config.word_vectors), vocabulary) if config.word_vectors else {}
    size = len(next(iter(vectors.values()))) if vectors else config.embedding_size
    assert size
    assert config.hidden_size
    words = nn.Embedding(len(vocabulary), size)  # from N(0, 1), as the Arabic paper's GRU
    words.weight.data *= 1.0 if config.method == "gru" and not vectors else 0.1
    # Training may hold no unknown word, and a random vector would then be noise in every later text.
    words.weight.data[UNKNOWN_ID] = 0
    for index, vector in vectors.items():
        words.weight.data[index] = vector
    return _RECURRENT[config.method](tokenizer, words, config.hidden_size)
