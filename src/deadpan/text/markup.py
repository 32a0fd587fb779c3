"""HTML, Markdown and chat apps' markup. The words stay, and the marks go."""

import re
from functools import cache

from deadpan.text.references import MENTION
from deadpan.text.rewriting import Rule, rule

# Known names only, so that `<3`, `a<b and c>d` and ekphrasis's `<time>` stay.
_BLOCKS = """article|blockquote|body|br|caption|center|d[dlt]|details|div|figcaption|figure|footer|h[1-6r]
    |head|header|html|li|main|meta|o:p|ol|p|pre|section|summary|table|tbody|tfoot|thead|title|t[dhr]|ul"""
_INLINE = """a|abbr|b|bd[io]|big|cite|code|del|em|font|i|img|ins|kbd|label|mark|q|small|span|strike|strong
    |sub|sup|tt|u|wbr"""
_VALUE = r"""\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+)"""
_ATTRIBUTES = rf"(?:\s+[\w:-]+{_VALUE}(?:\s+[\w:-]+(?:{_VALUE})?)*+)?\s*/?"
_TARGET = r"""(?:[^\s()]|\([^\s()]*\))++(?:\ "[^"\n]*")?"""


def _emphasis(mark: str, *, least: int = 1) -> Rule:
    """Around whole words only, so that `f**k`, `2*3*4`, `snake_case` and `*_*` stay."""
    mark = re.escape(mark)
    return rule(
        rf"""(?<![^\s(\["'“‘«>.,!?،:…]) (?P<marks>{mark}{{{least},3}}+) (?!\s|[-_.^o]{mark})
            (?P<kept>(?:[^{mark}] | (?<=[\w@])(?<!{mark}){mark}++(?=\w))++)
            (?<!\s) (?P=marks) (?![\w{mark}]|\.py|(?<=-_)-)""",
        sign=mark,
    )


def _from_short_code(code: re.Match[str]) -> str:
    return _short_codes().get(code[0], code[0])


@cache
def _short_codes() -> dict[str, str]:
    from emoji import EMOJI_DATA  # here, because it parses its table on import

    named = {facts["en"]: emoji for emoji, facts in EMOJI_DATA.items()}
    return named | {code: emoji for emoji, facts in EMOJI_DATA.items() for code in facts.get("alias", ())}


MARKUP_RULES = (
    rule(r"""<img\s[^<>]{0,300}?\balt="(?P<kept>[^\w\s"<>]{1,12})"[^<>]{0,300}>""", sign="<img"),  # an emoji
    rule(r"(?i:<!doctype[^<>]*> | <style[^<>]*>[^<]*</style>) | <!\[CDATA\[ | \]\]>\s*+\Z", sign=r"<[!sS]"),
    rule(rf"(?i:</?(?:{_BLOCKS}){_ATTRIBUTES}>)", "\n", sign="<"),
    rule(rf"(?i:</?(?:{_INLINE}){_ATTRIBUTES}>) | <!--[^<>]*--> | <s>(?P<kept>[^<]+)</s>", sign="<"),
    # Slack's and Discord's links, mentions and emoji, and Reddit's mentions.
    rule(r"<(?:https?://[^\s<>|]+\|)?(?P<kept>(?<=\|)(?:[^<>]|<3)++|https?://[^\s<>|]+)>", sign="<http"),
    rule(r"<@[!&]?[A-Z\d]{3,}(?:\|[^<>]*)?> | <!(?:here|channel|everyone)>", MENTION, sign="<[@!]"),
    rule(r"<a?(?P<kept>:\w+:)\d+>", sign="<a?:"),
    rule(r"(?<![^\s(])/?u/[A-Za-z0-9_-]{3,20}(?![\w/])", MENTION, sign="u/"),
    rule(r"(?<!\d):[a-z+][\w+-]{1,60}:(?!\d)", _from_short_code, sign=r":[a-z+]"),
    rule(rf"!?\[(?P<kept>(?:[^\[\]]|\[[^\[\]]*\])*+)\]\({_TARGET}\)", sign=r"\]\("),
    rule(r"^(?:```\w*|---+|\*\*\*+)\r?$", sign=r"```\w*\r?\n|\n[-*`]{3}"),  # a fence or a ruled line
    rule(r">!(?P<kept>(?s:(?!>!|!<).)++)!<", sign=">!"),  # a spoiler
    *map(_emphasis, "*_~`"),
    _emphasis("|", least=2),
    rule(  # emphasis of a whole post, whatever it holds
        r"\A\s*+(?P<marks>\*{1,3}+|_{1,3}+) (?![-_.^o][*_]) (?P<kept>(?s:.+)) (?P=marks)\s*+\Z",
        sign=r"\A\s*[*_]",
    ),
    rule(
        r"""^[ \t]*+(?: >++[ \t]+(?!<(?!\S)) | >(?=[^\W\d_]{2})  # a quote, but not >_< or >5
                      | [-*•][ \t]+                              # an item of a list
                      | \#{2,6}[ \t]+ | \#[ \t]+(?=.*\n\s*\S)    # a heading, but not a split hashtag
                    )++(?=\S)""",
        sign=r"(?m)^[ \t]*[->*•#]",
    ),
)
