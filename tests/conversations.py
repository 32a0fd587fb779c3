import itertools
import random

from deadpan.data.examples import Example
from tests import tiny


def conversations(count):
    """Replies that are sarcastic if, and only if, the turn before them tells of a mishap."""
    draw, rows = random.Random(0), []
    events = list(itertools.product(tiny.THINGS, tiny.MISHAPS + tiny.BLESSINGS, tiny.TIMES))
    for thing, event, time in draw.sample(events, count):
        reply = f"oh {draw.choice(tiny.PRAISE)} {draw.choice(tiny.PRAISE)} {draw.choice(tiny.TIMES)}"
        label = "sarcastic" if event in tiny.MISHAPS else "literal"
        rows.append(Example(reply, label, context=(f"the {thing} is {event} {time}",)))
    return rows


def write_conversations(path, rows, column="before"):
    cells = [(row.text, row.context[0], row.label) for row in rows]
    return tiny.write_csv(path, cells, header=("text", column, "label"))
