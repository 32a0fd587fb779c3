"""The presets are the systems whose scores the committed studies publish."""

import pytest

from deadpan.studies.papers import find_study
from deadpan.training.config import preset_path, read_toml


@pytest.mark.parametrize("name", ["semeval18", "isarcasm", "idat", "arsarcasm-v2"])
def test_a_best_preset_is_the_candidate_that_its_table_reports(name):
    preset, tables = read_toml(preset_path(f"best-{name}")), find_study("recipes", "cpu").tables
    reported = [each.settings for table in tables for each in table.systems if each.name == table.reference]
    assert preset | {"test": preset["data"]} in reported
