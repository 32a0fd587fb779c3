import time

import pytest
from emoji import EMOJI_DATA
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from deadpan.text.normaliser import Normaliser, duplicate_key

normalise, fold = Normaliser(), Normaliser(fold=True)
both_settings = pytest.mark.parametrize("normaliser", [normalise, fold], ids=["plain", "fold"])


@pytest.mark.parametrize(
    "text",
    [
        'Oh, GREAT. Another "quick" meeting?!',
        "expert boxing at 10:30 :P",
        "mail a@example.com",
        "agent 007 won 1000000 by a .5 lead ;)",
        "nice </s> [SEP] <pad>",
        "this&notthat; R&D",
        "awww.so sweet",
        "شيء جميل جدا",
        "café ♪ 東京",
        "only 2½ hours late ¯\\_(ツ)_/¯",
    ],
)
def test_what_carries_meaning_is_left_alone(text):
    assert normalise(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("thanks @sam_k", "thanks @user"),
        ("thanks @SAM9", "thanks @user"),
        ("so @a @b @c thanks,@d", "so @user thanks,@user"),
        ("see (https://example.com/a?b=1#not), or WWW.example.com.", "see (http), or http."),
        ("lookhttp://example.com", "look http"),
        ("https://t.co/aB1جميل pic.twitter.com/aB1,sure", "http جميل http,sure"),
        ("https://t.co/aB1https://t.co/cD2#fun", "http http # fun"),
        ("https://t.co/aB1?amp=1 https://example.com/wiki/زحمة ok", "http http ok"),
        ("شكرا@kim_9على الزحمة", "شكرا @user علي الزحمه"),
        ("hi @سمير @josé", "hi @user"),
        ("don\u00b4t", "don't"),
        ("جم\ufe7aيل", "جميل"),
        ("يا سلام على الزحمة 😒 https://example.com/a", "يا سلام علي الزحمه unamused face http"),
        ("&quot;fun&quot; &amp; games", '"fun" & games'),
        ("it&#39;s &amp;amp;amp; &amp;lt;3 &#x1F644;", "it's & <3 face with rolling eyes"),
        ("#MondayBlues#NASARocks #top_10tips", "# Monday Blues # NASA Rocks # top 10 tips"),
        ("#زحمة_الصباح", "# زحمه الصباح"),
        ("sooooooo fun!!!!!!! hahahahahaha", "sooo fun!!! hahaha"),
        ("جمييييييل", "جميييل"),
        (" a\t\r\nb\u00a0\u2028 c\0\x07\u200b ", "a b c"),
        ("so fun \ud83d", "so fun"),
        ("𝐬𝐮𝐫𝐞… cafe\u0301", "sure... café"),
        ("\ufefb", "لا"),
        ("\u0627\u0654نا", "انا"),
        ("\u0670\u0640", ""),
    ],
)
def test_noise_gets_one_short_form(text, expected):
    assert normalise(text) == expected


@pytest.mark.parametrize("spelling", ["جَمِيل", "جمـــيل", "\u200fجميل", "\ufe9f\ufee4\ufef4\ufede"])
def test_arabic_spellings_are_one_word(spelling):
    assert normalise(spelling) == "جميل"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("great 🙄", "great face with rolling eyes"),
        ("great🙄🙄", "great face with rolling eyes face with rolling eyes"),
        ("🔥 🔥🔥🔥🔥!", "fire fire!"),
        ("جميل 🤦\u200d♀\ufe0f", "جميل woman facepalming"),
        ("🤦 🏽 \u200d ♀ \ufe0f", "woman facepalming"),
        ("👍🏿", "thumbs up"),
        ("🇪🇬🇯🇴", "egypt jordan"),
        ("🔥\u200d🍕", "fire pizza"),
        ("👩👩\u200d🚀", "woman woman astronaut"),
    ],
)
def test_emoji_become_their_names(text, expected):
    assert normalise(text) == expected


def test_every_emoji_is_named_and_differently():
    plain = [emoji for emoji, facts in EMOJI_DATA.items() if "skin_tone" not in facts["en"]]
    names = {normalise(emoji) for emoji in plain}
    assert len(names) == len({EMOJI_DATA[emoji]["en"] for emoji in plain})
    assert all(max(normalise(emoji), default="") <= "”" for emoji in EMOJI_DATA)


@both_settings
@pytest.mark.parametrize(
    ("marked", "unmarked"),
    [
        ("great #sarcasm", "great"),
        ("#Irony great", "great"),
        ("great #NOT day", "great day"),
        ("great#not", "great"),
        ("great #not#sarcasm #SarcasticTweet ", "great"),
        ("great #nooooot #sarcasmm", "great"),
        ("great #not#fun", "great #fun"),
        ("great #ironic.", "great."),
        ("great #not !", "great!"),
        ("great. #not.", "great."),
        ("#sarcastic, great", "great"),
        ("great (#sarcasm) day", "great day"),
        ("great (#not, #sarcasm) day", "great day"),
        ('great "#sarcasm" day *#not*', "great day"),
        ('"great" #not "day"', '"great" "day"'),
        ("great ##sarcasm", "great"),
        ("#Irony: great", "great"),
        ("#sarcasm - great", "great"),
        ("#not :) great :| #not", ":) great :|"),
        ("great - #sarcasm", "great"),
        ("great, #not", "great"),
        ("great, #not!", "great!"),
        ("well , #not , great", "well, great"),
        ("great . <hashtag> not </hashtag> .", "great."),
        ("رائع، #سخرية", "رائع"),
        ("great https://t.co/aB1#not", "great https://t.co/aB1"),
        ("great (#not really)", "great (really)"),
        ('"great #yeah_right"', '"great"'),
        ("great 🙄#not🔥", "great 🙄🔥"),
        ("great ＃ｎｏｔ #sar\u200bcasm &#35;irony", "great"),
        ("great <hashtag> not <elongated> </hashtag> <hashtag> sarcastic tweet </hashtag>", "great"),
        ("رائع #سخرية #تَهَكُّم #مسخـــره", "رائع"),
    ],
)
def test_markers_leave_no_trace(normaliser, marked, unmarked):
    assert normaliser(marked) == normaliser(unmarked)


def test_words_that_only_resemble_markers_stay():
    assert normalise("not irony #nothing #notes #NotAgain") == "not irony # nothing # notes # Not Again"


def test_markers_are_a_setting_that_survives_json():
    saved = Normaliser(marker_hashtags=("#JK",)).model_dump_json()
    assert Normaliser.model_validate_json(saved)("fine #jk #not") == "fine # not"
    with pytest.raises(ValidationError):
        Normaliser(markers=())


@pytest.mark.parametrize(
    ("prepared", "expected"),
    [
        (
            "hi <user> <user> it ' s <allcaps> so good </allcaps> ! <repeated> <url>",
            "hi @user it's SO GOOD!!! http",
        ),
        (
            "well , so <elongated> fun <hashtag> monday blues </hashtag> <wink>",
            "well, sooo fun # monday blues ;)",
        ),
        ("<number> hours at <time> for <money> . <repeated>", "5 hours at 5:00 for $5..."),
        ("yay <hashtag> fun <elongated> </hashtag> sigh <emphasis>", "yay # funnn sigh"),
    ],
)
def test_ekphrasis_tags_get_the_forms_of_raw_text(prepared, expected):
    assert normalise(prepared) == expected


PAIRS = [
    (
        "@Kim I don't LOVE 7am... #MondayBlues",
        "<user> i do not <allcaps> love </allcaps> <time> . <repeated> <hashtag> monday blues </hashtag>",
    ),
    ('A "well-made" plan (ha) & it\'s $4.50?!?', "a well made plan ha and it ' s <money> ? ! <repeated>"),
    ("Woaaaah, 90% off on Jan 24th :-)", "woah <elongated> , <percent> off on <date> <happy>"),
    ("DON'T wait 25mins", "<allcaps> don </allcaps> ' <allcaps> t </allcaps> wait 2 5 mins"),
    ("*sigh* d*mn 😒😒 24/7", "sigh <emphasis> dmn <censored> 😒 😒 <number> / <number>"),
]


@pytest.mark.parametrize(("raw", "prepared"), PAIRS)
def test_folding_hides_which_text_was_prepared(raw, prepared):
    assert normalise(raw) != normalise(prepared)
    assert fold(raw) == fold(prepared)


def test_folding_keeps_what_ekphrasis_keeps():
    assert fold("Sooo GLAD, Kim!! Really? ;-) 🔥") == "sooo GLAD, kim!!! really? ;) fire"
    assert fold("thanks <3 >:)") == fold("thanks <heart> <devil>") == "thanks <3 >:)"


def key(text):
    return duplicate_key(normalise(text))


@pytest.mark.parametrize(
    "copy",
    [
        "I CAN'T  WAIT -- so fun!!! #ihatemondays",
        "@kim i can’t wait, sooooo fun #IHateMondays https://example.com",
        "<user> i can not wait . so <elongated> fun <hashtag> i hate mondays </hashtag>",
    ],
)
def test_copies_share_a_key(copy):
    assert key(copy) == key("I can't wait. So fun #ihatemondays #not")


def test_different_posts_have_different_keys():
    posts = ["🙄", "😍", "!!!", "???", ":)", ":(", "@kim", "http://example.com", "bus 12", "bus 13", "رائع"]
    keys = {duplicate_key(Normaliser(rules=1)(post)) for post in posts}
    assert len(keys) == len(posts)
    assert "" not in keys


FRAGMENTS = [
    *"  aaoSTD5019#@&;:.,!?'’\"()<>/_-*$%\0\n\u200b\u200d\u0301\u0640\u064e\u0654\ufe0f\u20e3اİß…🙄🏽♀🇪🇬",
    *["not", "#not", "sarcasm", "amp;", "&amp;", "&#", "lt;", "http://", "www.", "n't", " ' s", "am", "may "],
    *["<user>", "<number>", " <repeated>", " <elongated>", "<hashtag> ", " </hashtag>", "<allcaps> "],
    *[" </allcaps>", "https://t.co/", "½", "¯", "\u00b4"],
    *[
        "RT ",
        "via ",
        "/s",
        "\\",
        "\\n",
        "\\xc3",
        "<b>",
        "<br>",
        "**",
        "[",
        "](/a)",
        "b'",
        "Ã",
        "©",
        "u/sam",
        "“",
    ],
    *["1/2/24, ", "5:41", " - ", "Sam: ", "[deleted]", ":fire:", "ی", "٣", "`", "—"],
]


@both_settings
@settings(max_examples=500)
@given(text=st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
def test_normalising_twice_changes_nothing(normaliser, text):
    once = normaliser(text)
    assert normaliser(once) == once
    assert once == " ".join(once.split())


@pytest.mark.parametrize(
    ("opening", "unit"),
    [
        ("#", "ha"),
        ("#", "aB1"),
        ("&", "amp;"),
        ("a", "\u0301\u0316"),
        ("http://", ".,;"),
        ("🙄", " "),
        ("", "🙄\u200d"),
        ("", "#not "),
        ("", "#"),
        ("", "a, #not . "),
        ("", "<hashtag> "),
        ("", "ab@"),
        ("", "1."),
        ("", "! ?"),
        *[
            ("", unit)
            for unit in ("\\", "\\x41", "Ã©", "Ã¿ÿ", "ط€", "RT @a: ", "@a.b", "via @a ", "/s ", "> ", "# ")
        ],
        *[
            ("", unit)
            for unit in ("*a ", "_a_b ", "**", "[a", "[a](/", "<a b=", "<img ", "<s>", ">!", ":a", "<!--")
        ],
        *[("5:41 <b>*a* [", unit) for unit in (" ", "\n", " \n", "1/2/24, 5:41 - ", "A\n", "Sam ")],
        *[
            (opening, " ")
            for opening in ("Replying to @a", "b'", "*", '"@a: ', "<a", "Sam — 5:41\n", "via @a")
        ],
        *[
            ("<a", " b=c"),
            ("*a", "*a"),
            ("a/s", "\n# "),
            ("", "<http://a"),
            ("", "A:\\"),
            ("", "\n5:41 From"),
        ],
    ],
)
def test_long_input_takes_linear_time(opening, unit):
    text = opening + unit * (200_000 // len(unit))
    start = time.process_time()
    duplicate_key(fold(text))
    Normaliser(honour_tags=True).tag_in(text)
    assert time.process_time() - start < 3  # a quadratic rule takes minutes


@pytest.mark.parametrize(
    "text", ["Fine, thanks https://example.com/a", "www.example.org Fine, thanks", "Fine <url> , thanks"]
)
def test_links_can_be_dropped_without_trace(text):
    assert Normaliser(drop_links=True)(text) == "Fine, thanks" != normalise(text)
