import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

import deadpan
from deadpan.cli import main
from tests import tiny
from tests.conversations import conversations, write_conversations

# Threads only slow tiny models down, and badly so on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run the `deadpan` command in this process."""

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """A folder with target.csv, dev.csv, source.csv and topic.csv."""
    folder = tmp_path_factory.mktemp("files")
    rows = tiny.posts(400)
    tiny.write_csv(folder / "target.csv", rows[:300])
    tiny.write_csv(folder / "dev.csv", rows[300:])
    tiny.write_csv(folder / "source.csv", tiny.posts(300, opening="my", labels="01"))
    tiny.write_csv(folder / "topic.csv", tiny.topics(300))
    return folder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return tiny.make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def model(tmp_path_factory, files, encoder):
    """The folder of a detector that has learnt the invented posts, and their topics. Do not change it."""
    out = tmp_path_factory.mktemp("trained") / "model"
    data = {
        "method": "loant",
        "source": files / "source.csv",
        "aux": files / "topic.csv",
        "dev": files / "dev.csv",
    }
    deadpan.train(files / "target.csv", out, encoder=encoder, **data, **tiny.LEARNS | {"max_steps": 150})
    return out


@pytest.fixture(scope="session")
def context_model(tmp_path_factory, encoder):
    """The folder of a detector that has learnt the invented conversations, from their column `before`."""
    folder = tmp_path_factory.mktemp("conversations")
    data = write_conversations(folder / "train.csv", conversations(700)[:500])
    settings = tiny.LEARNS | {"max_steps": 150, "check_every": 75, "quantise": "false", "encoder": encoder}
    arguments = ["train", data, "--context-column", "before", "--out", folder / "model"]
    arguments += [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    assert not stop.value.code
    return folder / "model"


@pytest.fixture
def train(tmp_path, files, encoder):
    """`deadpan.train` for a few steps on the invented posts, into `tmp_path / out`."""

    def run(out="model", **settings):
        usual = {"data": files / "target.csv", "encoder": encoder, **tiny.QUICK}
        return deadpan.train(out=tmp_path / out, **usual | settings)

    return run
