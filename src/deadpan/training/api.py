"""`deadpan.train`. It imports torch only when called, so that the base install can import it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deadpan.data.lending import Data, is_many, lending, spec_of
from deadpan.errors import needs_extra
from deadpan.model.detector import Detector
from deadpan.training.config import Location, gathered

_DATA_SETTINGS = ("data", "source", "aux", "dev", "test", "exclude")


def train(
    data: Data | Sequence[Data] | None = None,
    out: Location = "model",
    *,
    source: Data | Sequence[Data] | None = None,
    aux: Data | Sequence[Data] | None = None,
    method: str | None = None,
    encoder: Location | None = None,
    start_from: Location | None = None,
    dev: Data | None = None,
    config: Location | None = None,
    preset: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Detector:
    """Train a detector on `data`, a labelled file, frame or corpus, and save it in the folder `out`.

    `settings` are those of docs/reference/settings.md. Arguments win over `config`, and that over `preset`.
    """
    given = {"data": data, "source": source, "aux": aux, "method": method, "encoder": encoder, "dev": dev}
    given["start_from"] = start_from
    with needs_extra("train"):
        from deadpan.training.run import run
    with lending():
        settings = gathered(_with_specs(given | settings), config=config, preset=preset)
        run(settings, Path(out), resume=resume, overwrite=overwrite)
    return Detector.load(Path(out))


def _with_specs(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """With a name in the place of each frame."""
    named = dict(settings)
    for name, value in settings.items():
        if name == "pretrain" and isinstance(value, Mapping):
            named[name] = _with_specs(value, "pretrain.")
        elif name in _DATA_SETTINGS and value is not None:
            role = prefix + name
            named[name] = [spec_of(each, role) for each in value] if is_many(value) else spec_of(value, role)
    return named
