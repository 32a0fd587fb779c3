"""Any Hugging Face encoder, through its own forward pass."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from deadpan.errors import DeadpanError
from deadpan.text.tokens import Tokens
from deadpan.training.encoders.adapters import Adapters
from deadpan.training.encoders.base import Encoder
from deadpan.training.encoders.hub import Pretrained, recompute_activations
from deadpan.training.encoders.kernels import masked_mean


class TransformerEncoder(Encoder):
    def __init__(self, pretrained: Pretrained, *, pooling: str = "first") -> None:
        model = pretrained.model
        super().__init__(
            pretrained.tokenizer, model.config.hidden_size, pretrained.hub_tokenizer.pad_token_id or 0
        )
        self.model, self.pooling = model, pooling
        self.adapters: Adapters | None = None
        self.hub_tokenizer = pretrained.hub_tokenizer
        self.revision, self.fingerprint = pretrained.revision, pretrained.fingerprint()
        self.depth: int = model.config.num_hidden_layers
        self.reads_segments = getattr(model.config, "type_vocab_size", 0) > 1
        if isinstance(pooler := getattr(model, "pooler", None), nn.Module):
            pooler.requires_grad_(False)  # `z` is read before it

    def read(self, ids: Tensor, mask: Tensor, segments: Tensor | None = None) -> Tensor:
        types = {} if segments is None else {"token_type_ids": segments}
        states = self.model(input_ids=ids, attention_mask=mask.long(), **types)[0]
        return masked_mean(states, mask) if self.pooling == "mean" else states[:, 0]

    def freeze(self, layers: int, cache: Path) -> None:
        """Stop training the embeddings and the lowest `layers` layers."""
        stacks = [m for m in self.model.modules() if isinstance(m, nn.ModuleList) and len(m) == self.depth]
        if not stacks or layers >= self.depth:
            raise DeadpanError(
                f"freeze_layers is {layers}, and this encoder can freeze at most "
                f"{self.depth - 1 if stacks else 0}. Lower it."
            )
        for module in [
            getattr(self.model, "embeddings", self.model.get_input_embeddings()),
            *stacks[0][:layers],
        ]:
            module.requires_grad_(False)

    def adapt(self, rank: int) -> None:
        """Train only low-rank changes to the linear layers that are not frozen."""
        layers = [m for m in self.model.modules() if isinstance(m, nn.Linear) and m.weight.requires_grad]
        self.model.requires_grad_(False)
        self.adapters = Adapters(layers, rank)

    def merge_adapters(self) -> None:
        if self.adapters:
            self.adapters.merge()
            self.adapters = None

    def recompute_activations(self) -> None:
        recompute_activations(self.model)

    @contextmanager
    def reading_only(self, texts: Iterable[Tokens]) -> Iterator[None]:
        """Train only the embeddings of tokens that occur.

        The others get no gradient and no decay, so this is exact. In a multilingual encoder they are most of
        the weights, and so most of the optimiser's time and memory.
        """
        table = self.model.get_input_embeddings()
        if type(table) is not nn.Embedding or not table.weight.requires_grad:
            yield
            return
        seen = _SeenRows(table, sorted({self.pad_id}.union(*(text.ids for text in texts))))
        self.model.set_input_embeddings(seen)
        try:
            yield
        finally:
            table.weight.data[seen.ids] = seen.weight.data
            self.model.set_input_embeddings(table)

    def stored(self) -> nn.Module:
        return self.model

    def describe(self, folder: Path) -> None:
        self.model.config.save_pretrained(folder)
        self.hub_tokenizer.save_pretrained(folder)
        super().describe(folder)


class _SeenRows(nn.Embedding):
    def __init__(self, table: nn.Embedding, ids: list[int]) -> None:
        padding = ids.index(table.padding_idx) if table.padding_idx in ids else None
        super().__init__(len(ids), table.embedding_dim, padding, _weight=table.weight.detach()[ids])
        self.ids = ids
        self.row_of = torch.full((table.num_embeddings,), -1, device=self.weight.device)
        self.row_of[ids] = torch.arange(len(ids), device=self.weight.device)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(self.row_of[input])
