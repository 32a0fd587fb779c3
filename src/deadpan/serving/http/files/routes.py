"""The page's routes for files. They are not public.

The browser keeps the file, its scores and its labels, and sends with each request what that one needs.
So nothing stays on the server between requests.
"""

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from typing import Annotated, BinaryIO, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.requests import ClientDisconnect

from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.labelling.page import share_page
from deadpan.model.detector import Detector, model_of
from deadpan.model.marking import with_predictions
from deadpan.model.prediction import Prediction
from deadpan.serving.http.files.advice import for_the_page
from deadpan.serving.http.files.reading import ALONE, check_columns, reading
from deadpan.serving.http.files.sampling import Labels, drawn, held_sample, labelled, read_options
from deadpan.serving.http.files.shares import as_table, page_shares, share_arguments
from deadpan.serving.http.files.upload import USE_THE_COMMAND, Encoding, Reading, Upload
from deadpan.serving.http.lane import Lane
from deadpan.serving.http.limits import MAX_FILE_BYTES, MAX_SAMPLE, LimitedRequest
from deadpan.tables import ExtendedTable, Table, json_line, write_stream
from deadpan.tables.workbooks.sheets import WhichSheet

FILES_WAITING = 4
Download = Literal["xlsx", "csv", "excel-csv", "json", "jsonl"]

_MARK = TypeAdapter(tuple[str | None, float | None, str | None])
_MAX_MARK_BYTES, _MAX_LABELS_BYTES = 10_000, 1_000_000


def _reading(
    encoding: Encoding = "utf-8",
    sheet: str | None = None,
    no_header: bool = False,
    header_row: Annotated[int | None, Query(ge=1)] = None,
) -> Reading:
    return Reading(encoding, sheet, no_header, header_row)


ChosenReading = Annotated[Reading, Depends(_reading)]
Column = Annotated[int, Query(ge=0)]
Context = Annotated[int | None, Query(ge=ALONE)]


@dataclass(frozen=True)
class _Form:
    """`file`, and for some routes `marks`, a line of `[label, score, error]` for each row, and `labels`."""

    fields: FormData
    reading: Reading
    check_wanted: Callable[[], None]

    def upload(self) -> Upload:
        file = self._part("file")
        name = file.filename or "The file"
        if (file.size or 0) > MAX_FILE_BYTES:
            raise HTTPException(
                413, f"{name} is past the limit of {MAX_FILE_BYTES:,} bytes. {USE_THE_COMMAND}"
            )
        return Upload(name, file.file.read(), self.reading, self.check_wanted)

    def marks(self) -> Iterator[Prediction]:
        file = self._part("marks").file
        file.seek(0)
        while line := file.readline(_MAX_MARK_BYTES):
            try:
                label, score, error = _MARK.validate_json(line)
            except ValidationError:
                raise DeadpanError(
                    "A line of the marks is not [label, score, error]. Reload the page."
                ) from None
            yield Prediction(label=label, score=score, error=error)

    def labels(self) -> Labels:
        try:
            return Labels.model_validate_json(self._part("labels").file.read(_MAX_LABELS_BYTES))
        except ValidationError:
            raise DeadpanError(
                f"The labels are not those of a sample of up to {MAX_SAMPLE:,} rows. Reload the page."
            ) from None

    def _part(self, field: str) -> UploadFile:
        if not isinstance(part := self.fields.get(field), UploadFile):
            raise DeadpanError(f"The form has no file named {field!r}. Reload the page.")
        return part


_Work = Callable[[_Form, BinaryIO], None]


def file_routes(detector: Detector, lane: Lane) -> APIRouter:
    router, model = APIRouter(prefix="/page", include_in_schema=False), model_of(detector)

    async def answer(request: Request, chosen: Reading, work: _Work) -> StreamingResponse:
        # The marks come beside the file, and may be as large again.
        request = LimitedRequest(request, 2 * MAX_FILE_BYTES, USE_THE_COMMAND)
        loop = asyncio.get_running_loop()

        def check_wanted() -> None:
            # The page drops a request whenever a choice changes, and the next should not wait behind it.
            if asyncio.run_coroutine_threadsafe(request.is_disconnected(), loop).result():
                raise ClientDisconnect

        with lane.admit():
            async with request.form(max_files=3, max_fields=0) as fields:
                form = _Form(fields, chosen, check_wanted)
                # Finished before it is sent, so that a fault in the last row is still a refusal.
                result = await lane.run(partial(_into_temporary_file, work, form))
        return StreamingResponse(_chunks(result), media_type="application/octet-stream")

    @router.post("/read")
    async def read(
        request: Request,
        chosen: ChosenReading,
        column: Annotated[int | None, Query(ge=0)] = None,
        context: Context = None,
        numbered: bool = False,
    ) -> StreamingResponse:
        """JSON Lines out: the table's outline, then each text of the given or the usual column.

        A text that has a context, from the column `context` or else the model's own, comes in an object.
        """

        def work(form: _Form, result: BinaryIO) -> None:
            upload = form.upload()
            try:
                with upload.table() as table:
                    outline, rows = reading(detector, table, column, context, numbered=numbered)
                    # The browser files its labels under this, and over plain HTTP cannot work it out.
                    outline["digest"] = hashlib.sha256(upload.content).hexdigest()
                    result.writelines(json_line(line).encode() for line in chain([outline], rows))
            except WhichSheet as question:
                result.write(json_line({"sheets": question.sheets, "sheet": None}).encode())

        return await answer(request, chosen, work)

    @router.post("/write")
    async def write(request: Request, format: Download, chosen: ChosenReading) -> StreamingResponse:
        """The file out, with its `marks`."""

        def work(form: _Form, result: BinaryIO) -> None:
            with form.upload().table() as table:
                _write(with_predictions(table, form.marks()), result, format)

        return await answer(request, chosen, work)

    @router.post("/sample")
    async def sample(
        request: Request,
        chosen: ChosenReading,
        column: Column,
        size: Annotated[int, Query(ge=1, le=MAX_SAMPLE)],
        context: Context = None,
        by: str | None = None,
        seed: Annotated[int, Query(ge=0)] = 0,
    ) -> StreamingResponse:
        """Out: a new sample as `labels` has it, with its margins, and in `held` the file's own."""

        def work(form: _Form, result: BinaryIO) -> None:
            upload = form.upload()
            with upload.table() as table:
                options, held = _options(table, column, context), held_sample(model, table)
            found = drawn(model, upload.table, options, size, by, seed) | {"held": held and held.model_dump()}
            result.write(json_line(found).encode())

        return await answer(request, chosen, work)

    @router.post("/labels")
    async def labels(request: Request, format: Download, chosen: ChosenReading) -> StreamingResponse:
        """The file out, as `deadpan sample` writes it, with its `labels`."""

        def work(form: _Form, result: BinaryIO) -> None:
            with labelled(form.upload().table, form.labels()) as table:
                _write(table, result, format)

        return await answer(request, chosen, work)

    @router.post("/share")
    async def share(
        request: Request,
        chosen: ChosenReading,
        column: Column,
        context: Context = None,
        by: str | None = None,
    ) -> StreamingResponse:
        """From `marks` and `labels`: what `deadpan share --json` prints, with its `--html` as `report`."""

        def work(form: _Form, result: BinaryIO) -> None:
            upload = form.upload()

            @contextmanager
            def scored() -> Iterator[Table]:
                with upload.table() as table:
                    yield as_table(with_predictions(table, form.marks()))

            with upload.table() as table:
                options = _options(table, column, context)
                arguments = share_arguments(model, table, options, by)
            shares = page_shares(model, scored, form.labels(), options, by)
            added = {
                # In a list, since JavaScript reorders an object's keys if they are numbers.
                "groups": [{"name": name} | each.figures() for name, each in shares.groups.items()],
                "skipping": shares.skipping,
                "arguments": arguments,
                "report": share_page(shares),
            }
            result.write(json_line(json.loads(shares.to_json()) | added).encode())

        return await answer(request, chosen, work)

    return router


def _options(table: Table, column: int, context: int | None) -> ReadOptions:
    check_columns(table, column, context)
    return read_options(table, column, None if context == ALONE else context)


def _write(table: ExtendedTable, result: BinaryIO, format: Download) -> None:
    # Excel reads a CSV as UTF-8 only after a byte-order mark.
    encoding = "utf-8-sig" if format == "excel-csv" else "utf-8"
    write_stream(table, result, format.removeprefix("excel-"), encoding=encoding)


def _into_temporary_file(work: _Work, form: _Form) -> BinaryIO:
    file = TemporaryFile()  # noqa: SIM115 (`_chunks` closes it)
    try:
        work(form, file)
    except BaseException as error:
        file.close()
        if isinstance(error, DeadpanError):
            raise DeadpanError(for_the_page(str(error))) from None
        raise
    return file


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, 1 << 18), b"")
