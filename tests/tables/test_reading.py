import io
import sys
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deadpan.errors import DeadpanError
from deadpan.tables import Layout, cell_text, open_table
from deadpan.tables.columns import find_text_column
from tests.tables.books import edited, ods, strict, workbook

RECORDS = '[{"id": "1", "text": "Oh, great"},\n {"id": "2", "text": "يا سلام"}]'
CLEAN = [["id", "text"], ["1", "Oh, great"], ["2", "يا سلام"]]


def grid(path, **options):
    with open_table(path, Layout(**options)) as table:
        find_text_column(table, next(iter(options.get("expected", [])), None))
        return [list(table.columns), *(list(row.cells) for row in table.rows)]


@pytest.fixture
def read(tmp_path, monkeypatch):
    def run(name, content, **options):
        content = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
            return grid(name, **options)
        (tmp_path / name).write_bytes(content)
        return grid(tmp_path / name, **options)

    return run


SAVED_AS = {
    "clean.csv": 'id,text\n1,"Oh, great"\n2,يا سلام\n',
    "BOM-CRLF.CSV": '\ufeff"id",text\r\n1,"Oh, great"\r\n2,يا سلام',
    "old-mac.csv": 'id,text\r1,"Oh, great"\r2,يا سلام\r',
    "semicolons.csv": "id;text\n1;Oh, great\n2;يا سلام\n",
    "tabs.csv": "id\ttext\n1\tOh, great\n2\tيا سلام\n",
    "commas.tsv": 'id,text\n1,"Oh, great"\n2,يا سلام\n',
    "declared.csv": "sep=^\nid^text\n1^Oh, great\n2^يا سلام\n",
    "blank-rows.csv": '\nid,text\n\n1,"Oh, great"\n,\n  \n2,يا سلام\n\n',
    "title.csv": "Posts, all of them\n\nid;text\n1;Oh, great\n2;يا سلام\n",
    "title-like-a-header.csv": 'Tweets,\nid,text\n1,"Oh, great"\n2,يا سلام\n',
    "empty-columns.csv": ',id,text,,\n,1,"Oh, great",,\n,2,يا سلام\n',
    "excel.tsv": 'id\ttext\r\n1\t"Oh, great"\r\n2\tيا سلام\r\n',
    "all-quoted.tsv": '"id"\t"text"\n"1"\t"Oh, great"\n"2"\t"يا سلام"\n',
    "table.txt": "id\ttext\n1\tOh, great\n2\tيا سلام\n",
    "key-order.jsonl": '\ufeff{"id": "1", "text": "Oh, great"}\r\n\n{"text": "يا سلام", "id": "2"}',
    "-": 'id,text\n1,"Oh, great"\n2,يا سلام\n',
    "details-above.csv": 'Comment,for the board,draft\nBy,Ann\nid,text\n1,"Oh, great"\n2,يا سلام\n',
    "twice-converted.csv": 'id,text\r\r\n1,"Oh, great"\r\r\n2,يا سلام\r\r\n',
    "list.json": "\ufeff" + RECORDS,
    "nested.json": f'{{"page": 1, "tags": ["a"], "result": {{"users": [{{"id": 1}}], "items": {RECORDS}}}}}',
    "named-like-a-column.json": f'{{"tweets": {RECORDS}}}',
    "beside-its-authors.json": f'{{"tweets": {RECORDS}, "users": [{{"id": 1}}, {{"id": 2}}]}}',
    "with-a-status.json": f'{{"message": "ok", "data": {RECORDS}}}',
    "lines.json": '{"id": "1", "text": "Oh, great"}\n{"id": "2", "text": "يا سلام"}\n',
    "columns.json": '{"id": ["1", "2"], "text": ["Oh, great", "يا سلام"]}',
    "pandas.json": '{"id": {"0": "1", "1": "2"}, "text": {"0": "Oh, great", "1": "يا سلام"}}',
    "strict.xlsx": strict(workbook(posts=CLEAN)),
    "posts.ods": ods(posts=CLEAN),
    "title.xlsx": workbook(posts=[["Export"], [], *([None, *row, None] for row in CLEAN)]),
    "sheets.xlsx": workbook(notes=[["Read me"]], hidden=[["text"]], empty=[], posts=CLEAN),
    "wrong-size.xlsx": edited(workbook(posts=CLEAN), b'ref="A1:B3"', b'ref="A1:A1"'),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, name):
    assert read(name, SAVED_AS[name]) == CLEAN


def test_cells_stay_the_strings_they_were(read):
    rows = [
        ["id", "text", "label"],
        ["1000000000000000001", "null", "None"],
        ["", "N/A", ""],
        ["3", "007", "1"],
    ]
    assert read("a.csv", "\n".join(map(",".join, rows))) == rows


def test_unnamed_and_repeated_columns_keep_their_cells(read):
    assert read("a.csv", ",text,n,n,\n0,hi,1,2,3\n") == [
        ["", "text", "n", "n", ""],
        ["0", "hi", "1", "2", "3"],
    ]


def test_a_given_name_finds_the_header_under_a_title(read):
    assert read("a.csv", "Export\nid,blurb\n1,hi\n", expected=["Blurb"]) == [["id", "blurb"], ["1", "hi"]]


@pytest.mark.parametrize(
    "content",
    ["Export\nsaid\nhi\n", "Said\n\nid,said\n1,hi\n", "From,Ann\nid,said\n1,hi\n", "said,\nhi,there\n"],
)
def test_a_given_name_is_the_header_whatever_is_around_it(read, content):
    header, row = read("a.csv", content, expected=["said"])
    assert row[header.index("said")] == "hi"


@pytest.mark.parametrize(
    "content",
    [
        ",text\nann,hi\n",
        "from,verdict,body\n\ntweet,sarcastic,hi\n",
        ",kind,body\nann,comment,hi\n",
        "Export\n\ntext\nhi\n",
    ],
)
def test_a_row_of_data_is_not_taken_for_the_header(read, content):
    assert [row[-1] for row in read("a.csv", content)[1:]] == ["hi"]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    texts=st.lists(st.from_regex(r"[aه]([aه \r]{0,6}[aه])?", fullmatch=True), min_size=1, max_size=4),
    shape=st.sampled_from([("a.csv", "{}"), ("a.csv", "1,{}"), ("a.csv", "1,{},0"), ("a.tsv", "{}\t0")]),
    ending=st.sampled_from(["\n", "\r\n"]),
    is_closed=st.booleans(),
)
def test_a_stray_carriage_return_stays_in_its_text(read, texts, shape, ending, is_closed):
    name, row = shape
    header, *rows = read(name, ending.join(map(row.format, ["text", *texts])) + ending * is_closed)
    assert [cells[header.index("text")] for cells in rows] == texts


@pytest.mark.parametrize("name", ["a.txt", "-"])
def test_plain_lines_end_in_carriage_returns_only_where_all_do(read, name):
    assert read(name, "so\rgood\nfine\n")[1:] == [["so\rgood"], ["fine"]]
    assert read(name, "so\rgood\r")[1:] == [["so"], ["good"]]
    assert read(name, "so\r" * 30 + "good\n")[1:] == [["so"]] * 30 + [["good"]]


@pytest.mark.parametrize("name", ["a.json", "-"])
@pytest.mark.parametrize(
    "content",
    ['["hi"]', '[{"text": "hi"}]', '{\n"texts": ["hi"], "n": 1}', '{\n"text": "hi"}', '[\n{"text": "hi"}]'],
)
def test_json_may_hold_bare_texts_or_one_record(read, name, content):
    assert read(name, content) == [["text"], ["hi"]]


def test_a_pipe_may_have_a_title_above_its_header(read):
    assert read("-", "Export\n\nid,text\n1,hi\n") == [["id", "text"], ["1", "hi"]]
    assert read("-", "Fine\ncomment\nOh, text, nice\n")[1:] == [["Fine"], ["comment"], ["Oh, text, nice"]]


def test_a_given_name_that_is_only_a_value_does_not_move_the_header(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nhi,sarcastic\n")
    with open_table(tmp_path / "a.csv", Layout(expected=["sarcastic"])) as table:
        assert table.columns == ("text", "label")


def test_rows_know_the_line_they_start_on(tmp_path):
    (tmp_path / "a.csv").write_text('id,text\n1,"two\nlines"\n\n2,x\n')
    with open_table(tmp_path / "a.csv") as table:
        assert list(table.rows) == [(2, ["1", "two\nlines"]), (5, ["2", "x"])]
        assert table.total == 2


@pytest.mark.parametrize(
    "texts",
    [
        ['"Sure', "fine"],
        ['"Great" she said', '"Oh, well"'],
        ['"Lovely"', "fine"],
        ['"Sure', "fine", 'it is 5"'],
    ],
)
def test_a_tsv_with_no_quoting_keeps_its_quotes(read, texts):
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    assert [text for _, text in read("a.tsv", content)[1:]] == texts


def test_a_tsv_with_quoting_loses_its_quotes(read):
    content = 'id\ttext\n1\t"""Great"" she said"\n2\t"two\nlines"\n3\t"a\ttab"\n'
    assert [text for _, text in read("a.tsv", content)[1:]] == ['"Great" she said', "two\nlines", "a\ttab"]


@pytest.mark.parametrize("name", ["a.txt", "-"])
@pytest.mark.parametrize("first", ["Oh, text, how lovely", '"Sure', "{not json}", "a\ttab", ""])
def test_plain_lines_are_all_texts(read, name, first):
    assert read(name, f"{first}\r\n\nb\u2028c\n \n\n") == [["text"], [first], [""], ["b\u2028c"]]


@pytest.mark.parametrize("name", ["a.jsonl", "-"])
def test_json_keys_may_vary_by_row(read, name):
    rows = read(name, '{"id": 1}\n{"text": "so fun \\ud83d", "tags": [1]}\n')
    assert rows == [["id", "text", "tags"], [1, None, None], [None, "so fun \ud83d", [1]]]


def test_a_workbook_gives_results_of_formulas_and_texts_that_look_like_them(read):
    book = workbook(posts=[["text", "sum", "day"], ["=) nice", "=1+1", date(2024, 1, 2)]])
    book = edited(book, b"<f>1+1</f><v />", b"<f>1+1</f><v>2</v>")
    assert read("a.xlsx", book)[1] == ["=) nice", 2, date(2024, 1, 2)]


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "-"])
@pytest.mark.parametrize("encoding", ["cp1256", "utf-16", "utf-16-le", "utf-16-be"])
def test_other_encodings_need_the_option(read, name, encoding):
    content = "id\ttext\n1\tيا سلام\n".encode(encoding)
    assert read(name, content, encoding=encoding)[1] == ["1", "يا سلام"]
    with pytest.raises(DeadpanError, match=r"(a\.\w+|standard input) .*--encoding"):
        read(name, content)


def test_a_cell_of_a_million_characters_is_read(read):
    assert read("a.csv", "id,text\n1," + "ه" * 1_000_000)[1][1] == "ه" * 1_000_000


REFUSED = {
    "extra-field.csv": ("id,text\n1,a\n2,Oh, great\n", "line 3: found 3 fields"),
    "missing-field.tsv": ("id\ttext\n1\ta\n2\n", "line 3: found 1 fields"),
    "unclosed.csv": ('id,text\n1,"Sure\n2,fine\n', "line 2: a quoted cell is not closed"),
    "closed-late.csv": ('id,text\n1,"Sure\n2,"fine"\n', "line 2: a quoted cell is not closed"),
    "headerless.csv": ("1,Sure\n2,comment\n3,fine\n", "'1', 'Sure'.*header row"),
    "headerless.txt": ("1\tSure\n2\tfine\n", "'1', 'Sure'.*header row"),
    "empty.csv": ("\n", "is empty"),
    "empty.jsonl": ("", "is empty"),
    "empty.xlsx": (workbook(posts=[]), "is empty"),
    "long.txt": ("ok\n" + "a" * 10_000_001, "line 2: longer than the limit"),
    "cut.jsonl": ('{"text": "a"}\n{"text": "b', "line 2: cannot read"),
    "repeated.jsonl": ('{"text": "a"}\n{"text": "a", "text": "b"}', "line 2.*the key 'text' is repeated"),
    "array.jsonl": ('[{"text": "a"}]', "line 1.*not an object"),
    "deep.jsonl": ('{"text":' + "[" * 200 + "]" * 200 + "}", "nested past the limit"),
    "deeper.jsonl": ('{"text":' + "[" * 100_000, "nested past the limit"),
    "stray.csv": ("id,text\n1,Sure\rwell, yes, fine\n", "line 3: found 3 fields.*carriage return"),
    "cut.json": ('[{"text": "a"},\n{"text": "b', "line 2, column 10: not JSON"),
    "two-lists.json": ('{"may": [{"text": "a"}], "june": [{"text": "b"}]}', r"'\$.may', '\$.june'"),
    "settings.json": ('{"version": 2}', "no list of records"),
    "mixed.json": ('[{"text": "a"}, 3]', "item 2"),
    "deep.json": ("[" * 100_000, "nested past the limit"),
    "renamed.xls": ("id,text\n", "cannot be read as a workbook"),
    "ods.xlsx": (ods(posts=CLEAN), "another kind of zip file"),
    "two-sheets.xlsx": (workbook(may=CLEAN, june=CLEAN), "'may', 'june'"),
    "tall.xlsx": (edited(workbook(posts=CLEAN), b'<row r="3"', b'<row r="999999999"'), "limit of 1,000 rows"),
    "renamed.xlsx": ("id,text\n", "cannot be read as a workbook"),
    "renamed.parquet": ("id,text\n", "cannot be read as Parquet"),
    "posts.pdf": ("", "Use one of .csv"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(read, monkeypatch, name):
    monkeypatch.setattr("deadpan.tables.workbooks.limits.MAX_ROWS", 1000)
    content, cause = REFUSED[name]
    with pytest.raises(DeadpanError, match=f"{name}.*{cause}"):
        read(name, content)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("deadpan.tables.workbooks.limits.MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(DeadpanError, match="past the limit of 100,000"):
        read(
            "a.xlsx", workbook(posts=[["text"], *(["a" * 30_000, n * "b" + "c" * 30_000] for n in range(4))])
        )


def test_an_unknown_encoding_is_refused(read):
    with pytest.raises(DeadpanError, match="Unknown encoding 'arabic-ish'"):
        read("a.csv", "text\n", encoding="arabic-ish")


def test_null_and_nan_have_no_text():
    cells = [None, float("nan"), "nan", 7, b"hi", ["ه"]]
    assert list(map(cell_text, cells)) == [None, None, "nan", "7", "hi", '["ه"]']
