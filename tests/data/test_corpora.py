"""Each corpus's layout and traps, on invented rows."""

import itertools
import json
import shutil
from collections import Counter

import pytest

from deadpan.data.datasets import ReadOptions, load_dataset, stream_texts
from deadpan.errors import DeadpanError
from tests.preparing import prepare

WORDS = ["".join(letters) for letters in itertools.product("bdfgk", "aeiou", "lmnp")]
SPLITS = ("train", "dev", "test")


@pytest.fixture(autouse=True)
def lay(tmp_path, monkeypatch):
    """Writes a corpus file, given as lines."""
    monkeypatch.setenv("DEADPAN_DATA", str(tmp_path))
    monkeypatch.setattr("pooch.retrieve", lambda url, *_, **__: pytest.fail(f"downloaded {url}"))

    def write(name, *lines):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")

    return write


def read(spec):
    return [(example.text, example.label) for example in load_dataset(spec).examples]


def numbered(template, start, stop):
    return [template.format(n=n, word=WORDS[n], label=n % 2) for n in range(start, stop)]


def test_semeval_test_text_comes_from_the_input_file(lay):
    header = "Tweet index\tLabel\tTweet text"
    lay(
        "semeval18/SemEval2018-T3_input_test_taskA_emoji.txt",
        "tweet index\ttweet text",
        "2\tOk",
        '1\t"Joy||yay',
    )
    lay("semeval18/SemEval2018-T3_gold_test_taskA_emoji.txt", header, '1\t1\t"Joy||yay #not', "2\t0\tOk")
    lay("semeval18/SemEval2018-T3_gold_test_taskB_emoji.txt", header, '1\t2\t"Joy||yay #not', "2\t0\tOk")
    lay("semeval18/SemEval2018-T3-train-taskB_emoji.txt", header, '1\t1\t"Fun', "2\t3\tHm")
    assert read("semeval18:test") == [('"Joy\n\nyay', "sarcastic"), ("Ok", "literal")]
    assert read("semeval18:test@kind") == [('"Joy\n\nyay', "situational"), ("Ok", "literal")]
    assert read("semeval18@kind") == [('"Fun', "polarity-contrast"), ("Hm", "other-irony")]


def test_ghosh_trains_without_its_hashtags_or_its_own_test_texts(lay):
    lay("ghosh/Train_v1.txt", *numbered('TrainSen\t{label}\t"so {word} #sarcasm', 0, 30))
    lay("ghosh/Test_v1.txt", *numbered('TrainSen\t{label}\t"so {word}', 20, 30))
    data = prepare("ghosh")
    assert sorted(data.tasks[0].train.texts + data.tasks[0].dev.texts) == numbered('"so {word}', 0, 20)
    assert data.test is None


def test_ptacek_loses_its_trailing_space(lay):
    lay("ptacek/ptacek_data_test.csv", "text,sarcasm_label\r", "Great news ,1\r", '"Two\nlines",0\r')
    assert read("ptacek") == [("Great news", "sarcastic"), ("Two\nlines", "literal")]


def test_loant_ptacek_trains_on_dev_and_test_until_it_has_a_training_file(lay):
    def lay_split(split, start, stop):
        lay(
            f"loant-ptacek/{split}.csv",
            "id,text,label,emoji,tag",
            *numbered("{n},{word},{label},,", start, stop),
        )

    lay_split("dev", 0, 20)
    lay_split("test", 20, 40)
    data = prepare("loant-ptacek")
    assert (len(data.tasks[0].train.texts), len(data.tasks[0].dev.texts)) == (36, 4)

    lay_split("train", 40, 60)
    data = prepare("loant-ptacek")
    assert (data.tasks[0].train.texts, data.tasks[0].dev.texts) == (WORDS[40:60], WORDS[:20])


def test_a_rephrase_is_a_literal_text_that_stays_with_its_original(lay):
    sarcastic = numbered("{n},love {word},1,hate {word}", 0, 40)
    literal = numbered("{n},saw {word},0,", 40, 80)
    lay("isarcasmeval/train.En.csv", ",tweet,sarcastic,rephrase", *sarcastic, *literal, "80,,0,")
    lay("isarcasmeval/task_A_En_test.csv", "text,sarcastic", "Unseen,1")
    assert len(read("isarcasmeval")) == 80
    assert read("isarcasmeval@rephrased")[:2] == [("love bal", "sarcastic"), ("hate bal", "literal")]

    as_target = prepare("isarcasmeval@rephrased")
    as_auxiliary = prepare("isarcasmeval", auxiliaries=["isarcasmeval@rephrased"])
    for data in (as_target, as_auxiliary):
        trained_on = {text.split()[1] for task in data.tasks for text in task.train.texts}
        assert trained_on.isdisjoint(text.split()[1] for text in data.tasks[0].dev.texts)


def test_arabic_isarcasmeval_has_dialects(lay):
    lay("isarcasmeval/train.Ar.csv", "id,text,sarcastic,rephrase,dialect", "1,يا سلام,1,هذا سيء,nile")
    assert read("isarcasmeval-ar@dialect") == [("يا سلام", "nile")]
    assert read("isarcasmeval-ar@rephrased") == [("يا سلام", "sarcastic"), ("هذا سيء", "literal")]


def test_idat_has_fixed_splits_of_distinct_texts(lay):
    lines = numbered('{n}\t"سطر\n{word}"\t{label}', 0, 100)
    reposts = numbered("{n}\tسطر {word}! @someone https://t.co/{n}\t{label}", 1, 30)
    lay("idat/training.csv", "\ufeff" + lines[0], *lines[1:], *reposts)
    train, dev, test = (read(f"idat:{split}") for split in SPLITS)
    assert (len(train), len(dev), len(test), len({*train, *dev, *test})) == (82, 8, 10, 100)
    assert ("سطر\nbal", "literal") in train + dev + test
    assert prepare("idat", seed=1).tasks[0].dev == prepare("idat", seed=2).tasks[0].dev


def test_arsarcasm_is_its_own_auxiliary_task(lay):
    header = "tweet,sarcasm,sentiment,dialect"
    sarcastic = numbered('"""يا سلام {word}""",TRUE,NEG,gulf', 0, 10)
    lay("arsarcasm-v2/training_data.csv", header, *sarcastic, *numbered("خبر {word},FALSE,NEU,msa", 10, 20))
    lay("arsarcasm-v2/testing_data.csv", header, "جميل,FALSE,POS,egypt")
    assert read("arsarcasm-v2")[0] == ("يا سلام bal", "sarcastic")
    data = prepare("arsarcasm-v2", auxiliaries=["arsarcasm-v2@dialect", "arsarcasm-v2@sentiment"])
    target, dialect, sentiment = data.tasks
    assert (dialect.name, dialect.labels.names) == ("dialect", ("gulf", "msa"))
    assert (sentiment.name, sentiment.labels.names) == ("sentiment", ("negative", "neutral"))
    assert sorted(dialect.train.texts + dialect.dev.texts) == sorted(target.train.texts)
    assert data.arabic_share > 0.4


def test_arabic_sentiment_loses_its_emoji_and_its_overlap(lay):
    lay("arabic-sentiment/train_Arabic_tweets_negative_20190413.tsv", 'neg\t"يوم💔طويل 😭')
    lay("arabic-sentiment/train_Arabic_tweets_positive_20190413.tsv", "pos\tصباح الخير ❤️")
    lay("arabic-sentiment/test_Arabic_tweets_negative_20190413.tsv", "neg\tتعبت 😭")
    lay("arabic-sentiment/test_Arabic_tweets_positive_20190413.tsv", "pos\tصباح الخير 🌸")
    assert read("arabic-sentiment") == [('"يوم طويل', "negative"), ("صباح الخير", "positive")]
    assert read("arabic-sentiment:test") == [("تعبت", "negative")]


def test_arabic_emotion_has_spaces_in_its_header_and_a_class_named_none(lay):
    lay("arabic-emotion/Emotional-Tone-Dataset.csv", "ID, TWEET, LABEL", '1,"خبر, عادي",none')
    assert read("arabic-emotion") == [("خبر, عادي", "none")]


def test_qadi_loses_its_placeholders(lay):
    lay("qadi/QADI_test.txt", '"شو EMOJI هاد NEWLINE URL\tPL', "ازيك\tEG")
    assert read("qadi") == [('"شو هاد', "PL"), ("ازيك", "EG")]
    assert list(stream_texts("qadi")) == ['"شو هاد', "ازيك"]


def lay_authors(lay, traits):
    lay("pan17-arabic/ar/truth.txt", *(f"{WORDS[n]}:::{traits[n % 2]}" for n in range(40)))
    for author in WORDS[:40]:
        tweets = "".join(f"<document><![CDATA[{author} <{n}>]]></document>" for n in range(3))
        lay(f"pan17-arabic/ar/{author}.xml", f'<author lang="ar"><documents>{tweets}</documents></author>')


def test_pan_splits_by_author_alike_for_every_task_from_a_folder_or_a_zip(lay, tmp_path):
    lay_authors(lay, ["female:::gulf", "male:::egypt"])
    authors = [{text.split()[0] for text, _ in read(f"pan17-arabic:{split}")} for split in SPLITS]
    assert [len(split) for split in authors] == [32, 4, 4]
    assert len(set.union(*authors)) == 40
    variety = read("pan17-arabic@variety")
    assert {label for _, label in variety} == {"gulf", "egypt"}
    assert [text for text, _ in variety] == list(stream_texts("pan17-arabic"))

    folder = tmp_path / "pan17-arabic"
    shutil.make_archive(folder / "ar", "zip", folder, "ar")
    shutil.rmtree(folder / "ar")
    assert read("pan17-arabic@variety") == variety
    with pytest.raises(DeadpanError, match="gives no age, only gender and variety"):
        read("pan17-arabic@age")


@pytest.mark.parametrize("traits", ["male:::{}:::Oman", "male:::Oman:::{}"])
def test_pan_takes_an_age_where_there_is_one(lay, traits):
    lay_authors(lay, [traits.format("Under"), traits.format("25-34")])
    assert {label for _, label in read("pan17-arabic@age")} == {"Under", "25-34"}
    assert {label for _, label in read("pan17-arabic@variety")} == {"Oman"}


@pytest.mark.parametrize("name", ["idat", "ptacek", "pan17-arabic"])
def test_a_corpus_on_request_says_whom_to_ask_and_where_it_goes(name, tmp_path):
    with pytest.raises(DeadpanError, match="Ask ") as error:
        read(name)
    assert str(tmp_path / name) in str(error.value)


def test_a_file_in_another_layout_is_a_plain_error(lay):
    lay("idat/training.csv", "text,label", "نص,1")
    with pytest.raises(DeadpanError, match="does not hold idat in its published layout"):
        read("idat")


def lay_figlang(lay, site, split, *rows):
    labels = ("NOT_SARCASM", "SARCASM")
    lines = (json.dumps({"label": labels[y], "response": text, "context": turns}) for text, y, turns in rows)
    lay(f"figlang-{site}/sarcasm_detection_shared_task_{site}_{split}ing.jsonl", *lines)


def test_figlang_loses_its_placeholders_and_on_request_its_hashtags_and_links(lay):
    lay_figlang(lay, "twitter", "train", ("@USER It ’ s #fine now <URL> __", 0, ["Rain #wet", "@USER Again"]))
    (row,) = load_dataset("figlang-twitter").examples
    assert (row.text, row.label) == ("@user It’s #fine now https://example.com __", "literal")
    assert row.context == ("Rain #wet", "@user Again")
    (row,) = load_dataset("figlang-twitter@untagged").examples
    assert (row.text, row.context) == ("@user It’s now", ("Rain", "@user Again"))


def test_figlang_reddit_loses_the_spaces_that_its_tag_left(lay):
    lay_figlang(lay, "reddit", "test", ("Oh  good ", 1, ["News"]))
    assert read("figlang-reddit:test") == [("Oh good", "sarcastic")]
    assert load_dataset("figlang-reddit:test", ReadOptions(as_published=True)).texts == ["Oh  good "]


def test_the_number_of_turns_says_nothing_in_figlang_reddit(lay):
    lay_figlang(
        lay, "reddit", "train", ("Oh good", 1, ["News", "More", "Rain"]), ("Yes", 0, ["Title", "Sun"])
    )
    assert [row.context for row in load_dataset("figlang-reddit").examples] == [("Rain",), ("Sun",)]
    assert [len(row.context) for row in load_dataset("figlang-reddit@threads").examples] == [3, 2]


def test_figlang_keeps_a_conversation_on_one_side(lay):
    rows = [(f"{word} {end}", n % 2, [word, end]) for n, word in enumerate(WORDS) for end in ("yes", "no")]
    lay_figlang(lay, "reddit", "train", *rows)
    lay_figlang(lay, "reddit", "test", ("Unseen", 1, ["Elsewhere"]))
    data = prepare("figlang-reddit")
    trained_on = {text.split()[0] for text in data.tasks[0].train.texts}
    assert trained_on.isdisjoint(text.split()[0] for text in data.tasks[0].dev.texts)


def test_csc_is_split_by_situation_however_it_is_worded(lay):
    for part, ending, ratings in (("dev", "today", "34"), ("test", "at last", "334")):
        rows = {
            n: {
                "text": {"context": " ".join([*WORDS[n : n + 5], ending]), "response": f"{WORDS[n]} {part}"},
                "annotations": dict(enumerate(ratings)),
            }
            for n in range(0, 100, 5)
        }
        lay(f"csc/CSC_{part}.json", json.dumps(rows))
    situations = [{text.split()[0] for text, _ in read(f"csc:{split}")} for split in SPLITS]
    assert [len(split) for split in situations] == [16, 2, 2]
    assert {(text.split()[1], label) for text, label in read("csc")} == {
        ("dev", "sarcastic"),
        ("test", "literal"),
    }
    assert all(row.context[0].startswith(row.text[:3]) for row in load_dataset("csc").examples)


def test_saudi_irony_gets_its_emoji_back_and_can_be_balanced_within_key_words(lay):
    labels = ['"\nليست تهكم"', '"تهكم\n"']
    lines = [f"{n},اطقطق {word} :joy:,{labels[n % 4 > 0]}" for n, word in enumerate(WORDS)]
    lines += [
        f"{n},{word} والشكر :shrug:ud:female_sign:,{labels[n % 4 == 0]}" for n, word in enumerate(WORDS)
    ]
    lay("saudi-irony/SaudiIrony.csv", "Tweet ID,Tweets,Final Annotation", *lines, *lines[:20])
    everything = [row for split in SPLITS for row in read(f"saudi-irony:{split}")]
    assert len(everything) == 200
    assert ("اطقطق bam 😂", "sarcastic") in everything
    assert not any(":" in text or "ud" in text for text, _ in everything)

    balanced = read("saudi-irony@balanced")
    counts = Counter(("اطقطق" in text, label) for text, label in balanced)
    assert counts[True, "sarcastic"] == counts[True, "literal"] > 10
    assert counts[False, "sarcastic"] == counts[False, "literal"] > 10
    assert set(balanced) < set(read("saudi-irony"))


def test_goemotions_gets_names_that_depend_on_the_text_alone(lay):
    lines = [
        '"Ask ""[NAME]"" now "\t17\ta',
        "Mixed [RELIGION]\t1,27\tb",
        *numbered("[NAME] {word}\t27\tc", 0, 30),
    ]
    lay("goemotions/train.tsv", *lines)
    lay("goemotions/dev.tsv", *reversed(lines))
    presumed = read("goemotions@sarcasm")
    assert presumed == read("goemotions:dev@sarcasm")[::-1]
    assert {label for _, label in presumed} == {"literal"}
    assert not any("[" in text for text, _ in presumed)
    assert len({text.split()[0] for text, _ in presumed}) > 10
    assert read("goemotions")[:2] == [(presumed[0][0], "joy"), (presumed[2][0], "neutral")]


def test_tweeteval_loses_its_escapes_and_spare_quotes(lay):
    lay("tweeteval-sentiment/val_text.txt", r'"It\u2019s ""fine""\u002c ok" ', '@user See you" ')
    lay("tweeteval-sentiment/val_labels.txt", "2", "1")
    lay("tweeteval-sentiment/test_text.txt", '"Soon" they\u2028said ')
    lay("tweeteval-sentiment/test_labels.txt", "0")
    assert read("tweeteval-sentiment") + read("tweeteval-sentiment:test") == [
        ('It’s "fine", ok', "positive"),
        ("@user See you", "neutral"),
        ('"Soon" they\u2028said', "negative"),
    ]
    assert {label for _, label in read("tweeteval-sentiment@sarcasm")} == {"literal"}
