"""How to read a DATA argument. Apart from `datasets`, so that marking a file does not load the corpora."""

from dataclasses import dataclass

from deadpan.tables import Layout


@dataclass(frozen=True)
class ReadOptions:
    """Without `columns_required`, a file that lacks a named column or sheet is read as if none were named,
    and one whose header has a usual name keeps it despite `no_header`.

    With `as_published`, a corpus keeps the faults that its reader would mend.
    """

    text_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    columns_required: bool = True
    as_published: bool = False
    sheet: str | None = None
    no_header: bool = False
    context_column: str | None = None
    context: bool = True  # false leaves out a corpus's own

    @property
    def layout(self) -> Layout:
        return Layout(
            encoding=self.encoding,
            expected=[name for name in (self.text_column, self.label_column) if name],
            sheet=self.sheet,
            no_header=self.no_header,
            required=self.columns_required,
        )


USUAL = ReadOptions()
