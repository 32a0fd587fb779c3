"""A run's state in one safetensors file. Schedules, rows and dropout all follow from the step."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor
from torch.optim import Optimizer

from deadpan.atomic import whole_file
from deadpan.errors import DeadpanError, refuse_newer

CHECKPOINT_VERSION = 1
Weights = dict[str, Tensor]


@dataclass
class Progress:
    step: int = 0  # steps done
    best_step: int = 0
    best_merit: list[float] = field(default_factory=list)
    checks_since_best: int = 0
    seconds: float = 0.0  # of the steps done, however often the run was stopped
    scaler: dict[str, float] = field(default_factory=dict)  # the state of fp16's loss scale


def save_checkpoint(
    path: Path, progress: Progress, weights: Weights, best: Weights, average: Weights, optimiser: Optimizer
) -> None:
    tensors = {f"best/{name}": weight for name, weight in best.items()}
    tensors |= {f"average/{name}": weight for name, weight in average.items()}
    for name, weight in weights.items():
        tensors[f"weight/{name}"] = weight
        tensors |= {f"{part}/{name}": value for part, value in optimiser.state.get(weight, {}).items()}
    record = {"format_version": CHECKPOINT_VERSION, **asdict(progress)}
    # Beside the record, whose fields the format fixes. A checkpoint may lack them.
    metadata = {name: json.dumps(record.pop(name)) for name in ("seconds", "scaler")}
    metadata["deadpan"] = json.dumps(record)
    with whole_file(path) as draft:
        save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, draft, metadata)


def load_checkpoint(
    path: Path, weights: Weights, average: Weights, optimiser: Optimizer
) -> tuple[Progress, Weights]:
    """Restores the last three in place, and returns the progress and the best weights."""
    parts: dict[str, Weights] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            extras = {name: json.loads(value) for name, value in file.metadata().items()}
            record = extras.pop("deadpan")
            for key in file.keys():  # noqa: SIM118 (not a dict)
                part, name = key.split("/", 1)
                parts[part][name] = file.get_tensor(key)
    except SafetensorError as error:
        raise DeadpanError(f"{path} is damaged ({error}). Start again with --overwrite.") from error
    refuse_newer(path, "checkpoint", record.pop("format_version"), CHECKPOINT_VERSION)
    saved, best = parts.pop("weight"), parts.pop("best", {})
    for name, weight in parts.pop("average", {}).items():
        average[name].copy_(weight)
    for name, weight in weights.items():
        weight.data.copy_(saved[name])
        if state := {
            part: values[name].to(weight.device) for part, values in parts.items() if name in values
        }:
            optimiser.state[weight] = state
    return Progress(**record, **extras), best
