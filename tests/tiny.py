"""Invented posts, and untrained encoders small enough to learn them in a second."""

import csv
import itertools
import random
import string

PRAISE = ["great", "lovely", "wonderful", "perfect", "brilliant", "superb"]
MISHAPS = ["late", "broken", "cancelled", "lost", "flooded", "stuck"]
BLESSINGS = ["early", "mended", "ready", "found", "clean", "free"]
THINGS = ["bus", "train", "parcel", "lift", "printer", "kitchen", "laptop", "ferry"]
TIMES = ["today", "again", "tonight", "now", "this week", "as usual", "at last", "on monday"]
WORDS = [*PRAISE, *MISHAPS, *BLESSINGS, *THINGS, *" ".join(TIMES).split(), "oh", "the", "is", "my", "our"]
LETTERS = string.ascii_lowercase + string.digits + string.punctuation + "ابتثجحخدذرزسشصضطظعغفقكلمنهويءةى"

SARCASTIC, LITERAL = "oh great the bus is late again", "oh great the bus is early again"
QUICK = {"max_steps": 4, "batch_size": 8, "check_every": 2}
LEARNS = {"max_steps": 60, "batch_size": 16, "check_every": 30, "learning_rate": 3e-3}


def posts(count, *, opening="the", labels=("literal", "sarcastic"), seed=0):
    """Distinct (text, label) rows. Praise of a mishap is sarcastic."""
    parts = list(itertools.product(PRAISE, THINGS, MISHAPS + BLESSINGS, TIMES))
    return [
        (f"oh {praise} {opening} {thing} is {event} {time}", labels[event in MISHAPS])
        for praise, thing, event, time in random.Random(seed).sample(parts, count)
    ]


def topics(count):
    """An auxiliary task of three classes."""
    kinds = dict.fromkeys(THINGS[:2], "travel") | dict.fromkeys(THINGS[2:5], "office")
    return [(text, kinds.get(text.split()[3], "other")) for text, _ in posts(count, opening="our")]


def write_csv(path, rows, header=("text", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def make_tokenizer(family):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    if "roberta" in family:
        # As in XLM-R, the control strings are plain pieces of the vocabulary too.
        controls = {"cls": "<s>", "pad": "<pad>", "sep": "</s>", "unk": "<unk>", "mask": "<mask>"}
        pieces = [(piece, 0.0) for piece in controls.values()]
        pieces += [(f"▁{word}", -2.0) for word in dict.fromkeys(WORDS)] + [
            (each, -9.0) for each in "▁" + LETTERS
        ]
        tokenizer = Tokenizer(models.Unigram(pieces, unk_id=3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        controls = {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}
        pieces = dict.fromkeys([*controls.values(), *WORDS, *LETTERS, *(f"##{each}" for each in LETTERS)])
        tokenizer = Tokenizer(
            models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]")
        )
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.normalizer = normalizers.Lowercase()
    first, last = ((controls[name], tokenizer.token_to_id(controls[name])) for name in ("cls", "sep"))
    tokenizer.post_processor = processors.BertProcessing(last, first)
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, **{f"{k}_token": v for k, v in controls.items()}
    )


def make_encoder(folder, family="bert", *, kind="AutoModel", size=32, layers=2, dropout=0.1, **options):
    import torch
    import transformers

    tokenizer = make_tokenizer(family)
    if family == "distilbert":
        options |= {"hidden_dim": 2 * size, "dropout": dropout, "attention_dropout": dropout}
    elif family == "modernbert":
        places = ("attention", "embedding", "mlp")
        options |= {"intermediate_size": 2 * size} | {f"{place}_dropout": dropout for place in places}
        options |= dict.fromkeys(["cls_token_id", "bos_token_id"], tokenizer.cls_token_id)
        options |= dict.fromkeys(["sep_token_id", "eos_token_id"], tokenizer.sep_token_id)
        options = {"local_attention": 8} | options
    else:
        options |= {"intermediate_size": 2 * size}
        options |= {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
    if "roberta" in family:
        options = {"type_vocab_size": 1} | options
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        hidden_size=size,
        num_hidden_layers=layers,
        num_attention_heads=2,
        max_position_embeddings=66,
        initializer_range=0.1,
        **options,
    )
    torch.manual_seed(0)
    getattr(transformers, kind).from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
