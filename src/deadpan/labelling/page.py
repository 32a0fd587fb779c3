"""The shares as one HTML page, which runs no script and loads nothing."""

import re
from html import escape
from importlib.resources import files
from pathlib import PurePath
from string import Template

from deadpan.labelling.shares import Share, Shares
from deadpan.tables.table import whole_characters

# Set apart, these stay whole in Arabic, and do not decide a post's direction.
_MENTION_OR_LINK = re.compile(r"https?://[!-~]+|(?:\bRT )?(?<![\w.])@\w+", re.ASCII)


def share_page(shares: Shares) -> str:
    overall = shares.overall
    rows = [("Overall", overall), *shares.groups.items()]
    reach = max(each.high or each.share for _, each in rows)
    top = next(end for end in (0.02, 0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1) if end >= min(reach, 1))
    checked = f"95% interval {overall.span}, from {overall.labelled:,} labels"
    page = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8")).substitute(
        file=escape(PurePath(shares.data).name),
        share=f"{overall.share:.1%}",
        rows=f"{overall.n:,}",
        verb="are sarcastic" if overall.labelled else "look sarcastic to the detector",
        certainty=checked if overall.labelled else "Unchecked: no row has a label, so this may be far off",
        by=escape(shares.by or ""),
        ticks="".join(f"<span>{100 * top * step / 4:.3g}%</span>" for step in range(5)),
        chart="\n".join(_row(name, each, top) for name, each in rows),
        notes="\n".join(f"<li>{escape(note)}</li>" for note in shares.notes()),
        posts="\n".join(_posts(name, each) for name, each in shares.groups.items() or rows),
    )
    return whole_characters(page)


def _row(name: str, share: Share, top: float) -> str:
    mark = f'<i class="dot" style="left:{share.share / top:.2%}"></i>'
    if share.low is not None and share.high is not None:
        mark = (
            f'<i class="bar" style="left:{share.low / top:.2%};right:{1 - share.high / top:.2%}"></i>{mark}'
        )
    return (
        f'<tr class="{"checked" if share.labelled else "unchecked"}">'
        f'<th scope="row"><bdi>{escape(name)}</bdi></th><td>{share.n:,}</td><td>{share.labelled:,}</td>'
        f'<td>{share.share:.1%}</td><td>{share.span}</td><td class="plot"><div>{mark}</div></td></tr>'
    )


def _posts(name: str, share: Share) -> str:
    items = "".join(
        f'<li><span>{post.score:.2f}</span><p dir="auto">{_isolated(post.text)}</p>'
        f"<span>line {post.line:,}</span></li>"
        for post in share.posts
    )
    return f"<h3><bdi>{escape(name)}</bdi></h3><ol>{items}</ol>"


def _isolated(text: str) -> str:
    return _MENTION_OR_LINK.sub(r"<bdi>\g<0></bdi>", escape(text))
