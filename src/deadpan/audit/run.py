"""From DATA arguments to the report of an audit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from deadpan.audit.audited import Audited, prepare_for_audit
from deadpan.audit.copies import findings_across, findings_within
from deadpan.audit.findings import Finding
from deadpan.audit.giveaways import format_findings, label_findings
from deadpan.audit.index import ClueIndex
from deadpan.audit.makeup import makeup_findings
from deadpan.audit.report import AuditReport, Summary
from deadpan.audit.rule import find_floor, find_rule
from deadpan.data.cleaning import choose_normaliser
from deadpan.data.datasets import Dataset, ReadOptions, load_dataset
from deadpan.data.specs import CorpusSpec, parse_spec


def load_for_audit(specs: Sequence[str], options: ReadOptions) -> list[Dataset]:
    """A corpus that is named without a split gives all of its splits.

    As in training, the first file must have the named columns, and the others use them where present.
    """
    where_present = replace(options, columns_required=False)
    datasets = (
        load_dataset(spec, options if spec == specs[0] else where_present, default_split=split)
        for spec in dict.fromkeys(specs)
        for split in _splits(spec, options)
    )
    return list({dataset.name: dataset for dataset in datasets}.values())


def audit(datasets: Sequence[Dataset]) -> AuditReport:
    normaliser = choose_normaliser({}, datasets)
    sets = prepare_for_audit(datasets, normaliser)
    summaries: list[Summary] = []
    findings: list[Finding] = []
    for data in sets:
        index = ClueIndex(data.dataset.texts, [len(row.context) for row in data.dataset.examples])
        summaries.append(_summary(data, index))
        findings += [*label_findings(data, index, normaliser), *findings_within(data), *makeup_findings(data)]
    for earlier, later in combinations(sets, 2):
        findings += findings_across(earlier, later)
    return AuditReport(summaries, [*findings, *format_findings(sets, normaliser)])


def _splits(spec: str, options: ReadOptions) -> Iterator[str]:
    yield "train"
    match parse_spec(spec):
        case CorpusSpec(corpus, None) if not (options.as_published and corpus.published_whole):
            yield from (split for split in ("dev", "test") if corpus.holds_out(split))


def _summary(data: Audited, index: ClueIndex) -> Summary:
    examples, labels = data.dataset.examples, data.labels
    groups = [example.group or key.text for example, key in zip(examples, data.near_keys, strict=True)]
    return Summary(
        name=data.name,
        rows=len(examples),
        classes=dict(zip(labels.names, np.bincount(data.classes).tolist(), strict=True)),
        positive_label=labels.names[1] if labels.has_positive else None,
        floor=find_floor(data.classes, labels),
        trivial_rule=find_rule(index, data.classes, labels, groups),
    )
