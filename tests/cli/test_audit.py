"""`deadpan audit` and training's quick check, on invented posts with faults put in."""

import itertools
import json
import random
from pathlib import Path

import pytest

from deadpan.training.resolve import training_request, training_settings
from deadpan.training.run import read_data
from tests.tiny import write_csv

SAMPLE = Path(__file__).parents[1] / "formats" / "audit-v1.json"
WORDS = ["".join(letters) for letters in itertools.product("bdfgklmn", "aeiou", "lmnprs")]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DEADPAN_DATA", str(tmp_path / "corpora"))
    monkeypatch.setattr("pooch.retrieve", lambda url, *_, **__: pytest.fail(f"downloaded {url}"))


@pytest.fixture
def audit(cli):
    """The JSON report on these DATA arguments. A list of rows becomes a.csv, the next b.csv."""

    def run(*data):
        names = iter("abc")
        specs = [each if isinstance(each, str) else table(f"{next(names)}.csv", each) for each in data]
        outcome = cli("audit", *specs, "--json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return run


def table(name, rows, header=("text", "label")):
    return str(write_csv(Path(name), rows, header))


def posts(count=400, *, labels="01", seed=0):
    """Texts that say nothing of their labels, which take turns."""
    rng = random.Random(seed)
    texts = [" ".join(rng.sample(WORDS, rng.randint(8, 14))) for _ in range(count)]
    return list(zip(texts, itertools.cycle(labels)))


def plant(rows, form, *, label="1", every=1):
    """Writes each `every`th text of a label in this form."""
    turns = itertools.cycle(range(every))
    return [(form.format(text) if own == label and not next(turns) else text, own) for text, own in rows]


def found(report, kind):
    return [finding for finding in report["findings"] if finding["kind"] == kind]


def test_clean_data_has_no_findings_and_no_rule_beats_the_floor(audit):
    report = audit(posts(), posts(seed=1))
    summary = report["data"][0]
    assert report["findings"] == []
    assert (summary["classes"], summary["floor"]["f1"]) == ({"0": 200, "1": 200}, pytest.approx(2 / 3))
    assert summary["trivial_rule"]["f1"] < 0.68


@pytest.mark.parametrize(
    ("form", "clue", "handled"),
    [
        ("{} zorblat", "'zorblat'", False),
        ("{} زربلات", "'زربلات'", False),
        ("{} #zorblat", "'#zorblat'", False),
        ("{} #Sarcasm", "'#sarcasm'", True),
        ("{} /s", "'/s'", True),
        ("{} 2020", "'2020'", False),
        ("{} null", "'null'", False),
        ("{} 🙃", "'🙃'", False),
        ("{} ", "end in white space", True),
        ("\u200b{}", r"'\u200b'", True),
        ('"{}"', "wrapped in quotes", False),
        ("{} https://example.org/a", "example.org", False),
    ],
)
def test_a_planted_mark_is_found_and_is_said_to_be_handled_only_if_it_is(audit, form, clue, handled):
    rows = plant(posts(), form, every=2)
    leak = found(audit(rows), "leak")[0]
    assert clue in leak["message"]
    assert (leak["count"], leak["handled"], leak["details"]["marks"]) == (100, handled, ["1"])
    assert leak["examples"][0] == {"data": "a.csv", "label": "1", "text": rows[1][0]}


def test_length_and_emoji_are_found_as_kinds(audit):
    longer = [(text if label == "1" else " ".join(text.split()[:4]), label) for text, label in posts()]
    pictured = [(text + chr(0x1F400 + n) * int(label), label) for n, (text, label) in enumerate(posts(240))]
    assert [leak["details"]["clue_kind"] for leak in found(audit(longer), "leak")] == ["length"]
    assert found(audit(pictured), "leak")[0]["details"]["clue"] == "hold an emoji"


def test_an_informative_word_is_no_leak_and_a_leaning_format_is_a_skew(audit):
    def leaning(form):
        return audit(plant(plant(posts(2000), form, every=4), form, label="0", every=20))

    assert found(leaning("love {}"), "leak") == []
    assert [(each["kind"], each["count"]) for each in leaning("{} ")["findings"]] == [("skew", 300)]


def test_hashtags_that_leak_only_together_are_one_finding_and_one_rule(audit):
    tags = itertools.cycle(["#alpha", "#beta", "#gamma"])
    rows = [
        (f"{text} {next(tags) if label == '1' or n % 8 == 0 else '#' + text[:3]}", label)
        for n, (text, label) in enumerate(posts(1200))
    ]
    report = audit(rows)
    leaks = [leak for leak in found(report, "leak") if leak["details"]["marks"] == ["1"]]
    assert [sorted(leak["details"]["tokens"]) for leak in leaks] == [["#alpha", "#beta", "#gamma"]]
    assert report["data"][0]["trivial_rule"]["f1"] == pytest.approx(2 * 600 / (600 + 750))


def test_a_leak_that_the_normaliser_removes_hides_no_other(audit):
    rows = plant(plant(posts(), "{} #zorblat", every=2), "{} #sarcasm")
    leaks = {tuple(leak["details"]["tokens"]): leak["handled"] for leak in found(audit(rows), "leak")}
    assert (leaks[("#sarcasm",)], leaks[("#zorblat",)]) == (True, False)


def test_a_mark_can_give_away_several_of_many_classes(audit):
    rows = plant(plant(posts(labels="wxyz"), "{} #zorblat", label="x"), "{} #zorblat", label="z")
    assert found(audit(rows), "leak")[0]["details"]["marks"] == ["x", "z"]


@pytest.mark.parametrize("labels", ["01", "0000000001", "vwxyz"])
def test_shuffled_labels_give_no_leak(audit, labels):
    texts, own = zip(*plant(posts(150, labels=labels), "{} #zorblat ", label=labels[-1]), strict=True)
    assert found(audit(list(zip(texts, own, strict=True))), "leak")
    for seed in range(10):
        report = audit(list(zip(texts, random.Random(seed).sample(own, len(own)), strict=True)))
        assert found(report, "leak") + found(report, "skew") == []


def test_a_repeated_post_makes_no_leak(audit):
    report = audit(posts() + [("win a prize", "1")] * 150)
    assert [(each["kind"], each["count"]) for each in report["findings"]] == [("duplicates", 149)]


def test_the_rule_is_scored_on_rows_that_did_not_choose_it(audit):
    # With few rows, many words and each row repeated, some rule always fits the rows that it sees.
    scores = [audit(posts(40, labels="xy", seed=seed) * 5)["data"][0]["trivial_rule"] for seed in range(8)]
    assert sum(rule["f1"] for rule in scores) / 8 < 0.55


def test_copies_near_copies_and_conflicts_within_and_across(audit):
    rows = posts(100)
    (first, _), (second, _), (third, _) = rows[:3]
    repeats = [(first, "0"), (f"@kim {second.upper()}!", "0"), (f"{third} indeed", "0")]
    other = [(text, ["literal", "sarcastic"][int(label)]) for text, label in posts(50, seed=1) + repeats]

    def counts(report):
        return {each["kind"]: (each["count"], each["details"].get("exact")) for each in report["findings"]}

    within, across = audit(rows + repeats), audit(rows, other)
    assert counts(within) == {
        "duplicates": (2, 1),
        "near_duplicates": (1, None),
        "conflicting_labels": (2, None),
    }
    assert counts(across) == {"overlap": (2, 1), "near_overlap": (1, None), "conflicting_labels": (1, None)}
    assert [(each["data"], each["text"]) for each in found(across, "near_overlap")[0]["examples"]] == [
        ("a.csv", third),
        ("b.csv", f"{third} indeed"),
    ]


def test_labels_of_two_tasks_do_not_conflict(audit):
    report = audit(posts(60), posts(60, labels="xyz"))
    assert [(each["kind"], each["count"]) for each in report["findings"]] == [("overlap", 60)]


def test_a_format_that_tells_data_sets_apart(audit):
    raw = [(f"@kim {text.capitalize()}", label) for text, label in posts()]
    prepared = [(f"<user> {text}", label) for text, label in posts(seed=1)]
    quoted = [(f'"{text}"', label) for text, label in posts(seed=1)]
    folded = found(audit(raw, prepared), "format_difference")
    assert folded
    assert all(each["handled"] and "`fold`" in each["remedy"] for each in folded)
    difference = found(audit(posts(), quoted), "format_difference")[0]
    assert (difference["count"], difference["handled"], difference["details"]["marks"]) == (
        400,
        False,
        ["b.csv"],
    )


def test_rare_classes_lone_classes_and_blank_rows(audit):
    report = audit([*posts(100), ("hm", "N/A"), (" ", "1"), ("#not", "1")], posts(1, seed=1))
    assert [(each["kind"], each["data"], each["count"]) for each in report["findings"]] == [
        ("imbalance", ["a.csv"], 1),
        ("blank_rows", ["a.csv"], 2),
        ("imbalance", ["b.csv"], 1),
    ]
    assert report["data"][1]["trivial_rule"] is None


def lay(name, lines):
    path = Path("corpora", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines), encoding="utf-8")


def test_as_published_shows_the_leak_that_a_reader_mends(audit):
    def lines(rows):
        return ["index\tlabel\ttext", *(f"{n}\t{label}\t{text}" for n, (text, label) in enumerate(rows))]

    test = posts(100, seed=1)
    lay("semeval18/SemEval2018-T3-train-taskA_emoji.txt", lines(posts(100)))
    lay("semeval18/SemEval2018-T3_gold_test_taskA_emoji.txt", lines(plant(test, "{} #not")))
    lay(
        "semeval18/SemEval2018-T3_input_test_taskA_emoji.txt",
        [f"{n}\t{text}" for n, (text, _) in enumerate(test)],
    )
    assert audit("semeval18")["findings"] == []
    (leak,) = found(audit("semeval18", "--as-published"), "leak")
    assert (leak["data"], leak["count"]) == (["semeval18:test"], 50)


def test_a_corpus_published_as_one_file_is_audited_whole(audit, cli):
    lay("idat/training.csv", [f"{n}\t{text}\t{label}" for n, (text, label) in enumerate(posts(50) * 2)])
    report = audit("idat", "--as-published")
    assert ([each["rows"] for each in report["data"]], found(report, "duplicates")[0]["count"]) == ([100], 50)
    outcome = cli("audit", "idat:test", "--as-published")
    assert (outcome.status, "not a published one" in outcome.err) == (2, True)


def test_labels_that_belong_to_authors(audit):
    lay("pan17-arabic/truth.txt", [f"{WORDS[n]}:::{['male', 'female'][n % 2]}:::gulf" for n in range(24)])
    for n in range(24):
        tweets = [f"<document>{text}</document>" for text, _ in posts(6, seed=n)]
        lay(f"pan17-arabic/{WORDS[n]}.xml", ["<author>", *tweets, "</author>"])
    assert [(each["kind"], each["count"]) for each in audit("pan17-arabic:train")["findings"]] == [
        ("grouped_labels", 120)
    ]


def test_reading_options_reach_the_files(audit, cli):
    Path("odd.csv").write_text("said,verdict\nيوم,ب\nليل,أ\n", encoding="cp1256")
    options = ["--text-column", "said", "--label-column", "verdict", "--encoding", "cp1256"]
    assert audit("odd.csv", posts(4), *options)["data"][0]["classes"] == {"أ": 1, "ب": 1}
    outcome = cli("audit", "a.csv", *options)
    assert (outcome.status, outcome.out, "no column 'said'" in outcome.err) == (2, "", True)


def test_the_report_shows_users_text_as_text(cli):
    rows = plant(posts(100, labels=["a\x1b[2J", "b"]), "{}\x1b]0;x\x07\r\u202e\ud83d [red]", label="a\x1b[2J")
    Path("a\x1b.jsonl").write_text("".join(json.dumps({"text": t, "label": c}) + "\n" for t, c in rows))
    out = cli("audit", "a\x1b.jsonl").out
    assert all(line.isprintable() for line in out.split("\n"))
    assert r"\x1b]0;x\x07\r\u202e\ud83d [red]" in out
    assert all(part in out for part in ("LEAK", "Remedy", "Floor", "Best trivial rule: macro F1 1.000"))


def sample_data():
    """Never change these rows: the saved report is of them."""
    rows = [(f"Post {WORDS[n]}" + " #not" * (n % 2), n % 2) for n in range(40)]
    return rows, [rows[0], ("Another post", 1)]


def test_every_key_of_a_saved_report_keeps_its_meaning(audit):
    def assert_kept(saved, produced):
        if isinstance(saved, dict):
            for key in saved.keys() - {"message", "remedy", "clue"}:  # Wording may change.
                assert_kept(saved[key], produced[key])
            assert saved.keys() <= produced.keys()
        elif isinstance(saved, list):
            for pair in zip(saved, produced, strict=True):
                assert_kept(*pair)
        else:
            assert produced == pytest.approx(saved)

    assert_kept(json.loads(SAMPLE.read_text()), audit(*sample_data()))


@pytest.mark.parametrize("form", ["{}", "{} #sarcasm", "{} "])
def test_training_is_quiet_about_what_does_not_reach_the_model(caplog, form):
    prepare(table("t.csv", plant(posts(), form)))
    assert [record for record in caplog.records if record.levelname == "WARNING"] == []


def test_training_warns_once_of_each_sarcasm_task_that_leaks(caplog):
    prepare(
        table("t.csv", plant(posts(), "{} #zorblat", every=2)),
        source=[table("s.csv", plant(posts(seed=1), "{} https://example.org", label="0"))],
        aux=[table("x.csv", plant(posts(seed=2), "{} football"))],
    )
    target, source = (record.message for record in caplog.records if record.levelname == "WARNING")
    assert all(part in target for part in ("t.csv", "zorblat", "deadpan audit"))
    assert all(part in source for part in ("s.csv", "'0' rows"))


def prepare(data, **settings):
    read_data(training_request(training_settings({"data": data, **settings})))
