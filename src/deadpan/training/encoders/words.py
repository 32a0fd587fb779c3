"""The baselines' vocabulary, and word vectors to start it from."""

import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import tokenizers
import torch
from tokenizers import models, normalizers, pre_tokenizers
from torch import Tensor

from deadpan.errors import DeadpanError
from deadpan.text.tokens import Tokenizer

log = logging.getLogger(__name__)

UNKNOWN_ID = 0


def word_tokenizer(texts: Iterable[str], size: int, max_length: int) -> tuple[Tokenizer, dict[str, int]]:
    """The `size` commonest words and runs of punctuation, in lower case."""
    lower, split = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    counts = Counter(word for text in texts for word, _ in split.pre_tokenize_str(lower.normalize_str(text)))
    words = ["[UNK]", *(word for word, _ in counts.most_common(size))]
    vocabulary = {word: index for index, word in enumerate(words)}
    tokenizer = tokenizers.Tokenizer(models.WordLevel(vocabulary, unk_token=words[UNKNOWN_ID]))
    tokenizer.normalizer, tokenizer.pre_tokenizer = lower, split
    return Tokenizer(tokenizer.to_str(), max_length), vocabulary


def read_word_vectors(path: Path, vocabulary: dict[str, int]) -> dict[int, Tensor]:
    """A word and its numbers on each line, as GloVe, word2vec and fastText write them in text."""
    vectors: dict[int, Tensor] = {}
    size = number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, start=1):  # noqa: B007 (the error names the line)
                fields = line.replace("\t", " ").strip("\r\n ").split(" ")
                if fields == [""] or (not size and len(fields) == 2 and "".join(fields).isdecimal()):
                    continue  # a blank line, or word2vec's header
                size = size or len(fields) - 1
                if len(fields) <= size or not size:
                    raise ValueError(f"found {len(fields) - 1} numbers, expected {size or 'some'}")
                # These files put common words first, so the first of "The" and "the" is the better one.
                index = vocabulary.get(" ".join(fields[:-size]).lower())
                if index is not None and index not in vectors:
                    vectors[index] = torch.tensor([float(field) for field in fields[-size:]])
    except ValueError as error:
        raise DeadpanError(
            f"{path}, near line {number or 1}: {error}. Give a UTF-8 text file with a word and its numbers, "
            "parted by spaces, on each line."
        ) from error
    if not vectors:
        raise DeadpanError(f"{path} has no word of the training texts. Give vectors for their language.")
    log.info("%s has vectors for %d of %d words.", path, len(vectors), len(vocabulary))
    return vectors
