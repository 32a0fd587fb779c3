"""`deadpan.train`. It imports torch only when called, so that the base install can import it."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from deadpan.errors import needs_extra
from deadpan.model.detector import Detector
from deadpan.training.config import TrainConfig, merged, preset_path, read_toml, validated

Location = str | PathLike[str]


def train(
    data: Location | None = None,
    out: Location = "model",
    *,
    source: Location | Sequence[Location] | None = None,
    aux: Location | Sequence[Location] | None = None,
    method: str | None = None,
    encoder: Location | None = None,
    dev: Location | None = None,
    config: Location | None = None,
    preset: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Detector:
    """Train a detector on `data`, a labelled file or a corpus name, and save it in the folder `out`.

    `settings` are those of docs/settings.md. Arguments win over `config`, and that over `preset`.
    """
    given = {"data": data, "source": source, "aux": aux, "method": method, "encoder": encoder, "dev": dev}
    resolved = train_config(given | settings, config=config, preset=preset)
    with needs_extra("train"):
        from deadpan.training.run import run
    run(resolved, Path(out), resume=resume, overwrite=overwrite)
    return Detector.load(out)


def train_config(settings: dict[str, Any], *, config: Location | None, preset: str | None) -> TrainConfig:
    files = [preset and preset_path(preset), config]
    return validated(TrainConfig, merged(*(read_toml(file) for file in files if file), settings))
