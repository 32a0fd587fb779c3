"""`deadpan.train`. It imports torch only when called, so that the base install can import it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deadpan.errors import needs_extra
from deadpan.model.detector import Detector
from deadpan.training.config import Location, gathered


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

    `settings` are those of docs/reference/settings.md. Arguments win over `config`, and that over `preset`.
    """
    given = {"data": data, "source": source, "aux": aux, "method": method, "encoder": encoder, "dev": dev}
    with needs_extra("train"):
        from deadpan.training.run import run
    settings = gathered(given | settings, config=config, preset=preset)
    run(settings, Path(out), resume=resume, overwrite=overwrite)
    return Detector.load(out)
