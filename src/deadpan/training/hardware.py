"""Where a run computes, in what precision, and with which other processes."""

import os
import platform
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import version
from typing import Any, TypeVar, cast

import torch
from joblib import cpu_count
from torch import Tensor, distributed

from deadpan.errors import DeadpanError
from deadpan.training.settings import HardwareSettings

Result = TypeVar("Result")
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_FEATURES = ("avx2", "avx512_f", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_bf16")


def fastest_precision(device: torch.device) -> str:
    # torch accepts bf16 anywhere, but where it is emulated it is slower than fp32.
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    features = torch.cpu.get_capabilities()
    return "bf16" if features.get("avx512_bf16") or features.get("amx_bf16") else "fp32"


def describe_machine() -> dict[str, Any]:
    cpu = torch.cpu.get_capabilities()
    return {
        "cpu": cpu.get("cpu_name") or platform.processor(),
        "features": [feature for feature in _FEATURES if cpu.get(feature)],
        "cores": cpu_count(),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
    }


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("deadpan", "torch", "transformers")}


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str = "fp32"
    rank: int = 0
    processes: int = 1
    accumulate: int = 1  # pieces that each process takes its part of a step in

    @property
    def leads(self) -> bool:
        """One process validates, logs and writes for all of them."""
        return self.rank == 0

    def check_pieces(self, rows: int) -> None:
        if rows < (pieces := self.processes * self.accumulate):
            raise DeadpanError(
                f"A batch of {rows} cannot be cut into {pieces} pieces "
                f"({self.processes} processes × accumulate {self.accumulate}). Raise batch_size."
            )

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, DTYPES[self.precision], enabled=self.precision != "fp32")

    def add_up(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor by its sum over the processes."""
        if self.processes > 1:
            for transfer in [distributed.all_reduce(tensor, async_op=True) for tensor in tensors]:
                transfer.wait()

    def from_leader(self, work: Callable[[], Result]) -> Result:
        """Run `work` in the leading process only. All get its result, or its `DeadpanError`."""
        if self.processes == 1:
            return work()
        outcome: list[object] = [None]
        if self.leads:
            try:
                outcome = [work()]
            except DeadpanError as error:
                outcome = [error]
        distributed.broadcast_object_list(outcome)
        if isinstance(outcome[0], DeadpanError):
            raise outcome[0]
        return cast(Result, outcome[0])


def _device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise DeadpanError("torch finds no CUDA device here. Install its CUDA build, or use --device cpu.")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))


@contextmanager
def claim_hardware(settings: HardwareSettings) -> Iterator[Hardware]:
    """Join the processes that `torchrun` or `accelerate launch` started, and leave torch as it was found."""
    device = _device(settings.device)
    precision = fastest_precision(device) if settings.precision == "auto" else settings.precision
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    hardware = Hardware(device, precision, rank, processes, settings.accumulate)
    gpus = [device] if device.type == "cuda" else []
    if gpus:
        torch.cuda.set_device(device)
    joins = processes > 1 and not distributed.is_initialized()
    if joins:
        # The others wait while the leader exports, which can outlast the default timeout.
        distributed.init_process_group("nccl" if gpus else "gloo", timeout=timedelta(hours=2))
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, cpu_count()))  # torch ignores a container's CPU quota
    cudnn_attention = torch.backends.cuda.cudnn_sdp_enabled()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and few batches share one
    try:
        with torch.random.fork_rng(gpus):
            yield hardware
    finally:
        torch.set_num_threads(threads)
        torch.backends.cuda.enable_cudnn_sdp(cudnn_attention)
        if joins:
            distributed.destroy_process_group()
