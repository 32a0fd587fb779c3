"""A study of methods on a user's own data."""

from collections.abc import Sequence
from typing import Any

from deadpan.data.datasets import ReadOptions, load_dataset
from deadpan.data.specs import CorpusSpec, parse_spec
from deadpan.errors import DeadpanError
from deadpan.studies.study import Settings, Study, System, Table
from deadpan.studies.trials import trials_for
from deadpan.text.ekphrasis import is_ekphrasis
from deadpan.training.config import TrainConfig, merged, validated
from deadpan.training.defaults import unused_by, with_method

_TEST_SHARE = 0.2


def comparison(settings: Settings, methods: Sequence[str], *, seeds: int, trials: int) -> Study:
    if seeds < 1 or trials < 0:
        raise DeadpanError(f"Found --seeds {seeds} and --trials {trials}. Give 1 or more, and 0 or more.")
    if varied := sorted(settings.keys() & {"seed", "look_ahead"}):
        raise DeadpanError(f"A study sets {varied[0]} for each run itself. Leave it out.")
    config = validated(TrainConfig, settings)
    if config.data is None:
        raise DeadpanError("There is no data to compare on. Give a labelled file or a corpus name.")
    given: dict[str, Any] = {
        name: value for name, value in config.model_dump(mode="json").items() if name in settings
    }
    given = merged({"split_seed": 0}, _test_set(config), _folding(config), given)
    usual = (
        ["sequential", "mtl", "mtl-lo", "ant", "loant"] if config.source else ["mtl"] if config.aux else []
    )
    names = dict.fromkeys(["single", *(methods or ["svm", *usual])])
    systems = [method_system(name, given, seeds=seeds, trials=trials) for name in names]
    notes = [
        f"Each method with settings to tune had {trials} trials on dev, the first with the defaults."
        if trials > 1
        else "No method was tuned.",
        f"The test set is {given['test']}."
        if given.get("test")
        else f"The test set is a fixed {given['test_share']:.0%} of the rows.",
    ]
    table = Table(title=config.data, systems=systems, metric=config.threshold_metric)
    return Study(title="Which method is best", tables=[table], notes=notes)


def method_system(method: str, settings: Settings, *, seeds: int, trials: int) -> System:
    """Without the settings that the method cannot use, so that equal runs are one cell."""
    validated(TrainConfig, {"method": method})
    unused = unused_by(method)
    own = {name: value for name, value in settings.items() if name not in unused} | {"method": method}
    with_method(validated(TrainConfig, own))
    return System(name=method, settings=own, seeds=seeds, trials=trials_for(method, trials, own))


def _folding(config: TrainConfig) -> Settings:
    """A source that turns `fold` on does so for every method, or their duplicates and splits would differ."""
    options = ReadOptions(config.text_column, config.label_column, config.encoding, columns_required=False)
    folded = any(is_ekphrasis(load_dataset(spec, options).texts) for spec in config.source)
    return {"normaliser": {"fold": True}} if folded else {}


def _test_set(config: TrainConfig) -> Settings:
    if config.test or config.test_share:
        return {}
    spec = parse_spec(str(config.data))
    if isinstance(spec, CorpusSpec) and spec.split in (None, "train") and spec.corpus.holds_out("test"):
        return {"test": f"{spec.corpus.name}:test" + (f"@{spec.column}" if spec.column else "")}
    return {"test_share": _TEST_SHARE}
