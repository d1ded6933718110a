"""Text that a spreadsheet would run is escaped for people, and kept in scored rows."""

import csv
import io
import warnings

import duckdb
import pandas as pd
import pytest
from command import run

import sqltree

RUNS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1"]
HARMLESS = ["-5", "-1,200.50", "+3%", "-1e-7", "-", "+", "a=b", "-inf"]


@pytest.fixture(scope="module")
def model():
    return sqltree.train(pd.DataFrame({"@x": [1, 2], "y": ["=1+1", "-5"]}), "y", prune="none")


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def test_tables_for_people_escape_it(model, tmp_path):
    model.save(db := tmp_path / "m.duckdb", "m")
    for command in ("export", "--format", "rules"), ("show", "rules", "--format", "csv"):
        rules = run(*command, "--db", db).rows
        assert [row["prediction"] for row in rules] == ["'=1+1", "-5"]
        assert all(row["rule"].startswith("'@x") for row in rules)


@pytest.mark.parametrize("kind", ["frame", "file", "read-only table"])
def test_scored_rows_keep_their_cells_unless_asked(model, kind, tmp_path):
    notes = [*RUNS, *HARMLESS, None]
    source = frame = pd.DataFrame({"@x": [1] + [2] * (len(notes) - 1), "note": notes})
    with duckdb.connect(tmp_path / "t.duckdb") as db:
        db.from_df(frame).create("t")
        db.table("t").write_parquet(str(tmp_path / "t.parquet"))
    if kind != "frame":
        table = sqltree.table("t", tmp_path / "t.duckdb")
        source = tmp_path / "t.parquet" if kind == "file" else table
    with pytest.warns(sqltree.SqltreeWarning, match="run 8 of the cells.*escape_formulas=True"):
        model.predict_to(source, kept := io.StringIO())
    assert cells(kept.getvalue())[:2] == [["@x", "note", "prediction"], ["1", "=1+1", "=1+1"]]
    assert [row[1] for row in cells(kept.getvalue())[1:]] == [*RUNS, *HARMLESS, ""]
    with warnings.catch_warnings(action="error"):
        model.predict_to(source, tmp_path / "o.parquet")
        model.predict_to(source, tmp_path / "o.csv", escape_formulas=True)
    escaped = cells((tmp_path / "o.csv").read_text("utf-8"))
    assert escaped[:2] == [["'@x", "note", "prediction"], ["1", "'=1+1", "'=1+1"]]
    assert [row[1] for row in escaped[1:]] == [*(f"'{text}" for text in RUNS), *HARMLESS, ""]


def test_the_notice_names_the_flag(model, tmp_path):
    model.save(db := tmp_path / "m.duckdb", "m")
    (path := tmp_path / "new.csv").write_text("@x\n1\n")
    assert "--escape-formulas." in run("predict", path, "--db", db).err
    result = run("predict", path, "--db", db, "--escape-formulas")
    assert (result.out, result.err) == ("'@x,prediction\n1,'=1+1\n", "")
