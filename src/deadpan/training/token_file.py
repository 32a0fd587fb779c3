"""A stream of texts as token ids on disk, so that a corpus larger than memory can be shuffled."""

import hashlib
from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from deadpan.text.tokens import Ids


class TokenFile:
    """Keeps the first copy of each text, so that none is both trained on and held out."""

    def __init__(self, folder: Path, texts: Iterable[Ids]) -> None:
        self._path = folder / "ids"
        ends, hashes, whole = array("q", [0]), array("Q"), hashlib.sha256()
        with self._path.open("wb") as file:
            for ids in texts:
                data = np.array(ids, np.int32).tobytes()
                file.write(data)
                whole.update(data)
                ends.append(ends[-1] + len(ids))
                hashes.frombytes(hashlib.blake2b(data, digest_size=8).digest())
        self._ends = np.array(ends)
        self._rows = np.sort(np.unique(hashes, return_index=True)[1])
        self.fingerprint = whole.hexdigest()

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> np.ndarray:
        start, end = self._ends[self._rows[index] :][:2]
        return np.fromfile(self._path, np.int32, count=end - start, offset=4 * start)
