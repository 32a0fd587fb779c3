"""`deadpan.json`: what a model folder holds and what its outputs mean. See docs/reference/model-format.md."""

import json
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from deadpan.data.labels import LabelSet
from deadpan.errors import DeadpanError, refuse_newer
from deadpan.model.calibration import Calibration
from deadpan.model.contents import check_whole, checksum
from deadpan.model.correction import Correction
from deadpan.model.runtime import IDS, InputName
from deadpan.text.language import Language
from deadpan.text.normaliser import Normaliser

FORMAT_VERSION = 2
MANIFEST_FILE = "deadpan.json"
TOKENIZER_FILE = "tokenizer.json"

Precision = Literal["int8", "float32"]
FileName = Annotated[
    str, Field(pattern=r"^\w[\w.-]*$")
]  # a stranger's manifest cannot lead out of its folder


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Head(_Record):
    """One output of the graph."""

    task: str
    labels: tuple[str, ...]
    calibration: Calibration
    without_context: Calibration | None = None  # puts a lone text's logits on the scale of the others'
    correction: Correction | None = None  # only ever the target's

    @property
    def label_set(self) -> LabelSet:
        return LabelSet(self.labels, has_positive=self.calibration.threshold is not None)


class GraphFile(_Record):
    """An ONNX graph from `inputs`, each (texts, length) with no padding, to each head's logits."""

    file: FileName
    precision: Precision
    probes: tuple[tuple[float, ...], ...]  # the target's probabilities for each of `probe_texts`


class Manifest(_Record):
    format_version: int = FORMAT_VERSION
    heads: tuple[Head, ...] = Field(min_length=1)  # the target, then the auxiliary tasks
    languages: tuple[Language, ...] = ()  # of the training texts
    normaliser: Normaliser
    max_length: int
    graphs: tuple[GraphFile, ...] = Field(min_length=1)  # the fastest on a CPU first
    inputs: tuple[InputName, ...] = (IDS,)
    reads_context: bool = False
    context_column: str | None = None  # the one that it was trained with
    passages_over: int | None = None  # tokens, past which a text is also read in passages
    pooling: str = "first"  # how the graphs make `z` of the tokens' states
    has_features: bool = False  # whether the graphs give the pooled `z` too, after the logits
    probe_texts: tuple[str, ...]
    sizes: dict[FileName, int]  # bytes of each file that prediction reads
    checksums: dict[str, str] = {}  # of the same files, taken by `write`; an older folder has none
    provenance: dict[str, JsonValue]  # how the model was made; never read by prediction

    def calibrated(self, calibration: Calibration) -> "Manifest":
        """With another calibration for the target, and the probes' probabilities moved to match."""
        target, *auxiliaries = self.heads

        def moved(graph: GraphFile) -> GraphFile:
            probes = calibration.probabilities(target.calibration.logits(np.array(graph.probes)))
            return GraphFile(file=graph.file, precision=graph.precision, probes=probes.tolist())

        heads = (target.model_copy(update={"calibration": calibration}), *auxiliaries)
        return self.model_copy(update={"heads": heads, "graphs": tuple(map(moved, self.graphs))})

    def corrected(self, correction: Correction | None) -> "Manifest":
        """With another correction for the target. The probes check the graph alone, and so stay."""
        target, *auxiliaries = self.heads
        heads = (target.model_copy(update={"correction": correction}), *auxiliaries)
        return self.model_copy(update={"heads": heads})

    def write(self, folder: Path) -> None:
        """The files that `sizes` names must be in `folder` already."""
        checksums = {name: checksum(folder / name) for name in self.sizes}
        current = self.model_copy(update={"format_version": FORMAT_VERSION, "checksums": checksums})
        (folder / MANIFEST_FILE).write_text(current.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Also checks that the folder's other files are whole."""
        path = folder / MANIFEST_FILE
        if not path.is_file():
            found = f"holds no {MANIFEST_FILE}" if folder.is_dir() else "is not a folder"
            raise DeadpanError(f"{folder} {found}. Give the folder that `deadpan train --out` wrote.")
        try:
            fields = json.loads(path.read_bytes())
            refuse_newer(folder, "model", fields["format_version"], FORMAT_VERSION)
            if fields["format_version"] == 1:
                fields["normaliser"]["rules"] = 1
            manifest = cls.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            raise DeadpanError(f"{path} is damaged ({error}). Copy the model folder again.") from error
        for name, size in manifest.sizes.items():
            check_whole(folder / name, size, manifest.checksums.get(name))
        return manifest
