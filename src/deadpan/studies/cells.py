"""A cell is one training run of a study, and its result is one small file. See docs/guides/evaluation.md."""

import hashlib
import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, JsonValue

from deadpan.arrays import Floats
from deadpan.atomic import whole_file
from deadpan.data.specs import CorpusSpec, FileSpec, parse_spec
from deadpan.errors import DeadpanError, refuse_newer
from deadpan.evaluation.metrics import Answers
from deadpan.model.saved import BUILT_IN
from deadpan.training import plan
from deadpan.training.encoders import hub
from deadpan.training.resolve import Facts, training_request, training_settings
from deadpan.training.start import BUILT_IN_NAME

FORMAT_VERSION = 1
_DATA_SETTINGS = ("data", "source", "aux", "dev", "test", "exclude")
HARDWARE_SETTINGS = {"device", "precision", "accumulate", "checkpointing", "cache"}


@dataclass(frozen=True)
class Cell:
    """A tuning trial is not `tested`: it keeps the test texts out of training, and never scores them."""

    system: str
    settings: Mapping[str, Any]
    tested: bool

    @cached_property
    def name(self) -> str:
        """It follows from the given settings and the contents of the files that they name."""
        part = f"seed{self.settings['seed']}" if self.tested else "trial"
        system = re.sub("[^a-z0-9]+", "-", self.system.lower()).strip("-")
        return f"{system}-{part}-{_hash(_identity(self.settings))}"

    @property
    def command(self) -> str:
        """The command that trains the same model, and saves it."""
        data = np.atleast_1d(self.settings["data"]).tolist()
        left_out = ["cache", *["data"] * (len(data) == 1)]
        others = {name: each for name, each in self.settings.items() if name not in left_out}
        options = [word for name, each in _flat(others).items() for word in ("--set", f"{name}={each}")]
        return shlex.join(["deadpan", "train", *data * (len(data) == 1), *options, "--out", "model"])

    def file_name(self, result: "Result") -> str:
        """The resolved settings count too, so a run under other defaults has a file of its own."""
        return f"{self.name}-{_hash(result.provenance['config'] | {'late': late_defaults()})}.json"

    def is_current(self, result: "Result") -> bool:
        """Whether today's defaults resolve to the settings that it ran with. Early cells cannot tell."""
        made = result.provenance
        if "facts" not in made or made.get("late_defaults", late_defaults()) != late_defaults():
            return False
        request = training_request(training_settings(dict(self.settings)))
        now, then = request.resolve(Facts(**made["facts"])).flat(), made["config"]
        # What is given is in the name already, and by content where it is a path.
        given = self.settings.keys() - {"normaliser"}
        return all(now[name] == then[name] for name in now.keys() & then.keys() - given)


def late_defaults() -> dict[str, int]:
    """Those that resolving does not show, since the plan and the encoder apply them."""
    return {
        "epochs": plan.DEFAULT_EPOCHS,
        "steps": plan.FEWEST_DEFAULT_STEPS,
        "tokens": hub.DEFAULT_MAX_LENGTH,
    }


def _hash(settings: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:10]


def _flat(settings: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            flat |= _flat(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return flat


def _identity(settings: Mapping[str, Any]) -> dict[str, Any]:
    identity = {name: each for name, each in settings.items() if name not in HARDWARE_SETTINGS}
    for name, each in identity.items():
        if (name, each) == ("start_from", BUILT_IN_NAME):
            each = BUILT_IN  # a later release may ship another
        if name in _DATA_SETTINGS:
            identity[name] = [_content(spec) for spec in np.atleast_1d(each).tolist()]
        elif name in ("encoder", "start_from", "word_vectors") and (path := Path(each)).exists():
            identity[name] = [_digest(file) for file in sorted([path, *path.glob("*")]) if file.is_file()]
        elif name == "pretrain":
            identity[name] = _identity(each)
    return identity


def _content(spec: str) -> str:
    match parse_spec(spec):
        case FileSpec(path, column):
            if not path.is_file():
                raise DeadpanError(f"A study reads {spec} many times, so it cannot be a pipe. Give a file.")
            return f"{_digest(path)}@{column}"
        case CorpusSpec(corpus) if corpus.optional_train_file and corpus.holds_out("test"):
            return f"{spec} with {corpus.optional_train_file}"
        case _:
            return spec


def _digest(path: Path) -> str:
    status = path.stat()
    return _digest_of_version(path.resolve(), status.st_mtime_ns, status.st_size)


@cache
def _digest_of_version(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Scores(BaseModel):
    """A model's answers on one split, without the texts."""

    truth: list[int]
    chosen: list[int]
    probabilities: list[list[float]]  # a list of rows for each class but the first

    @property
    def by_row(self) -> Floats:
        """(rows, classes)."""
        others = np.array(self.probabilities).T
        return np.column_stack([1 - others.sum(axis=1), others])

    def answers(self, *, has_positive: bool) -> Answers:
        return Answers(np.array(self.truth), np.array(self.chosen), self.by_row, has_positive=has_positive)


class Result(BaseModel):
    """A run that diverged has its `failure`, and no scores."""

    format_version: int = FORMAT_VERSION
    command: str
    seed: int
    date: str
    hardware: dict[str, JsonValue]
    versions: dict[str, str]
    labels: list[str]
    has_positive: bool
    seconds: float
    peak_mb: int | None
    failure: str | None = None
    provenance: dict[str, Any] = {}
    dev: Scores | None = None
    test: Scores | None = None

    def write(self, path: Path) -> None:
        # A field to a line: short enough to read, and a tenth of the size of indented rows.
        fields = self.model_dump(mode="json").items()
        lines = [f"{json.dumps(name)}: {json.dumps(each, separators=(',', ':'))}" for name, each in fields]
        with whole_file(path) as draft:
            draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Result":
        try:
            fields = json.loads(path.read_bytes())
            refuse_newer(path, "result", fields["format_version"], FORMAT_VERSION)
            return cls.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            raise DeadpanError(f"{path} is damaged. Delete it, and its cell will run again.") from error
