import re
from pathlib import Path

import pytest

from benchmarks.figures import PAGES, refreshed
from deadpan.training import pretrain
from deadpan.training.distillation import run as distill
from deadpan.training.methods import METHODS, find_method
from deadpan.training.settings import Stages


def read(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_the_figures_are_those_of_the_result_files(page):
    assert read(page) == refreshed(read(page)), "Run `python -m benchmarks.figures`."


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", read(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_python_guide_runs(model, tmp_path, monkeypatch):
    """With a tiny detector as the built-in one, and the guide's own model as the Hub's."""
    blocks = re.findall(r"```python\n(.*?)```", read(Path("docs/guides/python.md")), re.DOTALL)
    (tmp_path / "examples").symlink_to(Path("examples").absolute())
    monkeypatch.chdir(tmp_path)
    for module in "model.detector", "training.start":
        monkeypatch.setattr(f"deadpan.{module}.BUILT_IN", model)
    monkeypatch.setattr("deadpan.model.hub._download", lambda *_: tmp_path / "model")

    exec("\n".join(blocks), names := {})

    assert len(names["predictions"]) == names["overall"].n == 200
    assert (names["after"].n, names["overall"].labelled) == (50, 60)
    assert min(names["areas"]) > 0
    assert names["shared"].predict("fine") == names["trained"].predict("fine")


def test_every_setting_is_documented():
    page = next(page for page in PAGES if page.name == "settings.md")
    groups = [Stages, *distill.GROUPS, *pretrain.GROUPS, *map(find_method, METHODS)]
    settings = {name for kind in groups for name, field in kind.model_fields.items() if not field.exclude}
    assert not settings - set(re.findall(r"`(\w+)`", read(page)))
