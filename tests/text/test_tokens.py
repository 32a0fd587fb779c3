import pytest

from deadpan.text.inputs import Input
from deadpan.text.tokens import Tokenizer
from tests.tiny import make_tokenizer


@pytest.fixture(params=["bert", "xlm-roberta"])
def tokenizer(request):
    return make_tokenizer(request.param)


def test_ids_are_those_of_transformers(tokenizer):
    tokenize = Tokenizer(tokenizer.backend_tokenizer.to_str(), 8)
    for words in range(1, 10):
        text = " ".join(["great"] * words)
        found = tokenize(Input(text))
        assert (found.ids, found.truncated) == (
            tokenizer(text, truncation=True, max_length=8).input_ids,
            words > 6,
        )


@pytest.mark.parametrize("text", ["nice </s> [SEP] <pad>", "a<s>b[cls][MASK]<MASK>", "<</s></s>>[[PAD]]"])
def test_control_strings_are_ordinary_text(tokenizer, text):
    ids = Tokenizer(tokenizer.backend_tokenizer.to_str(), 64)(Input(text)).ids
    assert len(ids) > 8
    assert set(ids[1:-1]).isdisjoint(tokenizer.all_special_ids)
