"""Patterns for dates and times as apps write them, in English and Arabic. They are verbose."""

MONTH = r"""(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?
    |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?
    |يناير|فبراير|مارس|[أإا]بريل|مايو|يوني[وه]|يولي[وه]|[أا]غسطس|سبتمبر|[أا]كتوبر|نوفمبر|ديسمبر)"""
WEEKDAY = r"(?i:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?i:day)?"
HALF_OF_DAY = r"(?i:[ap]\.?\ ?m\b\.?|(?:صباح[اً]{1,2}|مساءً?|[صم])(?!\w))"

DATE = rf"""(?:{WEEKDAY},?\ )?
    (?: \d{{1,4}}[/.-]\d\d?(?:[/.-]\d{{1,4}})?
      | \d\d?[\ -]{MONTH}(?:,?[\ -]\d{{2,4}}(?!:))?
      | {MONTH}\.?\ \d\d?(?:st|nd|rd|th)?(?:,?\ \d{{4}})?
      | Today | Yesterday | اليوم | [أا]مس )"""
TIME = rf"""\d\d?[:.]\d\d(?:[:.]\d\d(?:\.\d{{1,9}})?)?
    (?:[^\S\n]?{HALF_OF_DAY})? (?:Z|\ ?UTC|[+-]\d\d:?\d\d)?"""
