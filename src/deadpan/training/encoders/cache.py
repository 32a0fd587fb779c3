"""The outputs of frozen layers, on disk, so that memory stays flat and later runs can reuse them."""

import sqlite3
from array import array
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import torch
from torch import Tensor

from deadpan.text.tokens import Tokens

_VERSION = 2


class StateCache:
    """`identity` names the frozen weights, so one folder can serve any encoders, methods and seeds."""

    def __init__(self, folder: Path, identity: str) -> None:
        self._folder, self._identity = folder, identity

    def states(
        self,
        texts: Sequence[Tokens],
        dtype: torch.dtype,
        compute: Callable[[Sequence[Tokens]], Sequence[Tensor]],
    ) -> Tensor:
        """The texts' states end to end: (tokens, size). `compute` gets only the texts not yet stored."""
        keys = [array("i", text.ids + text.segments).tobytes() for text in texts]
        with closing(self._connect(dtype)) as database, database:
            query = "SELECT states FROM texts WHERE ids = ?"
            found = {key: row[0] for key in keys if (row := database.execute(query, [key]).fetchone())}
            if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
                for key, states in zip(missing, compute(list(missing.values())), strict=True):
                    found[key] = states.to("cpu", dtype).view(torch.uint8).numpy().tobytes()
                database.executemany(
                    "INSERT OR IGNORE INTO texts VALUES (?, ?)", [(k, found[k]) for k in missing]
                )
        joined = bytearray().join(found[key] for key in keys)
        return torch.frombuffer(joined, dtype=dtype).view(sum(len(text.ids) for text in texts), -1)

    def _connect(self, dtype: torch.dtype) -> sqlite3.Connection:
        self._folder.mkdir(parents=True, exist_ok=True)
        name = f"v{_VERSION}-{self._identity}-{str(dtype).removeprefix('torch.')}.sqlite"
        database = sqlite3.connect(self._folder / name, timeout=600)
        database.execute("PRAGMA page_size = 16384")
        database.execute("CREATE TABLE IF NOT EXISTS texts (ids BLOB PRIMARY KEY, states BLOB)")
        return database
