"""What a platform puts around a post: who sent it and when, and whom it repeats or answers."""

from deadpan.text.dates import DATE, TIME, WEEKDAY
from deadpan.text.ekphrasis import TAGS
from deadpan.text.references import NAME
from deadpan.text.rewriting import rule

_CLOCK = r"\d[:.]\d\d"
_SPACE = r"[^\S\n]"
_DATED = rf"(?:{DATE}[,،]?(?:{_SPACE}+(?:at\ |-\ )?|T){TIME} | {TIME}[,،]?{_SPACE}+{DATE})"
_STAMP = rf"(?:{_DATED}|{TIME})"
_SENDER = r"[^:\n]{1,60}:(?!\S)"
# Beside a bare time, only what looks like a name is one: "[2:10] the best part: this" is a post.
_NAME = rf"""(?:(?!(?:{WEEKDAY}|(?i:at|today|tonight|tomorrow))\ \d)
    [^\W\d][\w.'\#-]{{0,31}}(?:\ [^\W\da-z][\w.'-]{{0,31}}){{0,2}})"""
_NICK = r"<[ @+%~&]?[^\W\d][\w\[\]{}|^`.-]{0,30}>"
# Words that people, tokenizers and ekphrasis put in angle brackets.
_NO_NICKS = "|".join([*TAGS, "s|pad|unk|mask|sarc|sarcasm|irony|rant|sighs?|grin|groan|yawn|eyeroll|deleted"])

_CHAT_HEADER = rf"""
    ^{_SPACE}*+(?=\S)(?:
        \[{_DATED}\]\ ?(?:{_NICK}|{_SENDER}|{_NAME}\r?$)?       # WhatsApp on iOS, Telegram, Discord's logs
      | (?=\d|[\w ,.]{{,20}}\d{{4}}){_DATED}\ [-–|]\ (?:{_SENDER})?  # WhatsApp on Android
      | {_STAMP}\t[^\t\n]{{1,60}}\t
      | {_STAMP}\s+From\ {_SENDER}                              # Zoom
      | (?:[\[(]{_STAMP}[\])]|{_DATED}:?)\ ?{_NAME}:(?!\S)
      | [\[(]?{_STAMP}[\])]?\s*{_NICK}                          # IRC
      | [^\n\[\]]{{1,60}},\ \[{_DATED}\]:?                      # copied from Telegram
      | [^\n—]{{1,40}}\ —\ (?:{_DATED}|{TIME}(?=\r?\n)):?(?=\s+\S)  # from Discord
      | {_NAME}(?:,?\ {{1,2}}[\[(]{_STAMP}[\])](?::|\r?$)       # from Slack
                 | \ {{1,2}}\[{_STAMP}\]
                 | (?:\ {{1,2}}|\ [-–]\ |\r?\n){_STAMP}\r?$)(?=\s+\S)
    ){_SPACE}*"""

_HANDLE = rf"(?:@{NAME}(?:[.@-][a-z0-9_]+)*|<user>(?:\ :(?!\S))?)"  # with Bluesky's and Mastodon's servers
_REPOSTED = rf"(?i:RT|MT|QT|via|retweet(?:ed)?|repost(?:ed)?(?:\ from)?):?\ ?{_HANDLE}(?::(?![()])|\ :\ )?"
_REPLYING = rf"""(?i:replying\ to|in\ reply\ to|رد[اً]{{1,2}}\ عل[ىي])\s+{_HANDLE}(?:,?\s+{_HANDLE})*+
    (?:\s+(?:and\ |و\ ?)(?:{_HANDLE}|\d+\ (?:others?|[آا]خرين)))?(?::(?!\S))?"""
_ADDRESSED = rf"\.?{_HANDLE}[:,،]?(?!\S)"

HEADER_RULES = (
    # Right-to-left exports scatter direction marks through their dates.
    rule(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]+", sign=_CLOCK),
    rule(_CHAT_HEADER, sign=_CLOCK),
    rule(rf"\A\s*+(?!(?i:<(?:{_NO_NICKS})>)){_NICK}\ +(?=\S)", sign=r"\A\s*<"),
    rule(r"\A\s*+[\w.]{2,32}\#\d{4}:\s+", sign=r"#\d{4}:"),  # Discord's name and number
    rule(rf"\A\s*+(?:(?:{_REPOSTED}|{_REPLYING}|{_ADDRESSED})\s*)++", sign="@|<user>"),
    rule(rf"""\A\s*+(?:RT\ )?["“]{_HANDLE}:\ (?P<kept>(?s:.+))["”]\s*+\Z""", sign='["“]@'),  # a quoted tweet
    rule(
        rf"""(?<!\S)(?: (?:[-–—]\ )?[(/]?via\ {_HANDLE}\)?
                      | \(edited\) | <This\ message\ was\ edited> | <تم\ تعديل\ هذه\ الرسالة> )\s*\Z""",
        sign="via |edited|تعديل",
    ),
)
