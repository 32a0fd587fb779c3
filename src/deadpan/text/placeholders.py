"""What stands in a column of posts and is not one."""

import re

from deadpan.text.dates import HALF_OF_DAY, MONTH, WEEKDAY
from deadpan.text.references import LINK, MENTION
from deadpan.text.spelling import respell

_LONGEST = 300  # characters. A longer text is a post.
_GONE = r"(?:deleted|removed|redacted|unavailable|withheld|hidden)"
_POST = r"(?:message|post|tweet|comment|content|review)"
_MEDIA = (
    r"(?:media|image|photo|picture|video(?:\ note)?|audio|voice\ message|sticker|gif|document|contact\ card)"
)

_PLACEHOLDER = rf"""
    [\[<(]\ ?(?:{_POST}\ )?{_GONE}(?:\ {_POST}|\ by\ [\w ]+)?\ ?[\])>]
  | [\[<]\ ?(?:{_MEDIA}|file|attachment|empty|blank|no\ text|محذوف|تم\ الحذف)\ ?[\]>]
  | [\[<]?(?:{_MEDIA}\ omitted | {_POST}\ {_GONE}\ by\ (?:moderator|user|author))[\]>]?
  | <attached:\ [^<>]+> | \S+\ \(file\ attached\)
  | this\ {_POST}\ (?:was|is|has\ been)\ {_GONE}(?:\ by\ (?:the\ )?(?:{_POST}\ )?(?:author|admin|user))?
  | this\ {_POST}\ is\ from\ (?:a\ suspended\ account|an\ account\ that\ no\ longer\ exists)
  | you\ deleted\ this\ message | missed\ (?:voice|video)\ call
  | messages\ and\ calls\ are\ end-to-end\ encrypted\..*
  | \#?n/a | null | \(null\) | (?-i:NaN|nan|<NA>|\\N|undefined) | \[object\ object\]
  | \#(?:name\?|value!|ref!|num!|null!|error!|div/0!)
"""
_ARABIC_PLACEHOLDER = respell(
    r"""<?(?:تم\ استبعاد|لم\ يتم\ إدراج)\ (?:الوسائط|الصورة|الفيديو|الصوت|الملصق)>? | <الوسائط\ غير\ مدرجة>
      | (?:تم\ حذف|لقد\ حذفت)\ (?:هذه\ (?:الرسالة|التغريدة)|هذا\ (?:التعليق|المنشور))"""
)
_FIGURE = rf"(?:\d++(?:st|nd|rd|th|e[+-]?\d+|[TZ])?+%?|\(\d+\)|{MONTH}|{WEEKDAY}|{HALF_OF_DAY}|UTC|GMT)"
_RATING = r"(?:\d|10|11)/(?:5|10)"  # "10/10" is a verdict

_REASONS = {
    "the text is a placeholder, not a post": rf"(?:{_PLACEHOLDER}|{_ARABIC_PLACEHOLDER})\.?",
    "the text is only a number or a date": rf"""
        (?=.*\d)(?!{_RATING}\Z) [-+$£€]{{0,2}}\.? {_FIGURE}(?:[\ ,./:+-]{{0,3}}{_FIGURE})*+ [.$£€]?""",
    "the text is only links or mentions": rf"(?:(?:{LINK}|{MENTION})\b[ ,]*)++",
}
_PATTERNS = {reason: re.compile(pattern, re.VERBOSE | re.IGNORECASE) for reason, pattern in _REASONS.items()}


def why_not_a_post(text: str) -> str | None:
    """Of a text that is respelled, with its links and mentions masked."""
    if len(text) > _LONGEST:
        return None
    return next((reason for reason, pattern in _PATTERNS.items() if pattern.fullmatch(text)), None)
