"""A study of methods on a user's own data."""

from collections.abc import Sequence
from dataclasses import replace

from deadpan.data.datasets import load_dataset
from deadpan.data.preparation import own_split_spec
from deadpan.data.settings import DataSettings
from deadpan.errors import DeadpanError
from deadpan.studies.study import Settings, Study, System, Table
from deadpan.studies.trials import trials_for
from deadpan.text.ekphrasis import is_ekphrasis
from deadpan.training.config import merged
from deadpan.training.resolve import training_request, training_settings, unused_by
from deadpan.training.settings import Selection

_TEST_SHARE = 0.2
_IN_EVERY_NAME = {"reversal", "source_share"}  # stored cells of all methods are named by these, if given


def comparison(settings: Settings, methods: Sequence[str], *, seeds: int, trials: int) -> Study:
    if seeds < 1 or trials < 0:
        raise DeadpanError(f"Found --seeds {seeds} and --trials {trials}. Give 1 or more, and 0 or more.")
    if varied := sorted(settings.keys() & {"seed", "look_ahead"}):
        raise DeadpanError(f"A study sets {varied[0]} for each run itself. Leave it out.")
    checked = training_settings(dict(settings))
    data = checked.group(DataSettings)
    if not data.data:
        raise DeadpanError("There is no data to compare on. Give a labelled file or a corpus name.")
    given = merged({"split_seed": 0}, _test_set(data), _folding(data), checked.values)
    usual = ["sequential", "mtl", "mtl-lo", "ant", "loant"] if data.source else ["mtl"] if data.aux else []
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
    table = Table(
        title=", ".join(data.data), systems=systems, metric=checked.group(Selection).threshold_metric
    )
    return Study(title="Which method is best", tables=[table], notes=notes)


def method_system(method: str, settings: Settings, *, seeds: int, trials: int) -> System:
    """Without the settings that the method cannot use, so that equal runs are one cell."""
    unused = unused_by(method) - _IN_EVERY_NAME
    own = {name: value for name, value in settings.items() if name not in unused} | {"method": method}
    training_request(training_settings(own))
    return System(name=method, settings=own, seeds=seeds, trials=trials_for(method, trials, own))


def _folding(data: DataSettings) -> Settings:
    """A source that turns `fold` on does so for every method, or their duplicates and splits would differ."""
    options = replace(data.options, columns_required=False)
    folded = any(is_ekphrasis(load_dataset(spec, options).texts) for spec in data.source)
    return {"normaliser": {"fold": True}} if folded else {}


def _test_set(data: DataSettings) -> Settings:
    if data.test or data.test_share:
        return {}
    own = own_split_spec(data.data[0], "test")
    return {"test": own} if own else {"test_share": _TEST_SHARE}
