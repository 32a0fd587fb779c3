import pytest

from deadpan.text.ekphrasis import is_ekphrasis
from deadpan.text.language import arabic_share, language_of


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


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Oh great, another Monday", "English"),
        ("Lovely crème brûlée at the café", "English"),
        ("la la la, van broke down", "English"),
        ("يا سلام، ال wifi وقع تاني", "Arabic"),
        ("شگد حلو الجو، چان لازم نطلع", "Arabic"),
        ("Super, le train est encore en retard", "other"),
        ("Toll, der Zug ist schon wieder weg", "other"),
        ("چه روز خوبی، باز هم اتوبوس دیر کرد", "other"),
        ("Endlich wieder Stau", "other"),
        ("obrigado pela paciência", "other"),
        ("بجلی پھر چلی گئی", "other"),
        ("el 2akl kan 7elw awi", "other"),
        ("yalla habibi enta fein", "other"),
        ("3rd delay 2day, 7hrs b4 takeoff", "English"),
        ("Las Vegas", "English"),
        ("inshallah the bus will come, habibi", "English"),
        ("الخدمة عندکم ممتازة وهذا یکفی", "Arabic"),
        ("جميل جدا #ThrowbackThursdayAgain", "Arabic"),
        ("7/9/25, 20:05 - Leila Haddad Mansour: تمام", "Arabic"),
        ("يا سلام".encode().decode("latin-1"), "Arabic"),
        ("Отлично, опять понедельник", "other"),
        ("太好了，又是星期一", "other"),
        ("🙄 100% @sam https://example.com", None),
    ],
)
def test_a_texts_language(text, language):
    assert language_of(text) == language
