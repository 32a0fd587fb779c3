"""The TF-IDF SVM, which scikit-learn solves in one go. Its margins are saved as a graph, like any model."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic

import numpy as np
import torch
from torch import Tensor, nn

from deadpan.data.tasks import Split, TrainingData
from deadpan.text.tokens import Tokenizer
from deadpan.training.checkpoint import Progress
from deadpan.training.encoders.base import Encoder
from deadpan.training.methods.baselines import Baseline
from deadpan.training.network import LinearHead, Network
from deadpan.training.settings import EncoderSettings, Sampling

_PAIR_BUCKETS = 262_139  # a prime; pairs of words are hashed, so the graph needs no table of them


class _Margins(Encoder):
    """`z` is each class's margin, from the TF-IDF of words and of neighbouring pairs."""

    def __init__(self, tokenizer: Tokenizer, words: int, classes: int) -> None:
        super().__init__(tokenizer, classes)
        self.words = words
        self.idf = nn.Parameter(torch.zeros(words + _PAIR_BUCKETS))
        self.coefficients = nn.Parameter(torch.zeros(words + _PAIR_BUCKETS, classes))
        self.intercept = nn.Parameter(torch.zeros(classes))

    def features(self, ids: Tensor) -> Tensor:
        """(texts, length) → (texts, 2 · length): each word, then each word with the one before it."""
        previous = torch.cat([torch.full_like(ids[:, :1], self.words), ids], dim=1)[:, :-1]
        pairs = (previous * (self.words + 1) + ids) % _PAIR_BUCKETS
        return torch.cat([ids, self.words + pairs], dim=1)

    def read(self, ids: Tensor, mask: Tensor, segments: Tensor | None = None) -> Tensor:
        features = self.features(ids)
        idf = self.idf[features] * torch.cat([mask, mask], dim=1)
        # A feature that occurs n times adds (n · idf)² to the squared norm, which is n² equal pairs.
        same = features[:, :, None] == features[:, None]
        norm = (same * idf[:, :, None] * idf[:, None]).sum(dim=(1, 2)).sqrt().clamp(min=1e-9)
        return (idf[..., None] * self.coefficients[features]).sum(dim=1) / norm[:, None] + self.intercept


class Svm(Baseline):
    ignores = (*Baseline.ignores, "head")
    tunes = {}

    def build_encoder(self, settings: EncoderSettings, data: TrainingData, workspace: Path) -> Encoder:
        tokenizer, vocabulary = self.words(settings, data)
        return _Margins(tokenizer, len(vocabulary), len(data.tasks[0].labels.names))

    @torch.no_grad()
    def fit(
        self, network: Network, train: Split, sampling: Sampling, descend: Callable[[], Progress]
    ) -> Progress:
        from scipy.sparse import csr_matrix  # here, since these are slow to import
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.svm import LinearSVC

        margins, head, started = network.encoder, network.heads[0], monotonic()
        assert isinstance(margins, _Margins)
        assert isinstance(head, LinearHead)
        features = [margins.features(torch.tensor([margins.tokenizer(each).ids]))[0] for each in train.inputs]
        rows = np.repeat(np.arange(len(features)), [*map(len, features)])
        counts = csr_matrix(
            (np.ones(len(rows)), (rows, np.concatenate(features))), (len(features), len(margins.idf))
        )
        tfidf = TfidfTransformer().fit(counts)
        weights = train.balancing_weights(sampling.temperature) if sampling.balance else None
        svm = LinearSVC(C=0.5, random_state=sampling.seed).fit(
            tfidf.transform(counts), train.classes, weights
        )
        # Of two classes scikit-learn scores only the second, and the first stays at zero.
        scored = svm.classes_[-len(svm.coef_) :].tolist()
        margins.idf.copy_(torch.from_numpy(tfidf.idf_ * (counts.getnnz(axis=0) > 0)))
        margins.coefficients[:, scored] = torch.from_numpy(svm.coef_.T).to(margins.coefficients)
        margins.intercept[scored] = torch.from_numpy(svm.intercept_).to(margins.intercept)
        # The margins are the logits, so the head passes them on.
        nn.init.eye_(head.output.weight)
        nn.init.zeros_(head.output.bias)
        return Progress(seconds=monotonic() - started)
