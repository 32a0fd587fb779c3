"""A saved model as a torch network again: to train it further, or because a GPU runs that far sooner."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from transformers import AutoModel

from deadpan.arrays import Floats
from deadpan.data.labels import LabelSet
from deadpan.data.tasks import Split, Task
from deadpan.errors import DeadpanError
from deadpan.model.calibration import evened
from deadpan.model.manifest import Manifest
from deadpan.model.saved import SavedModel
from deadpan.text.inputs import Input
from deadpan.text.tokens import Tokenizer, Tokens
from deadpan.training.encoders.anatomy import has_fast_path
from deadpan.training.encoders.hub import Pretrained, load_pretrained
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.encoders.transformer import TransformerEncoder
from deadpan.training.hardware import Hardware
from deadpan.training.network import Network
from deadpan.training.rebuilding import CompactModel
from deadpan.training.settings import HeadSettings

_PROBE_TOLERANCE = 0.1  # of the median gap, since int8 can move a lone text far


class SavedWeights:
    """A folder's encoder, and its target's `head` under the names that a `Network` gives it."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._compact = None if "heads.safetensors" in manifest.sizes else CompactModel(folder, manifest)
        if self._compact:
            self.head = self._compact.head()
        elif (folder / "config.json").exists():
            saved = load_file(folder / "heads.safetensors")
            self.head = {name: saved[name] for name in saved if name.startswith(("shared.", "heads.0."))}
        else:
            raise DeadpanError(f"{folder} is a baseline, with no encoder to build on. Give another model.")
        self.head_settings = HeadSettings(head="shared-private" if "shared.weight" in self.head else "linear")

    def pretrained(self, max_length: int) -> Pretrained:
        if self._compact:
            return self._compact.pretrained(max_length)
        return load_pretrained(AutoModel, str(self.folder), None, max_length)

    def network(self, pretrained: Pretrained, hardware: Hardware) -> Network:
        kind = PackedEncoder if has_fast_path(pretrained.model.config) else TransformerEncoder
        target = Task("target", "target", LabelSet(self.manifest.heads[0].labels, False), Split())
        network = Network(
            kind(pretrained, pooling=self.manifest.pooling), [target], self.head_settings, hardware
        )
        load_head(network, 0, self.head)
        return network.to(hardware.device)

    def check(self, pretrained: Pretrained) -> None:
        """The weights must give the scores that the graph gave when it was saved."""
        manifest, network = self.manifest, self.network(pretrained, Hardware(torch.device("cpu")))
        tokenize = Tokenizer(pretrained.tokenizer.definition, manifest.max_length)
        logits = network.score([tokenize(Input(text)) for text in manifest.probe_texts]).numpy()
        gaps = np.abs(manifest.heads[0].calibration.probabilities(logits) - manifest.graphs[-1].probes)
        if not np.median(gaps.max(axis=1)) <= _PROBE_TOLERANCE:
            raise DeadpanError(
                f"The weights in {self.folder} do not give the scores saved in it. Copy the folder again."
            )


def load_head(network: Network, task: int, weights: Mapping[str, Tensor]) -> None:
    """Give a task the head that `weights` has for the target."""

    def part(prefix: str) -> dict[str, Tensor]:
        return {name.removeprefix(prefix): each for name, each in weights.items() if name.startswith(prefix)}

    if part("heads.0.shortcut."):
        network.add_shortcut(task)
    network.heads[task].load_state_dict(part("heads.0."))
    if network.shared is not None:
        network.shared.load_state_dict(part("shared."))


def target_outputs(
    model: SavedModel, hardware: Hardware
) -> Callable[[Sequence[Tokens]], tuple[Floats, Floats]]:
    """Logits and features, from the graph or, for a fast-path encoder on a GPU, from torch."""
    network, head = _reopened(model, hardware) if hardware.device.type == "cuda" else None, model.head()

    def outputs(texts: Sequence[Tokens]) -> tuple[Floats, Floats]:
        if network is None or not texts or any(text.passages for text in texts):
            logits, features = model.uncorrected(texts)
        else:
            z = network.features(texts)
            raw, features = network.logits(0, z).numpy(force=True), z.numpy(force=True)
            logits = evened(raw, [text.has_context for text in texts], head.without_context)
        return head.correction.applied(logits, features, texts) if head.correction else logits, features

    return outputs


def _reopened(model: SavedModel, hardware: Hardware) -> Network | None:
    # Only the graph's path applies what `adapt` learnt.
    if model.head().correction or not (model.folder / "config.json").exists():
        return None
    weights = SavedWeights(model.folder, model.manifest)
    pretrained = weights.pretrained(model.manifest.max_length)
    return weights.network(pretrained, hardware) if has_fast_path(pretrained.model.config) else None
