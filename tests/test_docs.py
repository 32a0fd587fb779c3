import re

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


def test_every_setting_is_documented():
    page = next(page for page in PAGES if page.name == "settings.md")
    groups = [Stages, *distill.GROUPS, *pretrain.GROUPS, *map(find_method, METHODS)]
    settings = {name for kind in groups for name, field in kind.model_fields.items() if not field.exclude}
    assert not settings - set(re.findall(r"`(\w+)`", read(page)))
