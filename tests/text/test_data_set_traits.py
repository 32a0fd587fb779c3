import pytest

from deadpan.text.ekphrasis import is_ekphrasis
from deadpan.text.language import arabic_share


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["<user> oh good . <repeated>", "it ' s late", "the bus is here"], True),
        (["@kim Oh good...", "It's late"], False),
        (["<user> Oh good... <url>", "It's late"], False),
        (["all in lower case"] * 99 + ["the <time> element"], False),
        ([], False),
    ],
)
def test_prepared_sets_are_told_from_raw_ones(texts, expected):
    assert is_ekphrasis(texts) is expected


def test_links_and_mentions_are_not_latin_text():
    arabic = "@a_long_latin_name رائع https://example.com/a/long/path"
    assert arabic_share([arabic, "<user> لا <url>", "we said مرحبا and left", "🙄 ١٢٣"]) == 0.5
    assert arabic_share([]) == 0


def test_a_sorted_file_is_sampled_throughout():
    assert arabic_share(["fine"] * 30_000 + ["رائع"] * 10_000) == pytest.approx(0.25, abs=0.01)
