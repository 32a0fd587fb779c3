"""The recurrent baselines of both papers."""

from typing import cast

import torch
from torch import Tensor, nn

from deadpan.text.tokens import Tokenizer
from deadpan.training.encoders.base import Encoder

_HIDDEN = -1e4  # a score that softmax turns into zero, and that is finite in any precision


def _states(layer: nn.RNNBase, inputs: Tensor) -> Tensor:
    """(texts, length, size) → (texts, length, hidden)."""
    if not torch.compiler.is_exporting():
        # A low-precision LSTM raises on a CPU that lacks the type. On a GPU, autocast gives any recurrent
        # layer fp16 even in a bf16 run, where no scaler keeps its gradients from vanishing.
        with torch.autocast(inputs.device.type, enabled=False):
            return layer(inputs)[0]
    # From its second use in a process, torch's exporter fixes a recurrent layer's length. So name the op.
    gates, options = ([1, 0, 2], {"linear_before_reset": 1}) if layer.mode == "GRU" else ([0, 3, 1, 2], {})
    w, r, w_bias, r_bias = (
        torch.cat([weight.chunk(len(gates))[gate] for gate in gates])[None] for weight in layer.parameters()
    )
    states = torch.onnx.ops.symbolic(
        layer.mode,
        [inputs.transpose(0, 1), w, r, torch.cat([w_bias, r_bias], dim=1)],
        {"hidden_size": layer.hidden_size, **options},
        dtype=inputs.dtype,
        shape=[inputs.shape[1], 1, inputs.shape[0], layer.hidden_size],
    )
    return states[:, 0].transpose(0, 1)


def _last_state(states: Tensor, mask: Tensor) -> Tensor:
    """(texts, length, size) → the state at each text's last real word."""
    last = mask.sum(dim=1) - 1
    return states.gather(1, last[:, None, None].expand(-1, 1, states.shape[2]))[:, 0]


class Recurrent(Encoder):
    """One LSTM or GRU layer, read at its last state."""

    def __init__(
        self, tokenizer: Tokenizer, words: nn.Embedding, hidden: int, cell: type[nn.LSTM | nn.GRU] = nn.LSTM
    ) -> None:
        super().__init__(tokenizer, hidden)
        self.words = words
        self.layer = cell(words.embedding_dim, hidden, batch_first=True)

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        return _last_state(_states(self.layer, self.words(ids)), mask)


class DenseLstm(Encoder):
    """Three LSTM layers, each reading the words and the outputs of all earlier layers."""

    def __init__(self, tokenizer: Tokenizer, words: nn.Embedding, hidden: int) -> None:
        super().__init__(tokenizer, hidden)
        self.words = words
        self.layers = nn.ModuleList(
            nn.LSTM(words.embedding_dim + depth * hidden, hidden, batch_first=True) for depth in range(3)
        )

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        outputs = [self.words(ids)]
        for layer in self.layers:
            outputs.append(_states(cast(nn.LSTM, layer), torch.cat(outputs, dim=-1)))
        return _last_state(outputs[-1], mask)


class IntraAttention(Encoder):
    """SIARN or, with `factors`, MIARN (Tay et al. 2018): attention over pairs of words, beside an LSTM."""

    def __init__(self, tokenizer: Tokenizer, words: nn.Embedding, hidden: int, factors: int = 0) -> None:
        super().__init__(tokenizer, words.embedding_dim + hidden)
        self.words = words
        self.layer = nn.LSTM(words.embedding_dim, hidden, batch_first=True)
        # `Linear([w_i, w_j])` as a sum of two halves, which never builds a (length, length, 2 · size) tensor.
        self.left = nn.Linear(words.embedding_dim, factors or 1)
        self.right = nn.Linear(words.embedding_dim, factors or 1, bias=False)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(factors, 1)) if factors else nn.Identity()

    def attention(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """(texts, length): the softmax of each word's best score with another word."""
        scores: Tensor = self.score(self.left(vectors)[:, :, None] + self.right(vectors)[:, None])[..., 0]
        places = torch.arange(mask.shape[1], device=mask.device)
        partners = mask[:, None] & (places[:, None] != places)
        best = scores.masked_fill(~partners, _HIDDEN).amax(dim=2)
        # Padding goes lower still, so that the word of a one-word text gets all the weight.
        return best.masked_fill(~mask, 2 * _HIDDEN).softmax(dim=1)

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        vectors = self.words(ids)
        attended = (self.attention(vectors, mask)[..., None] * vectors).sum(dim=1)
        return torch.cat([attended, _last_state(_states(self.layer, vectors), mask)], dim=-1)
