from collections import Counter

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests import tiny


@pytest.fixture
def posts(tmp_path):
    """900 rows of `big`, none sarcastic by its `truth`, and 100 of `small`, all sarcastic."""
    rows = [
        (i, text, *(("big", 0) if i % 10 else ("small", 1))) for i, (text, _) in enumerate(tiny.posts(1000))
    ]
    return tiny.write_csv(tmp_path / "posts.csv", rows, ("id", "text", "product", "truth"))


@pytest.fixture
def sample(cli, old_model, tmp_path):
    return lambda file, out, *more: cli("sample", file, "-o", tmp_path / out, "--model", old_model, *more)


def test_the_whole_file_comes_back_with_the_sample_first(sample, posts, read, tmp_path):
    outcome = sample(posts, "out.csv", "-n", 80, "--by", "product")
    rows = read(tmp_path / "out.csv")
    assert [row.pop("to_label_by_product") for row in rows] == ["yes"] * 80 + [""] * 920
    assert {row.pop("label") for row in rows} == {""}
    assert sorted(rows, key=lambda row: int(row["id"])) == read(posts)
    assert Counter(row["product"] for row in rows[:80]) == {"big": 60, "small": 20}  # as √900 to √100
    assert {row["product"] for row in rows[:20]} == {"big", "small"}
    # Wilson's half-width at 50%, for 20 labels of 100 rows, which are worth 25.
    assert outcome.out.splitlines()[2].split()[::5] == ["small", "±18.2"]


def test_the_seed_decides_the_rows(sample, posts, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        sample(posts, f"{name}.csv", "-n", 20, "--seed", seed)
    a, b, c = ((tmp_path / f"{name}.csv").read_bytes() for name in "abc")
    assert a == b != c


def test_a_workbook_labelled_and_sorted_is_weighted_as_it_was_drawn(sample, share, posts, tmp_path):
    sample(posts, "out.xlsx", "-n", 80, "--by", "product")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    book = openpyxl.Workbook()
    for row in [header, *sorted((*row[:4], int(row[3]) if row[5] else None, row[5]) for row in rows)]:
        book.active.append(row)
    book.save(tmp_path / "done.xlsx")
    overall = share(tmp_path / "done.xlsx")["overall"]
    assert (overall["labelled"], overall["sarcastic"], overall["share"]) == (80, 20, pytest.approx(0.1))


def test_groups_that_a_sample_missed_do_not_widen_the_overall_interval(sample, share, posts, read, tmp_path):
    sample(posts, "out.csv", "-n", 100)
    rows = [row | {"label": row["to_label"] and row["truth"]} for row in read(tmp_path / "out.csv")]
    done = tiny.write_csv(tmp_path / "done.csv", [row.values() for row in rows], list(rows[0]))
    assert share(done, "--by", "id")["overall"] == pytest.approx(share(done)["overall"])


def test_a_formula_stays_text_and_a_blank_is_never_chosen(sample, tmp_path):
    file = tiny.write_csv(tmp_path / "in.csv", [(1, " "), (2, "=1+1")], ("id", "text"))
    assert sample(file, "out.xlsx", "-n", 5).status == 0
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [sheet["B2"].value, sheet["B2"].data_type, sheet["D2"].value, sheet["D3"].value] == [
        "=1+1",
        "s",
        "yes",
        None,
    ]


def test_a_marked_parquet_file_keeps_its_rows_and_its_scores(cli, sample, share, old_model, tmp_path):
    texts = [text for text, _ in tiny.posts(600)]
    pq.write_table(pa.table({"id": range(600), "text": texts}), tmp_path / "in.parquet")
    cli("predict", "-i", tmp_path / "in.parquet", "-o", tmp_path / "marked.parquet", "--model", old_model)
    sample(tmp_path / "marked.parquet", "out.parquet", "-n", 30)
    table = pq.read_table(tmp_path / "out.parquet")
    assert table.sort_by("id")["text"].to_pylist() == texts
    assert (table["label"].null_count, table["predicted_label"].null_count) == (600, 0)
    assert share(tmp_path / "out.parquet")["reused"] == 600


def test_mistakes_write_nothing(sample, posts, files, tmp_path):
    assert "Give 2 or more" in sample(posts, "out.csv", "-n", 1, "--by", "product").err
    assert "no column 'brand'" in sample(posts, "out.csv", "-n", 9, "--by", "brand").err
    assert "--label-column" in sample(files / "dev.csv", "out.csv", "-n", 9).err
    assert "may hold your labels" in sample(posts, "posts.csv", "-n", 9).err
    assert list(tmp_path.iterdir()) == [posts]
