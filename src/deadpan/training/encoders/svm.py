"""The TF-IDF SVM. scikit-learn fits it, and as an encoder it is saved and run like any other model."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC
from torch import Tensor, nn

from deadpan.data.tasks import Split
from deadpan.text.inputs import Input
from deadpan.text.tokens import Tokenizer, Tokens
from deadpan.training.encoders.base import Encoder
from deadpan.training.network import LinearHead, Network

_PAIR_BUCKETS = 262_139  # a prime; pairs of words are hashed, so the graph needs no table of them


class TfidfSvm(Encoder):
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

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        features = self.features(ids)
        idf = self.idf[features] * torch.cat([mask, mask], dim=1)
        # A feature that occurs n times adds (n · idf)² to the squared norm, which is n² equal pairs.
        same = features[:, :, None] == features[:, None]
        norm = (same * idf[:, :, None] * idf[:, None]).sum(dim=(1, 2)).sqrt().clamp(min=1e-9)
        return (idf[..., None] * self.coefficients[features]).sum(dim=1) / norm[:, None] + self.intercept

    def fit(self, texts: Sequence[Tokens], classes: Sequence[int], *, balance: bool, seed: int) -> None:
        columns = np.concatenate([self.features(torch.tensor([text.ids]))[0].numpy() for text in texts])
        rows = np.repeat(np.arange(len(texts)), [2 * len(text.ids) for text in texts])
        counts = csr_matrix((np.ones(len(rows)), (rows, columns)), shape=(len(texts), len(self.idf)))
        tfidf = TfidfTransformer().fit(counts)
        svm = LinearSVC(C=0.5, class_weight="balanced" if balance else None, random_state=seed)
        svm.fit(tfidf.transform(counts), classes)
        # Of two classes scikit-learn scores only the second, and the first stays at zero.
        scored = svm.classes_[-len(svm.coef_) :].tolist()
        with torch.no_grad():
            self.idf.copy_(torch.from_numpy(tfidf.idf_ * (counts.getnnz(axis=0) > 0)))
            self.coefficients[:, scored] = torch.from_numpy(svm.coef_.T).to(self.coefficients)
            self.intercept[scored] = torch.from_numpy(svm.intercept_).to(self.intercept)


def fit_svm(network: Network, train: Split, *, balance: bool, seed: int) -> None:
    svm, head = network.encoder, network.heads[0]
    assert isinstance(svm, TfidfSvm)
    assert isinstance(head, LinearHead)
    svm.fit([svm.tokenizer(Input(text)) for text in train.texts], train.classes, balance=balance, seed=seed)
    # The margins are the logits, so the head passes them on.
    nn.init.eye_(head.output.weight)
    nn.init.zeros_(head.output.bias)
