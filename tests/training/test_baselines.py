from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
from tokenizers import Tokenizer

from deadpan import DeadpanError
from deadpan.model.detector import model_of
from deadpan.text.tokens import Tokens
from deadpan.training.encoders.recurrent import DenseLstm, IntraAttention, Recurrent, _states
from deadpan.training.encoders.words import read_word_vectors
from tests import tiny

TEXTS = [Tokens(ids, [0] * len(ids)) for ids in [[3, 4, 5, 6, 7], [8, 9], [4], [5, 5, 2]]]


def make(kind, **options):
    torch.manual_seed(0)
    return kind(None, torch.nn.Embedding(10, 6), 5, **options).double()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (Recurrent, {}),
        (Recurrent, {"cell": torch.nn.GRU}),
        (DenseLstm, {}),
        (IntraAttention, {}),
        (IntraAttention, {"factors": 3}),
    ],
)
def test_padding_changes_nothing(kind, options):
    encoder = make(kind, **options)
    torch.testing.assert_close(encoder(TEXTS), torch.cat([encoder([text]) for text in TEXTS]))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("cell", [torch.nn.LSTM, torch.nn.GRU])
def test_recurrent_layers_run_outside_autocast_on_any_device(cell, device):
    layer = cell(2, 2)
    layer.forward = lambda inputs: [torch.is_autocast_enabled(device)]
    torch.set_autocast_enabled(device, True)  # unlike `torch.autocast`, this needs no GPU
    try:
        assert _states(layer, SimpleNamespace(device=torch.device(device))) is False
    finally:
        torch.set_autocast_enabled(device, False)


@pytest.mark.parametrize("factors", [0, 3])
def test_intra_attention_scores_only_pairs_of_distinct_real_words(factors):
    encoder = make(IntraAttention, factors=factors).requires_grad_(False)
    first_layer = torch.cat([encoder.left.weight, encoder.right.weight], dim=1)
    diagonal_would_win = False
    for text, z in zip(TEXTS, encoder(TEXTS), strict=True):
        words = encoder.words.weight[text.ids]
        pairs = [
            [encoder.score(first_layer @ torch.cat([a, b]) + encoder.left.bias).item() for b in words]
            for a in words
        ]
        best = [max(row[:i] + row[i + 1 :], default=0) for i, row in enumerate(pairs)]
        diagonal_would_win |= len(text.ids) > 1 and best != [max(row) for row in pairs]
        weights = np.exp(best) / np.exp(best).sum()
        np.testing.assert_allclose(z[:6], weights @ words.numpy(), atol=1e-12)
    assert diagonal_would_win


@pytest.mark.parametrize("rows", [tiny.posts(80), tiny.topics(80)])
def test_the_svm_gives_scikit_learns_margins(train, tmp_path, rows):
    texts = [f"{text} {text[3:]}" for text, _ in rows]  # with repeated words
    rows = [(text, label) for text, (_, label) in zip(texts, rows, strict=True)]
    files = {
        "data": tiny.write_csv(tmp_path / "a.csv", rows[:60]),
        "dev": tiny.write_csv(tmp_path / "b.csv", rows[60:]),
    }
    model = model_of(train(method="svm", encoder=None, balance=False, quantise=False, **files))
    classes = [model.head().labels.index(label) for _, label in rows]

    def features(text):
        words = text.split()
        return words + [f"{a} {b}" for a, b in zip(["^", *words], words, strict=False)]

    tfidf = TfidfVectorizer(analyzer=features).fit(texts[:60])
    reference = LinearSVC(C=0.5, random_state=0).fit(tfidf.transform(texts[:60]), classes[:60])
    expected = reference.decision_function(tfidf.transform(texts[60:])).reshape(20, -1)
    (found,) = model.logits([model.read(text) for text in texts[60:]])
    np.testing.assert_allclose(found[:, -expected.shape[1] :], expected, atol=1e-3)


@pytest.mark.parametrize("header", ["", "3 3\n", "\ufeff3 3\r\n\r\n"])
def test_a_word_takes_its_first_vector_under_any_header(tmp_path, header):
    (tmp_path / "words.vec").write_text(f"{header}Great 1 2 3 \n. . . 0 0 0\ngreat 7 8 9\n", encoding="utf-8")
    assert read_word_vectors(tmp_path / "words.vec", {"great": 5})[5].tolist() == [1, 2, 3]


def test_word_vectors_start_the_embeddings(train, tmp_path):
    (tmp_path / "words.vec").write_text("great 1 2 3\n")
    train(method="gru", encoder=None, hidden_size=4, word_vectors=tmp_path / "words.vec", learning_rate=1e-9)
    row = Tokenizer.from_file(str(tmp_path / "model/tokenizer.json")).token_to_id("great")
    assert load_file(tmp_path / "model/model.safetensors")["words.weight"][row] == pytest.approx([1, 2, 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"great 1 2 3\nbus 1 2\n", "line 2: found 2 numbers, expected 3"),
        (b"great 1 x 3\n", "line 1"),
        (b"2 3\ngreat \xff\xfe\x80", "UTF-8 text file"),
        (b"zebra 1 2 3\n", "no word of the training texts"),
    ],
)
def test_unusable_word_vectors_are_refused(train, tmp_path, content, message):
    (tmp_path / "words.vec").write_bytes(content)
    with pytest.raises(DeadpanError, match=message):
        train(method="lstm", encoder=None, word_vectors=tmp_path / "words.vec")


@pytest.mark.parametrize("method", ["svm", "lstm"])
def test_a_baseline_refits_with_its_new_vocabulary(train, method):
    detector = train(method=method, encoder=None, refit=True, precision="fp16", **tiny.LEARNS)
    assert [each.label for each in detector.predict([tiny.SARCASTIC, tiny.LITERAL])] == [
        "sarcastic",
        "literal",
    ]
