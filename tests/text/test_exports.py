import html
import json
import random

import pytest

from deadpan import Detector
from deadpan.text.normaliser import Normaliser

normalise = Normaliser()

FORMS = [
    "RT @tram_news: {}",
    "rt @a: MT @b_2: via @c {}",
    "RT @kim : {}",
    "“@kim: {}”",
    "{} (via @tram_news)",
    ".@kim @lee.bsky.social, {}",
    "Replying to @kim @lee and 2 others\n{}",
    "ردًا على @kim\n{}",
    "/u/night-owl {}",
    "<@U02AB3CD> {}",
    "7/9/25, 8:05 PM - +44 7700 900123: {} <This message was edited>",
    "\u200e[07.09.25, 20:05:11] ~ Lee Chan: {}",
    "[8:05\u202fpm, 07/09/2025] Lee: {}",
    "٧\u200f/٩\u200f/٢٠٢٥، ٨:٠٥ م - أم ليلى: {}",
    "Lee Chan, [7 Sep 2025 at 20:05:11]:\n{}",
    "night owl — Yesterday at 8:05 PM\n{}",
    "[07-Sep-25 08:05 PM] lee#0420\n{}",
    "Sep 7, 2025, 8:05 PM | Lee: {}",
    "lee#0420: {} (edited)",
    "Lee Chan  [8:05 PM]\n{}",
    "Lee Chan\n8:05 PM\n{}",
    "[20:05] Lee: {}",
    "20:05:11 <@lee_> {}",
    "<lee> {}",
    "2025-09-07T20:05:11Z\tlee\t{}",
    "20:05:11 From Lee Chan to Everyone: {}",
    '<div class="md"><P>{}<br/></P></div><!-- end -->',
    "<a href='https://example.org/?a=1' rel=nofollow><b>{}</b></a>",
    "<!DOCTYPE html><head><style>p {{margin: 0}}</style></head><section>{}<o:p></o:p></section>",
    "<![CDATA[{}]]>",
    "```text\n{}\n```\n---",
    "{}_x000D_\n",
    "**{}**",
    "_{}_",
    "~~{}~~",
    "&gt; {}",
    ">!{}!<",
    "## {}",
    "[{}](https://example.org/a_(b))",
    "<https://example.org|{}>",
    "{}\\r\\n",
]


def misread(encoding):
    """As Windows does it, which keeps a byte that the encoding lacks."""
    table = [bytes([byte]).decode(encoding, "ignore") or chr(byte) for byte in range(256)]
    return lambda text: "".join(table[byte] for byte in text.encode())


EXPORTS = {form: form.format for form in FORMS} | {
    "HTML": lambda text: html.escape(text).replace("\n", "<br>"),
    "JSON": lambda text: json.dumps(text)[1:-1],
    "JSON twice": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "Python's escapes": lambda text: text.encode("unicode_escape").decode(),
    "R's escapes": lambda text: "".join(each if each.isascii() else f"<U+{ord(each):04X}>" for each in text),
    "printed bytes": lambda text: str(f"RT @kim: {text}".encode()),
    "Latin-1": misread("latin-1"),
    "Windows-1252 twice": lambda text: misread("cp1252")(misread("cp1252")(text)),
    "Windows-1256": misread("cp1256"),
    "curly quotes": lambda text: text.replace("'", "’").replace('"', "”"),
    "a Persian keyboard": lambda text: text.translate(str.maketrans("يىك25", "ییک۲۵")),
    "no hamza": lambda text: text.translate(str.maketrans("أإآؤئة25", "اااويه٢٥")),
}
ENGLISH = """Oh GREAT the tram's late again, "lovely" café 25 minutes... wow!!! :) <3 & #MondayMood @kim 🙄
    👍🏽 f**k 10:30 well-made thanks? Me: https://example.org/a"""
ARABIC = "يا سلام على الخدمة، أحسن إنجاز الآن رائع مسؤول كالعادة و 25 دقيقة؟ شكرًا 😒 #يوم_جميل"


def posts(count):
    chance = random.Random(0)
    for _ in range(count):
        words = chance.choices(chance.choice([ENGLISH, ARABIC]).split(), k=chance.randint(3, 9))
        yield "".join(word + chance.choice("      \n") for word in words).strip()


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_a_post_reads_the_same_however_it_was_exported(export):
    for post in posts(500):
        typed = normalise(post)
        assert normalise(export(post)) == typed == normalise(typed), post


def test_no_export_moves_a_score_of_the_built_in_detector():
    chance, detector, typed = random.Random(0), Detector.load(), list(posts(500))
    exported = [chance.choice(list(EXPORTS.values()))(post) for post in typed]
    before, after = ([each.score for each in detector.predict(texts)] for texts in (typed, exported))
    assert after == pytest.approx(before, abs=0.001)


@pytest.mark.parametrize(
    ("exported", "typed"),
    [
        ("so <i>very</i> **kind**, _truly_ `kind`", "so very kind, truly kind"),
        ("<ul><li>wet</li><li>cold</li></ul>", "- wet\n- cold"),
        ('fun <img class="emoji" alt="🙄" src="a.png">', "fun 🙄"),
        ("fun :roll_eyes: :+1:", "fun 🙄 👍"),
        ("ask u/night_owl", "ask @kim"),
        ("don\x92t", "don't"),
        ("so â€œquickâ€, really", 'so "quick", really'),
        ('<a href="/a" download>get it</a> [here](page2)', "get it here"),
        ("Monday 9:00\nso fun", "Monday 9:00 so fun"),
        ("wait — what -- now", "wait - what - now"),
        ("1/2/25, 9:00 - Lee: wet\n1/2/25, 9:01 - Kim: cold", "wet cold"),
    ],
)
def test_markup_inside_a_post_goes_too(exported, typed):
    assert normalise(exported) == normalise(typed)


@pytest.mark.parametrize(
    "text",
    [
        "Me: early night. Also me: one more episode",
        "RT if you love queues",
        "MT Everest was easier",
        "we flew via Rome",
        "@user's dog bit me",
        "10:30 - meeting: pointless",
        "Today 5:30 - gym: legs",
        "[2:10] the best part: silence",
        "7/9/25 was a fine day: rain",
        "<3 you, 5 < 6 and 7 > 2",
        "if a<b and c>d then",
        "<sigh> here we go",
        ">_< ouch >:(",
        ">5 people came",
        "2*3*4 = 2 * 12, f**k that s**t",
        "*_* so shiny *_*",
        "-_- fine -_-",
        "my_file_name and __init__.py",
        "[sic](sort of)",
        r"saved to C:\new\table \o/",
        "b'day cake's gone",
        "and/or 40 km/s at 3 MB /s, then dir /s",
        "CAFÉ... naïve señor à Noël",
        "note:fire:1 at 10:30:15",
    ],
)
def test_a_post_that_only_looks_exported_is_left_alone(text):
    assert normalise(text) == text


def test_a_capital_with_an_accent_is_no_garble():
    assert normalise("CAFÉ… JOSÉ’S") == "CAFÉ... JOSÉ'S"


def test_the_first_rules_read_an_export_as_it_is():
    text = "RT @user: <b>“أهلا”</b> **٣** caf\\xe9 Ã§ /s"
    assert Normaliser(rules=1)(text) == text
