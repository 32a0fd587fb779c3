"""Writing Markdown in which users' text stays text, and turning it into one self-contained page."""

import base64
import html
import re
from collections.abc import Iterable, Mapping, Sequence

from markdown_it import MarkdownIt

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
table { display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #8884; text-align: left; white-space: nowrap }
pre { white-space: pre-wrap; background: #8882; padding: .7rem }
img { max-width: 100%; background: white }
"""


def plain(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(str(text).split()))


def code_block(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns that no row fills are left out, and a short row is padded."""
    cells = [[*map(plain, row), *[""] * (len(header) - len(row))] for row in rows]
    shown = [column for column in range(len(header)) if any(row[column] for row in cells)]
    lines = [list(map(plain, header)), ["---"] * len(header), *cells]
    return "\n".join("| " + " | ".join(line[column] for column in shown) + " |" for line in lines)


def page(title: str, markdown: str, pictures: Mapping[str, bytes]) -> str:
    """`pictures` are the PNG files that the Markdown shows, by name."""
    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    for name, content in pictures.items():
        body = body.replace(
            f'<img src="{name}"', f'<img src="data:image/png;base64,{base64.b64encode(content).decode()}"'
        )
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>{_STYLE}</style>\n{body}</html>\n"
    )
