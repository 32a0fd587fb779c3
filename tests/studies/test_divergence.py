import json
from collections import Counter
from math import log
from pathlib import Path

import pytest

from deadpan.studies.divergence import Pair, count_words, divergences
from deadpan.studies.plots import divergence_against_gain, divergence_matrix


@pytest.fixture(autouse=True)
def two_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("Rain, rain!\n@kim rain #sun #not\nfog 12\n")
    Path("b.txt").write_text("rain sun @sam\nhail hail hail\n")


def test_divergence_is_kl_over_the_shared_words(cli):
    forth, back = json.loads(cli("analyse", "divergence", "a.txt", "b.txt", "--json").out)["pairs"]
    # Over (rain, sun), a is (3/4, 1/4) and b is (1/2, 1/2).
    assert (forth["source"], forth["target"], forth["shared_words"]) == ("a.txt", "b.txt", 2)
    assert forth["divergence"] == pytest.approx(3 / 4 * log(3 / 2) + 1 / 4 * log(1 / 2))
    assert back["divergence"] == pytest.approx(1 / 2 * log(2 / 3) + 1 / 2 * log(2))


def test_size_alone_is_no_divergence():
    pairs = divergences({"small": Counter(rain=1, sun=2), "large": Counter(rain=100, sun=200)})
    assert [pair.divergence for pair in pairs] == [0, 0]


def test_a_prepared_set_counts_as_its_raw_twin():
    Path("raw.txt").write_text("@kim I don't mind, nooo way\n" * 2500)
    Path("prepared.txt").write_text("<user> i do not mind , no <elongated> way\n" * 2500)
    raw, prepared = count_words(["raw.txt", "prepared.txt"]).values()
    assert raw == prepared
    assert raw["not"] == 2500


def test_gains_join_the_table_and_the_plot(cli):
    Path("gains.csv").write_text("Source,Target,Gain\na.txt,b.txt,3.5\n")
    outcome = cli("analyse", "divergence", "a.txt", "b.txt", "--gains", "gains.csv", "--plot", "gains.svg")
    assert outcome.out.splitlines()[1].split() == ["a.txt", "b.txt", "0.131", "2", "3.5"]
    assert "not the LOANT paper's" in outcome.out
    assert "a.txt → b.txt" in Path("gains.svg").read_text(encoding="utf-8")


def test_plots_put_each_pair_in_its_place():
    pairs = [Pair("a", "b", 0.1, 2, gain=3.5), Pair("b", "a", 0.2, 2)]
    assert divergence_matrix(pairs).axes[0].images[0].get_array().tolist() == [[0, 0.1], [0.2, 0]]
    (point,) = divergence_against_gain(pairs).axes[0].collections
    assert point.get_offsets().tolist() == [[0.1, 3.5]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("from,to,gain\na.txt,b.txt,1\n", "Name them source, target and gain"),
        ("source,target,gain\n", "no rows"),
        ("source,target,gain\na.txt,c.txt,1\n", "line 2: 'a.txt' and 'c.txt'"),
        ("source,target,gain\na.txt,b.txt,big\n", "line 2: the gain is 'big'"),
        ("source,target,gain\na.txt,b.txt,1\na.txt,b.txt,2\n", "line 3: a second gain"),
    ],
)
def test_a_faulty_gains_table_is_explained(cli, table, message):
    Path("gains.csv").write_text(table)
    outcome = cli("analyse", "divergence", "a.txt", "b.txt", "--gains", "gains.csv")
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize(("other", "message"), [("a.txt", "two or more"), ("c.txt", "no word in common")])
def test_sets_that_cannot_be_compared_are_refused(cli, other, message):
    Path("c.txt").write_text("مطر وشمس\n", encoding="utf-8")
    outcome = cli("analyse", "divergence", "a.txt", other)
    assert outcome.status == 2
    assert message in outcome.err
