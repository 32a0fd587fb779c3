"""BERT's masked-LM task (Devlin et al. 2019), scored only where a token was hidden."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from deadpan.errors import DeadpanError
from deadpan.text.tokens import Ids
from deadpan.training.encoders.base import length_buckets, pad, to_device
from deadpan.training.encoders.hub import Pretrained
from deadpan.training.hardware import Hardware


class Masked(NamedTuple):
    ids: Ids
    places: list[int]
    answers: list[int]


def _flat_places(bucket: Sequence[Masked]) -> np.ndarray:
    """The hidden tokens' places, once the texts are padded to the first and laid end to end."""
    return np.concatenate(
        [row * len(bucket[0].ids) + np.array(text.places) for row, text in enumerate(bucket)]
    )


class MaskedLm(nn.Module):
    def __init__(self, pretrained: Pretrained, mask_share: float, hardware: Hardware) -> None:
        super().__init__()
        self.model = pretrained.model.to(hardware.device)
        self._tokenizer, self._mask_share, self._hardware = pretrained.hub_tokenizer, mask_share, hardware
        if self._tokenizer.mask_token_id is None:
            raise DeadpanError("This encoder's tokenizer has no mask token, so it cannot be pre-trained.")
        self._ordinary = np.setdiff1d(np.arange(len(self._tokenizer)), self._tokenizer.all_special_ids)
        self.new_head = {
            each for name, each in self.model.named_parameters() if name in pretrained.new_weights
        }

    def mask(self, ids: np.ndarray, random: np.random.Generator) -> Masked:
        """Of the chosen tokens, 80% become the mask token, 10% a random one, and 10% stay."""
        inner = np.arange(1, max(len(ids) - 1, 2))
        places = random.choice(inner, max(1, round(self._mask_share * len(inner))), replace=False)
        fate, shown = random.random(len(places)), ids.copy()
        shown[places[fate < 0.8]] = self._tokenizer.mask_token_id
        shown[places[fate > 0.9]] = random.choice(self._ordinary, (fate > 0.9).sum())
        return Masked(shown.tolist(), places.tolist(), ids[places].tolist())

    def forward(self, texts: Sequence[Masked]) -> Tensor:
        """The cross-entropy, summed over the hidden tokens."""
        device = self._hardware.device
        buckets = [
            [texts[row] for row in rows] for rows in length_buckets([len(t.ids) for t in texts], device)
        ]
        hidden = np.array([answer for bucket in buckets for text in bucket for answer in text.answers])
        answers, *places = to_device([hidden, *map(_flat_places, buckets)], device)
        decoder, states = self.model.get_output_embeddings(), []

        # Scoring the vocabulary costs as much as the encoder. So take its input, and give it nothing to do.
        def intercept(_: nn.Module, inputs: tuple[Any, ...]) -> Tensor:
            states.append(inputs[0])
            return torch.as_tensor(inputs[0][:0])

        with self._hardware.autocast():
            with decoder.register_forward_pre_hook(intercept):
                for bucket in buckets:
                    ids, mask = pad([text.ids for text in bucket], self._tokenizer.pad_token_id or 0, device)
                    self.model(input_ids=ids, attention_mask=mask.long())
            logits = decoder(
                torch.cat([each.flatten(0, 1)[at] for each, at in zip(states, places, strict=True)])
            )
        return cross_entropy(logits.float(), answers, reduction="sum")

    @torch.no_grad()
    def mean_loss(self, texts: Sequence[Masked]) -> float:
        self.eval()
        total = sum(float(self(texts[start : start + 32])) for start in range(0, len(texts), 32))
        return total / sum(len(text.places) for text in texts)

    @contextmanager
    def head_only(self) -> Iterator[None]:
        frozen = [each for each in self.parameters() if each.requires_grad and each not in self.new_head]
        for weight in frozen:
            weight.requires_grad_(False)
        try:
            yield
        finally:
            for weight in frozen:
                weight.requires_grad_(True)
