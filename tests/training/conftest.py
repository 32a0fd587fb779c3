import pytest

from deadpan.training import loop
from deadpan.training.loop import Trainer


@pytest.fixture
def stop_at(monkeypatch):
    """Make the next run stop as Ctrl-C would, when its `job` reaches `step`."""
    monkeypatch.setitem(loop._SECONDS_BETWEEN_CHECKPOINTS, "cuda", 0)

    def arm(step, job="train"):
        original = Trainer.step

        def stopping(self, now):
            if (self.job.name, now) == (job, step):
                monkeypatch.setattr(Trainer, "step", original)
                raise KeyboardInterrupt
            return original(self, now)

        monkeypatch.setattr(Trainer, "step", stopping)
        return pytest.raises(KeyboardInterrupt)

    return arm
