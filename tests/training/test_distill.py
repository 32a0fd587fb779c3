import json
import random
import shutil

import numpy as np
import pytest
import torch
from tokenizers import ByteLevelBPETokenizer, Tokenizer, processors

import deadpan
from deadpan import DeadpanError, Detector
from deadpan.data.corpora.corpus import Corpus
from deadpan.data.examples import Example
from deadpan.data.labels import LabelSet
from deadpan.data.preparation import prepare
from deadpan.data.settings import StudentData
from deadpan.model.saved import SavedModel
from deadpan.text.inputs import Input
from deadpan.training import reopening
from deadpan.training.distillation.answers import Answers, ModelTeacher
from deadpan.training.distillation.recording import record
from deadpan.training.distillation.states import SKETCH_SIZE, likeness_loss, standardised
from deadpan.training.distillation.student import Student
from deadpan.training.distillation.teachers import Teachers
from deadpan.training.distillation.vocabulary import choose_tokens, with_tokens
from deadpan.training.hardware import Hardware
from tests import tiny

UNSEEN = [text for text, _ in tiny.posts(200, seed=9)]
CPU = Hardware(torch.device("cpu"))
ARABIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ابتثجحخدذرزسشصضطظعغفقكلمنه")


@pytest.fixture
def distill(cli, model, encoder, tmp_path):
    few = tiny.write_csv(tmp_path / "few.csv", tiny.posts(40, seed=1))
    many = tmp_path / "many.txt"
    many.write_text("\n".join(text for text, _ in tiny.posts(1500, seed=2)))

    def run(*options, steps=4):
        data = [few, "--unlabelled", many, "--teacher", model, "--encoder", encoder, "--max-steps", steps]
        settings = ["learning_rate=3e-3", "batch_size=16", "dev_share=0.5", f"check_every={steps // 2}"]
        settings = [word for each in settings for word in ("--set", each)]
        return cli("distill", *data, *settings, "--out", tmp_path / "student", *options)

    return run


def test_a_pruned_compact_student_learns_its_teacher_from_unlabelled_texts(distill, model, tmp_path):
    assert distill("--layers", 1, "--vocabulary", 180, "--compact", steps=160).status == 0
    folder = tmp_path / "student"
    student, teacher = Detector.load(folder).predict(UNSEEN), Detector.load(model).predict(UNSEEN)
    assert np.mean([a.label == b.label for a, b in zip(student, teacher, strict=True)]) > 0.9
    assert Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab_size() == 180
    assert {file.name for file in folder.iterdir() if file.suffix in (".onnx", ".safetensors")} == {
        "int8.onnx",
        "int8.safetensors",
    }
    made = json.loads((folder / "deadpan.json").read_bytes())["provenance"]
    assert (made["config"]["layers"], made["int8"]["products"] < 8) == (1, True)
    with pytest.raises(DeadpanError, match="only int8"):
        Detector.load(folder, device="cuda")


def test_a_stopped_distillation_asks_its_teachers_nothing_twice(distill, stop_at, monkeypatch):
    stop_at(1)
    assert distill().status == 130
    asked, read = [], SavedModel.read
    monkeypatch.setattr(SavedModel, "read", lambda self, *given: asked.append(given) or read(self, *given))
    assert "unfinished run" in distill().err
    assert (distill("--resume").status, asked) == (0, [])


def test_a_text_goes_to_the_teacher_of_its_language_with_the_threshold_at_a_half(model, tmp_path):
    rows = [(text.translate(ARABIC), label) for text, label in tiny.posts(200)]
    arabic = deadpan.train(tiny.write_csv(tmp_path / "ar.csv", rows), tmp_path / "ar", method="svm")
    texts = [tiny.SARCASTIC, tiny.LITERAL.translate(ARABIC), "Привет всем"]

    def margin(detector, text):
        odds = [each / (1 - each) for each in (detector.predict(text)[0].score, detector.threshold)]
        return np.log(odds[0] / odds[1])

    english = Detector.load(model)
    both = (margin(english, texts[2]) + margin(arabic, texts[2])) / 2
    found, _ = Teachers([str(model), str(tmp_path / "ar")], tmp_path / "scores", CPU).answers(
        [*map(Input, texts)]
    )
    expected = [margin(english, texts[0]), margin(arabic, texts[1]), both]
    assert np.log(found[:, 1] / found[:, 0]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--layers", 3], "this encoder has 2"),
        (["--vocabulary", 20], "Raise it"),
        (["--teacher", "absent"], "not a folder"),
        (["--set", "method=loant"], "no setting method"),
    ],
)
def test_mistakes_get_one_message(distill, options, words):
    outcome = distill(*options)
    assert (outcome.status, words in outcome.err) == (2, True)


def lessons(**settings):
    return prepare(StudentData(**settings), LabelSet(("literal", "sarcastic"), True)).tasks


def test_dev_test_and_excluded_texts_are_in_no_lesson(tmp_path, monkeypatch):
    rows = tiny.posts(300)
    splits = {"train": rows[:200], "test": rows[150:250]}
    monkeypatch.setattr(
        Corpus, "read", lambda self, split, *_, **__: [Example(*row) for row in splits[split]]
    )
    (tmp_path / "all.txt").write_text("\n".join(text.upper() for text, _ in rows))
    (tmp_path / "later.txt").write_text("\n".join(text for text, _ in rows[:50]))
    target, unlabelled = lessons(
        data="ghosh:train", unlabelled=tmp_path / "all.txt", exclude=tmp_path / "later.txt"
    )
    assert len(target.dev.texts) == 10
    seen = sorted(text.lower() for text in target.train.texts + unlabelled.train.texts + target.dev.texts)
    assert seen == sorted(text for text, _ in rows[50:150] + rows[250:])


def test_the_first_file_needs_the_named_columns_and_the_others_use_them_where_they_fit(files, tmp_path):
    rows = tiny.posts(60, opening="our", labels="12")
    own = tiny.write_csv(tmp_path / "own.csv", rows, header=("remark", "gold"))
    named = {"text_column": "remark", "label_column": "gold", "positive_label": "2"}
    target, unlabelled = lessons(data=[own, files / "source.csv"], unlabelled=files / "dev.csv", **named)
    classes = dict(zip(target.train.texts, target.train.classes, strict=True))
    assert {(label, classes[text]) for text, label in rows if text in classes} == {("1", 0), ("2", 1)}
    assert (len(target.train.texts) + len(target.dev.texts), len(unlabelled.train.texts)) == (360, 100)
    with pytest.raises(DeadpanError, match="gold"):
        lessons(data=files / "source.csv", label_column="gold")


def byte_pairs():
    tokenizer = ByteLevelBPETokenizer()
    texts = [text for text, _ in tiny.posts(300)]
    tokenizer.train_from_iterator(texts, 400, show_progress=False)
    tokenizer.add_special_tokens(["<s>", "</s>"])
    last, first = ((each, tokenizer.token_to_id(each)) for each in ("</s>", "<s>"))
    tokenizer.post_processor = processors.RobertaProcessing(last, first)
    return tokenizer


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "byte pairs"])
def test_a_pruned_vocabulary_reads_its_texts_as_before_and_spells_any_other(family):
    whole = byte_pairs() if family == "byte pairs" else tiny.make_tokenizer(family).backend_tokenizer
    texts = ["oh great the bus is late", "oh lovely my ferry is stuck again"]
    kept = choose_tokens(whole.to_str(), texts, whole.get_vocab_size() - 25)
    pruned = with_tokens(whole.to_str(), kept)
    assert pruned.get_vocab_size() == len(kept) <= whole.get_vocab_size() - 25
    for text in texts:
        assert [kept[each] for each in pruned.encode(text).ids] == whole.encode(text).ids
    words = random.Random(0).choices(tiny.WORDS, k=60)
    assert not {"[UNK]", "<unk>"} & {pruned.id_to_token(each) for each in pruned.encode(" ".join(words)).ids}


@pytest.mark.parametrize(("head", "family"), [("shared-private", "bert"), ("linear", "modernbert")])
def test_a_teacher_gives_the_same_logits_in_torch_as_in_its_graph(train, files, tmp_path, head, family):
    train(
        encoder=tiny.make_encoder(tmp_path / "encoder", family),
        method="mtl",
        source=files / "source.csv",
        aux=files / "topic.csv",
        head=head,
        quantise=False,
        **tiny.LEARNS,
    )
    teacher = SavedModel(tmp_path / "model")
    texts = [*map(teacher.read, UNSEEN[:20])]
    hardware = Hardware(torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    found = reopening._reopened(teacher, hardware).score(texts)
    np.testing.assert_allclose(found, teacher.logits(texts)[0], atol=1e-3)


def test_an_adapted_teacher_is_not_reopened_without_what_it_learnt(request, tmp_path):
    samples, cpu = request.config.rootpath / "tests/formats", Hardware(torch.device("cpu"))
    folder = shutil.copytree(samples / "model-v2", tmp_path / "teacher")
    assert reopening._reopened(SavedModel(folder), cpu)
    shutil.copy(samples / "model-v2-adapted.json", folder / "deadpan.json")
    assert reopening._reopened(SavedModel(folder), cpu) is None


def test_an_unlabelled_conversation_teaches_with_each_of_its_turns(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / name

    replies = [{"text": text, "label": label, "context": text[::-1]} for text, label in tiny.posts(40)]
    thread = write("thread.jsonl", [{"text": "third", "context": ["first", "second"]}])
    settings = {"data": write("replies.jsonl", replies), "unlabelled": thread}
    assert lessons(**settings, context_column="context")[1].train.inputs == [
        Input("first"),
        Input("second", ("first",)),
        Input("third", ("first", "second")),
    ]
    assert lessons(**settings)[1].train.inputs == [Input("third")]


def test_a_reply_learns_what_its_teacher_says_of_it_as_it_is_read(cli, model, encoder, tmp_path, monkeypatch):
    def by_context(self, inputs):
        scores = np.array([0.9 if each.context else 0.2 for each in inputs])
        return Answers(np.column_stack([1 - scores, scores]), np.tile(scores[:, None], SKETCH_SIZE))

    parts, losses = [], Student.losses
    monkeypatch.setattr(Teachers, "answers", by_context)
    monkeypatch.setattr(Student, "losses", lambda *given: parts.extend(given[2].parts) or losses(*given))
    replies = [{"text": text, "label": label, "context": text[::-1]} for text, label in tiny.posts(40)]
    (path := tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, replies)))
    given = [path, "--context-column", "context", "--teacher", model, "--encoder", encoder, "--max-steps", 2]
    settings = ["--set", "context_dropout=0.5", "--set", "label_weight=0"]
    assert cli("distill", *given, *settings, "--out", tmp_path / "student").status == 0
    taught = [0.9 if text.has_context else 0.2 for part in parts for text in part.texts]
    assert set(taught) == {0.9, 0.2}
    assert torch.cat([part.labels[:, 1] for part in parts]).tolist() == pytest.approx(taught)
    assert torch.cat([part.states[:, 0] for part in parts]).tolist() == pytest.approx(taught)


def test_likeness_ignores_width_turning_and_scale_but_not_which_text_is_which():
    states = torch.randn(12, 5, generator=torch.Generator().manual_seed(0))
    states -= states.mean(dim=0)
    turning = torch.linalg.qr(torch.randn(9, 5))[0].T
    assert likeness_loss(3 * states @ turning + 1, states) == pytest.approx(0, abs=1e-9)
    assert likeness_loss(states.roll(1, dims=0), states) > 0.5
    with_an_unknown = torch.cat([states, torch.zeros(2, 5)])
    assert likeness_loss(torch.cat([states, states[:1], -states[:1]]), with_an_unknown) < 1e-9


def test_a_student_that_matches_states_finds_the_same_texts_alike_as_its_teacher(distill, model, tmp_path):
    def features(folder):
        saved = SavedModel(folder)
        return saved.features([*map(saved.read, UNSEEN)])

    states, gaps = torch.from_numpy(standardised(features(model))), []
    for weight in 0, 10:
        settings = ["--set", f"state_weight={weight}", "--set", "quantise=false", "--overwrite"]
        assert distill(*settings, steps=40).status == 0
        gaps.append(likeness_loss(torch.from_numpy(features(tmp_path / "student")), states))
    assert gaps[1] < 0.75 * gaps[0]


def test_a_recording_answers_as_its_teacher_did_and_holds_no_text(model, tmp_path):
    inputs, path, teacher = [*map(Input, UNSEEN)], tmp_path / "teacher.npz", SavedModel(model)
    record(path, teacher, inputs[:150], ModelTeacher(teacher, tmp_path / "store", CPU).ask(inputs[:150]))
    live = Teachers([str(model)], tmp_path / "store", CPU).answers(inputs[:150])
    replayed = Teachers([str(path)], tmp_path / "unused", CPU).answers(inputs)
    assert replayed.probabilities[:150] == pytest.approx(live.probabilities, abs=0.02)
    assert np.isnan(replayed.probabilities[150:]).all()
    assert likeness_loss(torch.from_numpy(replayed.states[:150]), torch.from_numpy(live.states)) < 0.1
    assert not any(UNSEEN[0].encode() in each.tobytes() for each in np.load(path).values())


def test_a_student_learns_from_a_stored_recording_what_it_holds(cli, request, encoder, tmp_path):
    """The sample is of model-v2, on the first 100 invented posts."""
    rows, path = tiny.posts(130), request.config.rootpath / "tests/formats/recording-v1.npz"
    labelled = tiny.write_csv(tmp_path / "few.csv", rows[:40] + rows[120:])
    (tmp_path / "many.txt").write_text("\n".join(text for text, _ in rows[40:120]))
    given = ["--unlabelled", tmp_path / "many.txt", "--encoder", encoder, "--max-steps", 2]
    outcome = cli("distill", labelled, *given, "--teacher", path, "--out", tmp_path / "student")
    assert (outcome.status, "scored 20 texts of unlabelled" in outcome.err) == (0, True)
    damaged = shutil.copy(labelled, tmp_path / "damaged.npz")
    assert "no recording" in cli("distill", labelled, "--teacher", damaged, "--out", tmp_path / "b").err


def test_a_student_learns_from_a_table_of_scores_against_its_labels(cli, encoder, tmp_path):
    rows = tiny.posts(400)
    flipped = [(text, 0.1 if label == "sarcastic" else 0.9) for text, label in rows]
    table = tiny.write_csv(tmp_path / "scores.csv", flipped, header=("text", "score"))
    dev = tiny.write_csv(tmp_path / "dev.csv", [(text, int(score > 0.5)) for text, score in flipped[300:]])
    settings = {"label_weight": 0, "learning_rate": 3e-3, "max_steps": 120, "check_every": 120, "dev": dev}
    options = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    given = [tiny.write_csv(tmp_path / "few.csv", rows[:300]), "--teacher", table, "--encoder", encoder]
    assert cli("distill", *given, *options, "--out", tmp_path / "student").status == 0
    found = Detector.load(tmp_path / "student").predict([tiny.SARCASTIC, tiny.LITERAL])
    assert [each.label for each in found] == ["literal", "sarcastic"]


def test_tables_of_scores_are_averaged_as_logits_where_they_overlap(tmp_path):
    (tmp_path / "a.csv").write_text("Text;Score\nthe bus;0,9\nthe train;0,2\nthe train;0,4\n")
    (tmp_path / "b.csv").write_text("text,score\n the  bus ,0.5\n")
    teachers = Teachers([str(tmp_path / "a.csv"), str(tmp_path / "b.csv")], tmp_path / "unused", CPU)
    found, _ = teachers.answers(
        [Input("the bus"), Input("the train", ("in any context",)), Input("the tram")]
    )
    assert found[:, 1] == pytest.approx([0.75, 0.3, np.nan], nan_ok=True)


@pytest.mark.parametrize("score", ["7", "-0.1", "high", "inf"])
def test_a_score_that_is_no_probability_is_refused(distill, tmp_path, score):
    (tmp_path / "scores.csv").write_text(f"text,score\nthe bus,0.5\nthe train,{score}\n")
    outcome = distill("--teacher", tmp_path / "scores.csv")
    assert (outcome.status, f"has the score '{score}'" in outcome.err) == (2, True)


def test_a_reply_is_known_again_in_a_file_that_keeps_more_of_its_turns(cli, tmp_path):
    replies = [{"text": text, "label": label, "context": [text[::-1]]} for text, label in tiny.posts(40)]
    threads = [row | {"context": ["a title", *row["context"]]} for row in replies]
    paths = tmp_path / "replies.jsonl", tmp_path / "threads.jsonl"
    for path, rows in zip(paths, [replies, threads], strict=True):
        path.write_text("\n".join(map(json.dumps, rows)))
    _, unlabelled = lessons(data=paths[0], unlabelled=paths[1], context_column="context")
    assert {row["text"] for row in replies}.isdisjoint(unlabelled.train.texts)
    assert "40 rows (40 exact" in cli("audit", *paths, "--context-column", "context").out


def test_a_teacher_is_asked_for_the_spelling_that_was_kept(tmp_path):
    rows = tiny.posts(40)
    (tmp_path / "again.txt").write_text("\n".join(["a new one", *(t.replace(" ", "  ") for t, _ in rows)]))
    settings = StudentData(data=tiny.write_csv(tmp_path / "few.csv", rows), unlabelled=tmp_path / "again.txt")
    data = prepare(settings, LabelSet(("literal", "sarcastic"), True))
    assert {data.raw[each].text for each in data.tasks[0].train.inputs} <= {text for text, _ in rows}
