"""The page's two routes for files. They are not public.

The browser keeps the file, and sends it twice: once for its texts, which it scores through `/v1/predict`,
and once with their marks, for the marked copy. So nothing stays on the server between requests.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, BinaryIO, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData, UploadFile

from deadpan.errors import DeadpanError
from deadpan.model.detector import Detector
from deadpan.model.marking import with_predictions
from deadpan.model.prediction import Prediction
from deadpan.serving.http.lane import Lane
from deadpan.serving.http.limits import MAX_FILE_BYTES, MAX_FILE_ROWS, LimitedRequest
from deadpan.serving.http.reading import ALONE, reading
from deadpan.tables import FORMATS, Layout, Table, json_line, read_stream, write_stream
from deadpan.tables.decoding import WrongEncoding
from deadpan.tables.table import MAX_CELLS
from deadpan.tables.workbooks.sheets import WhichSheet

FILES_WAITING = 4
Encoding = Literal["utf-8", "utf-16", "cp1256", "cp1252", "iso-8859-6"]
Download = Literal["xlsx", "csv", "excel-csv", "json", "jsonl"]

# Nothing bounds the memory that these take to unpack, so they are left to the command.
_EXTENSIONS = [extension for extension, format in FORMATS.items() if format not in {"parquet", "xls", "ods"}]
_USE_THE_COMMAND = "Mark it with `deadpan predict -i FILE -o FILE`."
_MARK = TypeAdapter(tuple[str | None, float | None, str | None])
_MAX_MARK_BYTES = 10_000


def _layout(encoding: Encoding = "utf-8", sheet: str | None = None, no_header: bool = False) -> Layout:
    return Layout(encoding=encoding, sheet=sheet, no_header=no_header)


ChosenLayout = Annotated[Layout, Depends(_layout)]


def file_routes(detector: Detector, lane: Lane) -> APIRouter:
    router = APIRouter(prefix="/page", include_in_schema=False)

    async def answer(request: Request, work: Callable[[FormData, BinaryIO], None]) -> StreamingResponse:
        # The marks come beside the file, and may be as large again.
        request = LimitedRequest(request, 2 * MAX_FILE_BYTES, _USE_THE_COMMAND)
        with lane.admit():
            async with request.form(max_files=2, max_fields=0) as form:
                # Finished before it is sent, so that a fault in the last row is still a refusal.
                result = await lane.run(partial(_into_temporary_file, partial(work, form)))
        return StreamingResponse(_chunks(result), media_type="application/octet-stream")

    @router.post("/read")
    async def read(
        request: Request,
        layout: ChosenLayout,
        column: Annotated[int | None, Query(ge=0)] = None,
        context: Annotated[int | None, Query(ge=ALONE)] = None,
    ) -> StreamingResponse:
        """`file` in. JSON Lines out: the table's outline, then each text of the given or the usual column.

        A text that has a context, from the column `context` or else the model's own, comes in an object.
        """

        def work(form: FormData, result: BinaryIO) -> None:
            try:
                with _uploaded_table(form, layout) as table:
                    lines = reading(detector, table, column, context)
                    result.writelines(json_line(line).encode() for line in lines)
            except WhichSheet as question:
                result.write(json_line({"sheets": question.sheets, "sheet": None}).encode())

        return await answer(request, work)

    @router.post("/write")
    async def write(request: Request, format: Download, layout: ChosenLayout) -> StreamingResponse:
        """`file` in, and `marks` with a line of `[label, score, error]` for each row. The marked file out."""

        def work(form: FormData, result: BinaryIO) -> None:
            with _uploaded_table(form, layout) as table:
                marked = with_predictions(table, _predictions(_upload(form, "marks").file))
                # Excel reads a CSV as UTF-8 only after a byte-order mark.
                output_encoding = "utf-8-sig" if format == "excel-csv" else "utf-8"
                write_stream(marked, result, format.removeprefix("excel-"), encoding=output_encoding)

        return await answer(request, work)

    return router


def _upload(form: FormData, field: str) -> UploadFile:
    if not isinstance(upload := form.get(field), UploadFile):
        raise DeadpanError(f"The form has no file named {field!r}. Reload the page.")
    return upload


@contextmanager
def _uploaded_table(form: FormData, layout: Layout) -> Iterator[Table]:
    upload = _upload(form, "file")
    name = upload.filename or "The file"
    if Path(name).suffix.lower() not in _EXTENSIONS:
        raise DeadpanError(f"{name} is not a kind that the page reads. Save it as {', '.join(_EXTENSIONS)}.")
    if (upload.size or 0) > MAX_FILE_BYTES:
        raise HTTPException(413, f"{name} is past the limit of {MAX_FILE_BYTES:,} bytes. {_USE_THE_COMMAND}")
    try:
        with read_stream(name, upload.file, layout) as table:
            rows = table.total or 0
            if rows > MAX_FILE_ROWS or rows * len(table.columns) > MAX_CELLS:
                raise HTTPException(
                    413,
                    f"{name} has {rows:,} rows of {len(table.columns):,} columns, past the limit of "
                    f"{MAX_FILE_ROWS:,} rows or {MAX_CELLS:,} cells. {_USE_THE_COMMAND}",
                )
            yield table
    except WrongEncoding:  # Its own advice is an option of the command.
        raise DeadpanError(
            f"{name} is not {layout.encoding} text. Choose its encoding, or save it as UTF-8."
        ) from None


def _predictions(marks: BinaryIO) -> Iterator[Prediction]:
    while line := marks.readline(_MAX_MARK_BYTES):
        try:
            label, score, error = _MARK.validate_json(line)
        except ValidationError:
            raise DeadpanError("A line of the marks is not [label, score, error]. Reload the page.") from None
        yield Prediction(label=label, score=score, error=error)


def _into_temporary_file(write: Callable[[BinaryIO], None]) -> BinaryIO:
    file = TemporaryFile()  # noqa: SIM115 (`_chunks` closes it)
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    return file


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, 1 << 18), b"")
