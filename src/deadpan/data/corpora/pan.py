"""PAN's author-profiling layout: an XML file of tweets for each author, and their traits in `truth.txt`."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from deadpan.data.corpora.corpus import Corpus
from deadpan.data.corpora.readers import fixed_split
from deadpan.data.examples import Example
from deadpan.errors import DeadpanError

_GENDER = re.compile("male|female", re.IGNORECASE)
_AGE = re.compile(r"under|between|above|.*\d", re.IGNORECASE)


def read(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    folder = _authors_folder(corpus)
    truth = folder / "truth.txt"
    lines = filter(str.strip, truth.read_text(encoding="utf-8-sig").splitlines())
    # An author is labelled with all their traits at once, so that every task gets the same split.
    authors = [Example(name, traits) for name, traits in (line.strip().split(":::", 1) for line in lines)]
    for author in fixed_split(authors, split):
        traits = {_trait(value): value for value in author.label.split(":::")}
        if task not in traits:
            raise DeadpanError(
                f"{truth} gives no {task}, only {' and '.join(traits)}. Choose one of those tasks, "
                "or use a corpus in the same layout that has it, such as APDA."
            )
        tweets = ElementTree.fromstring((folder / f"{author.text}.xml").read_bytes())
        for tweet in tweets.iter("document"):
            yield Example(tweet.text or "", traits[task], group=author.text)


def _trait(value: str) -> str:
    # `truth.txt` has no header, and editions order their fields differently.
    if _GENDER.fullmatch(value):
        return "gender"
    return "age" if _AGE.match(value) else "variety"


def _authors_folder(corpus: Corpus) -> Path | zipfile.Path:
    archive = corpus.folder / "ar.zip"
    roots: list[Path | zipfile.Path] = [corpus.folder]
    if archive.exists():
        roots.append(zipfile.Path(archive))
    for root in roots:
        for folder in (root / "ar", root):
            if (folder / "truth.txt").exists():
                return folder
    raise corpus.not_downloadable()
