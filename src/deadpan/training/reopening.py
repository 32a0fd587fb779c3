"""A saved model as a torch network again, for work that a GPU does far sooner than the graph does."""

from collections.abc import Callable, Sequence

from safetensors.torch import load_file
from transformers import AutoModel

from deadpan.arrays import Floats
from deadpan.data.tasks import Split, Task
from deadpan.model.calibration import evened
from deadpan.model.saved import SavedModel
from deadpan.text.tokens import Tokens
from deadpan.training.encoders.anatomy import has_fast_path
from deadpan.training.encoders.hub import load_pretrained
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.hardware import Hardware
from deadpan.training.network import Network
from deadpan.training.settings import HeadSettings


def target_logits(model: SavedModel, hardware: Hardware) -> Callable[[Sequence[Tokens]], Floats]:
    """From torch on a GPU, if the folder holds a fast-path encoder, and otherwise from the folder's graph."""
    network = _reopened(model, hardware) if hardware.device.type == "cuda" else None

    def logits(texts: Sequence[Tokens]) -> Floats:
        if network is None or not texts:
            return model.logits(texts)[0]
        has_context = [text.has_context for text in texts]
        return evened(network.score(texts).numpy(), has_context, model.head().without_context)

    return logits


def _reopened(model: SavedModel, hardware: Hardware) -> Network | None:
    # Only the graph's path applies what `adapt` learnt.
    if model.head().correction or not (model.folder / "config.json").exists():
        return None
    pretrained = load_pretrained(AutoModel, str(model.folder), None, model.manifest.max_length)
    if not has_fast_path(pretrained.model.config):
        return None
    saved = load_file(model.folder / "heads.safetensors")
    heads = HeadSettings(head="shared-private" if "shared.weight" in saved else "linear")
    target = Task("target", "target", model.label_set(), Split())
    network = Network(PackedEncoder(pretrained, pooling=model.manifest.pooling), [target], heads, hardware)
    network.load_state_dict(
        {name: each for name, each in saved.items() if "discriminator" not in name}, strict=False
    )
    return network.to(hardware.device)
