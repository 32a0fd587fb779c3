"""Hugging Face encoders that differ from BERT in small ways."""

import json

import pytest
from transformers import AutoModel, BertTokenizer, BertTokenizerLegacy, BertweetTokenizer

from deadpan import DeadpanError
from deadpan.text.inputs import Input
from deadpan.training.encoders.hub import load_pretrained
from tests.tiny import make_encoder

CLITICS = ["و+", "ال+", "+ه", "+ها", "[رابط]"]
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "+", "[", "]", "و", "ال", "ه", "كتاب", *CLITICS]


def without_tokenizer(folder):
    for file in folder.glob("tokenizer*"):
        file.unlink()
    return folder


@pytest.mark.parametrize("family", ["albert", "mpnet"])
def test_checkpointing_is_refused_where_the_encoder_lacks_it(train, tmp_path, family):
    with pytest.raises(DeadpanError, match=f"{family} encoder has no checkpointing. Use accumulate"):
        train(encoder=make_encoder(tmp_path / family, family), checkpointing=True)


@pytest.mark.parametrize("special", [[], CLITICS])
def test_words_that_are_never_split_stay_whole(tmp_path, special):
    (without_tokenizer(make_encoder(tmp_path)) / "vocab.txt").write_text("\n".join(VOCABULARY), "utf-8")
    options = {"do_lower_case": False, "never_split": [*CLITICS, "[SEP]", "absent"]}
    BertTokenizer.from_pretrained(tmp_path, extra_special_tokens=special, **options).save_pretrained(tmp_path)
    original = BertTokenizerLegacy(tmp_path / "vocab.txt", **options)
    tokenizer = load_pretrained(AutoModel, str(tmp_path), None, None).tokenizer
    for text in ["و+ ال+ كتاب +ها [رابط]", "كتاب +ه", "ال+كتاب+ه + ال", "absent"]:
        assert tokenizer(Input(text)).ids == original.encode(text)
    assert tokenizer(Input("و [SEP] و")).ids.count(original.sep_token_id) == 1


def test_bertweet_is_refused_with_the_reason(tmp_path):
    without_tokenizer(make_encoder(tmp_path, "roberta"))
    (tmp_path / "vocab.txt").write_text("oh 2\nb@@ 1\n")
    (tmp_path / "bpe.codes").write_text("o h</w> 2\n")
    (tmp_path / "tokenizer_config.json").write_text(
        json.dumps({"tokenizer_class": BertweetTokenizer.__name__})
    )
    with pytest.raises(DeadpanError, match="needs BertweetTokenizer, which runs only in Python"):
        load_pretrained(AutoModel, str(tmp_path), None, None)
