"""The grades that a language model gave to real posts, from 0 for plainly sincere to 9 for plainly sarcastic.

It saw each post alone, without its label, its links or a hashtag that marks sarcasm.
"""

import hashlib
from pathlib import Path

from deadpan.data.datasets import load_dataset

SARCASTIC_FROM = 4  # which about a tenth of the corpora's literal rows reach
# The tasks that have every text and every turn.
_WHOLE = {"goemotions": "goemotions@sarcasm", "figlang-reddit": "figlang-reddit@threads"}


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read_grades(name: str) -> dict[str, int]:
    """By the text's hash."""
    _, *lines = Path(f"built-in/grades/{name}.tsv").read_text(encoding="utf-8").splitlines()
    return {key: int(grade) for key, grade in map(str.split, lines)}


def graded_texts(corpus: str) -> dict[str, int]:
    """They are of the training split, or are turns that its rows reply to."""
    rows = load_dataset(_WHOLE.get(corpus, corpus)).examples
    texts = {text_hash(turn): turn for row in rows for turn in (row.text, *row.context)}
    return {texts[key]: grade for key, grade in read_grades(corpus).items()}
