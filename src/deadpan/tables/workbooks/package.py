"""An XLSX file as a zip of XML parts. Names go without namespaces, which is where Strict OOXML differs."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile


class Relation(NamedTuple):
    """`target` is another part's name or, for a link, its address."""

    kind: str
    target: str


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def elements(self, part: str | None, *tags: str) -> Iterator[Element]:
        """Each is emptied once the next is asked for, so that a part of any length can stream."""
        if part is None:
            return
        with self._archive.open(self._members[part.lower()]) as file:
            for _, element in iterparse(file):
                element.tag = _local(element.tag)
                if element.tag in tags:
                    yield element
                    element.clear()

    def relations(self, part: str) -> dict[str, Relation]:
        """By id. The part `""` is the package itself."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        found = {}
        for element in self.elements(listing if listing.lower() in self._members else None, "Relationship"):
            target = element.attrib["Target"]
            if element.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found[element.attrib["Id"]] = Relation(posixpath.basename(element.attrib["Type"]), target)
        return found

    def related(self, part: str, kind: str) -> str | None:
        targets = (each.target for each in self.relations(part).values() if each.kind == kind)
        return next((target for target in targets if target.lower() in self._members), None)


def relation_id(element: Element) -> str:
    return next((value for key, value in element.items() if key.endswith("}id")), "")


@lru_cache(maxsize=256)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
