"""A study's report, from whichever cells are done. The same cells always give the same report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from deadpan.atomic import whole_file
from deadpan.studies import markup, plots, sections
from deadpan.studies.divergence import MEASURE, count_words, divergences
from deadpan.studies.findings import results_by_system
from deadpan.studies.folder import READING, StudyFolder
from deadpan.studies.study import Study, Table


@dataclass(frozen=True)
class Findings:
    study: Study
    folder: StudyFolder
    tables: list[tuple[Table, sections.ResultsBySystem]]

    @classmethod
    def of(cls, study: Study, folder: StudyFolder) -> "Findings":
        return cls(study, folder, [(table, results_by_system(table, folder)) for table in study.tables])

    def paragraphs(self, heading: str, pictures: Mapping[str, str]) -> Iterator[str | None]:
        """`pictures` holds the file to show after each table, by the table's title."""
        earlier = "Some runs are from before today's defaults. Their cells hold the settings that they had."
        notes = [*self.study.notes, *[earlier] * self.folder.has_taken_earlier]
        yield "\n".join(f"- {markup.plain(note)}" for note in notes)
        for table, found in self.tables:
            yield f"{heading} {markup.plain(table.title)}"
            yield sections.scores(table, found)
            if ran := [each for each in found.values() if each.runs]:
                yield f"{sections.floor(table, ran)} {sections.machines(ran)}"
                yield from sections.recommendation(table, found)
            yield sections.tuning(table, found, self.folder)
            if table.title in pictures:
                yield f"![Precision against recall, and calibration]({pictures[table.title]})"

    def curves(self) -> Iterator[tuple[str, bytes]]:
        for table, found in self.tables:
            ran = {name: each for name, each in found.items() if each.runs}
            if ran and all(each.first.result.has_positive for each in ran.values()):
                tests = {name: [run.test for run in each.runs.values()] for name, each in ran.items()}
                yield table.title, plots.as_png(plots.precision_and_calibration(tests))

    def gains(self) -> bytes | None:
        """What the look-ahead adds to `ant` on each pair, against how far apart the pair is."""
        pairs = []
        for table, found in self.tables:
            names = (self.study.pairs or {}).get(table.title)
            if names and (lead := found["loant"].lead(found["ant"], table.metric)):
                pairs.append(replace(divergences(count_words(names))[0], gain=100 * lead.value))
        return plots.as_png(plots.divergence_against_gain(pairs)) if pairs else None


def write_report(study: Study, folder: StudyFolder) -> str:
    """Write report.md, its pictures and report.html. Returns the Markdown."""
    findings = Findings.of(study, folder)
    curves = dict(findings.curves())
    names = {title: f"curves-{number}.png" for number, title in enumerate(curves, 1)}
    pictures = {names[title]: picture for title, picture in curves.items()}
    parts = [f"# {markup.plain(study.title)}", READING, sections.claims(findings.tables)]
    parts += findings.paragraphs("##", names)
    if gains := findings.gains():
        pictures["divergence.png"] = gains
        parts += [
            "## Divergence and gain",
            f"The gain is the F1 of loant less that of ant. {markup.plain(MEASURE)}",
        ]
        parts.append("![Gain against divergence](divergence.png)")
    markdown = "\n\n".join(filter(None, parts)) + "\n"
    page = markup.page(study.title, markdown, pictures)
    folder.cells.mkdir(parents=True, exist_ok=True)
    for name, content in (pictures | {"report.md": markdown.encode(), "report.html": page.encode()}).items():
        with whole_file(folder.path / name) as draft:
            draft.write_bytes(content)
    return markdown
