"""What an audit found, for a person or for a program."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from deadpan.audit.findings import Finding
from deadpan.audit.rule import FOLDS, Floor, TrivialRule
from deadpan.rendered import Rendered

FORMAT_VERSION = 1
_NOT_PLAIN = re.compile(r"[^ -~]")


@dataclass(frozen=True, kw_only=True)
class Summary:
    """`trivial_rule` is None with one class, or too few rows to hold any out."""

    name: str
    rows: int
    classes: dict[str, int]
    positive_label: str | None
    floor: Floor
    trivial_rule: TrivialRule | None


@dataclass(frozen=True)
class AuditReport(Rendered):
    data: list[Summary]
    findings: list[Finding]

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2, allow_nan=False)

    def render(self) -> str:
        lines: list[str] = []
        for summary in self.data:
            lines += [*_summary_lines(summary), ""]
            for finding in self.findings:
                if finding.data == (summary.name,):
                    lines += [*_finding_lines(finding), ""]
        if between := [finding for finding in self.findings if len(finding.data) > 1]:
            lines += ["Between the data sets", ""]
            for finding in between:
                lines += [*_finding_lines(finding), ""]
        return "\n".join(map(_shown, [*lines, self._verdict()]))

    def _verdict(self) -> str:
        leaks = [finding for finding in self.findings if finding.kind == "leak"]
        others = [finding for finding in self.findings if finding.kind != "leak"]
        return f"{_tallied('Leaks', leaks)} {_tallied('Other findings', others)}"


def _tallied(title: str, findings: list[Finding]) -> str:
    if not findings:
        return f"{title}: none."
    return f"{title}: {len(findings)}, of which Deadpan deals with {sum(each.handled for each in findings)}."


def _summary_lines(summary: Summary) -> Iterator[str]:
    yield f"{summary.name}: {summary.rows:,} rows"
    shares = (f"{name!r} {rows:,} ({rows / summary.rows:.0%})" for name, rows in summary.classes.items())
    yield f"  Classes: {', '.join(shares)}"
    metric = "F1" if summary.positive_label else "macro F1"
    yield f"  Floor: {metric} {summary.floor.f1:.3f}, by always answering {summary.floor.label!r}"
    if rule := summary.trivial_rule:
        yield (
            f"  Best trivial rule: {metric} {rule.f1:.3f} on held-out rows ({FOLDS} folds), by answering "
            f"{rule.then!r} for texts that {rule.clue}, else {rule.otherwise!r}"
        )


def _finding_lines(finding: Finding) -> Iterator[str]:
    yield f"  {finding.kind.replace('_', ' ').upper()}: {finding.message}"
    for quote in finding.examples:
        origin = f"{quote.data}, " if len(finding.data) > 1 else ""
        # The text comes last, so that Arabic reorders nothing, and in quotes, so that its spaces show.
        yield f"      {origin}{quote.label}: {quote.text!r}"
    yield f"    Remedy: {finding.remedy}"


def _shown(line: str) -> str:
    """With control characters spelt out, so that a terminal obeys none."""
    return _NOT_PLAIN.sub(lambda found: repr(found[0])[1:-1], line)
