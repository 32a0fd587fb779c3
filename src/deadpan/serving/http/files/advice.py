"""The library's messages name the command's options. On the page they must name its controls."""

import re

_ON_THE_PAGE = {
    r"name the text column with --text-column": "choose the header row",
    r"Name the column with --text-column": "Choose another column",
    r", or give --text-column a key that only one of them has": "",
    r"give --context-column a column": "choose a column",
    r"name another column with --context-column": "choose another column",
    r"Give --sheet one of": "Choose one of",
    r"Write \.csv or \.parquet instead": "Save it as CSV instead",
    r"-n is (\d+), and": r"The sample is of \1 rows, and",
    r"group dates with :week or :month": "group dates by week or month",
    r", or name the sarcastic label with --positive-label": "",
    r"Give --model a detector": "Serve a detector",
    r"or leave --by out if the labels are a sample of the whole file": "or choose larger groups",
    r"Choose rows with `deadpan sample`, label them, and run this again": "Label some rows",
    r"--by (?=\S)": "grouping by ",
}


def for_the_page(message: str) -> str:
    for advice, instead in _ON_THE_PAGE.items():
        message = re.sub(advice, instead, message)
    return message
