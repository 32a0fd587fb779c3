"""The papers' baselines, which read words and train on the target alone."""

from pathlib import Path
from typing import ClassVar

from pydantic import PositiveInt
from torch import nn

from deadpan.data.settings import Name
from deadpan.data.tasks import TrainingData
from deadpan.text.tokens import Tokenizer
from deadpan.training.encoders.base import Encoder
from deadpan.training.encoders.hub import DEFAULT_MAX_LENGTH
from deadpan.training.encoders.recurrent import DenseLstm, IntraAttention, Recurrent
from deadpan.training.encoders.words import UNKNOWN_ID, read_word_vectors, word_tokenizer
from deadpan.training.methods.multitask import Single
from deadpan.training.settings import EncoderSettings


class Baseline(Single):
    vocabulary_size: PositiveInt = 22_000

    ignores = (
        *Single.ignores,
        "start_from",
        "pretrain",
        *EncoderSettings.model_fields.keys() - {"max_length"},
    )
    defaults = {"head": "linear", "dropout": 0.5, "epochs": 10}
    encoders = (None, None)

    @staticmethod
    def usual_rate(width: int) -> float:
        return 1e-3

    def words(self, settings: EncoderSettings, data: TrainingData) -> tuple[Tokenizer, dict[str, int]]:
        texts = data.tasks[0].train.turns
        return word_tokenizer(texts, self.vocabulary_size, settings.max_length or DEFAULT_MAX_LENGTH)


class Lstm(Baseline):
    word_vectors: Name | None = None
    embedding_size: PositiveInt = 100
    hidden_size: PositiveInt = 100

    spread: ClassVar[float] = 0.1  # of random word vectors

    def reader(self, tokenizer: Tokenizer, words: nn.Embedding) -> Encoder:
        return Recurrent(tokenizer, words, self.hidden_size)

    def build_encoder(self, settings: EncoderSettings, data: TrainingData, workspace: Path) -> Encoder:
        tokenizer, vocabulary = self.words(settings, data)
        vectors = read_word_vectors(Path(self.word_vectors), vocabulary) if self.word_vectors else {}
        words = nn.Embedding(
            len(vocabulary), len(next(iter(vectors.values()))) if vectors else self.embedding_size
        )
        words.weight.data *= Lstm.spread if vectors else self.spread
        # Training may hold no unknown word, and a random vector would then be noise in every later text.
        words.weight.data[UNKNOWN_ID] = 0
        for index, vector in vectors.items():
            words.weight.data[index] = vector
        return self.reader(tokenizer, words)


class DenselyConnected(Lstm):
    def reader(self, tokenizer: Tokenizer, words: nn.Embedding) -> Encoder:
        return DenseLstm(tokenizer, words, self.hidden_size)


class Siarn(Lstm):
    factors: ClassVar[int] = 0

    def reader(self, tokenizer: Tokenizer, words: nn.Embedding) -> Encoder:
        return IntraAttention(tokenizer, words, self.hidden_size, self.factors)


class Miarn(Siarn):
    factors = 8


class Gru(Lstm):
    embedding_size: PositiveInt = 300
    hidden_size: PositiveInt = 500

    spread = 1.0  # as in the Arabic paper

    def reader(self, tokenizer: Tokenizer, words: nn.Embedding) -> Encoder:
        return Recurrent(tokenizer, words, self.hidden_size, nn.GRU)
