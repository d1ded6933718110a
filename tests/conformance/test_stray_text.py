"""In SQL that runs without Python, text that is no value is missing or an error, never a value."""

import contextlib
from dataclasses import replace
from datetime import date, datetime, time
from functools import cache

import pandas as pd
import pytest
from destinations import DuckDB, SQLite

import sqltree
from sqltree.core.cell_reader import Reading

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

WORDS = ["", " ", "NA", "-", "+", ".", "e", "e5", "1e", "12abc", "abc12", "12d", "1.2.3", "1-2"]
BIG = 2**60
DAYS = ["30/01/2024", "31/03/2024"]
# Training's two values, the same as text, and stray text.
COLUMNS = {
    "plain": ([1.5, 20.0], ["1.5", "2e1"], WORDS),
    "code": ([BIG, BIG + 1], [str(BIG), str(BIG + 1)], ["", "-", "NA", f"{BIG}abc"]),
    "unit": (["$1.50", "$1,200"], ["$1.50", "$1,200"], ["$", "12abc", "a1", "12d", "$1,5", "1,25"]),
    "comma": (["1,5 kg", "1.200,5 kg"], ["1,5 kg", "1.200"], ["kg", "5 lb", "1.5", "1.2345"]),
    "day": ([date(2024, 1, 30), date(2024, 3, 31)], ["2024-01-30", "2024-03-31"], ["NA", "12"]),
    "moment": (
        [datetime(2024, 1, 30, 1), datetime(2024, 3, 31, 1)],
        ["2024-01-30 01:00:00", "2024-03-31 01:00:00"],
        ["", "now", "12abc"],
    ),
    "clock": ([time(1), time(20)], ["01:00:00", "20:00:00"], ["", "NA", "12abc"]),
    "day_first": (DAYS, ["2024-01-30", "2024-03-31"], ["NA", "12abc"]),
}
STYLES = {"plain": "plain", "code": "plain", "day": "year first", "moment": "year first"}


def respelled(model, style):
    """As an earlier release stored it after training on a file, so that its SQL reads any text."""
    tree = model._fit.tree
    features = tuple(replace(column, reading=Reading(style)) for column in tree.features)
    return sqltree.Model(replace(model._fit, tree=replace(tree, features=features)))


@cache
def fitted(name):
    """A model that has a label of its own for a missing value."""
    rows = pd.DataFrame({"x": pd.Series([*COLUMNS[name][0], None], dtype=object)})
    rows["y"] = ["low", "high", "missing"]
    return sqltree.train(rows, "y", categorical=["x"] * (name == "code"), prune="none")


@cache
def from_text(name):
    return respelled(fitted(name), STYLES[name]) if name in STYLES else fitted(name)


def answers(destination, model, texts):
    """Each text's label, or None where the engine raises."""
    import pyarrow as pa

    rows = pd.DataFrame({"id": range(len(texts)), "x": pd.Series(texts, dtype=object)})
    if isinstance(destination, SQLite):
        rows.to_sql("t", destination.connection, index=False)
    elif isinstance(destination, DuckDB):
        destination.connection.from_df(rows).create("t")
    else:
        destination.put(pa.Table.from_pandas(rows, preserve_index=False))
    sql = model.to_sql(destination.dialect)
    with contextlib.suppress(Exception):
        return destination.select(sql)
    found = [None] * len(texts)
    for place in range(len(texts)):
        with contextlib.suppress(Exception):
            ((found[place],),) = destination.sql(f"SELECT {sql} FROM t WHERE id = {place}")
    return found


def check(destination, model, good, stray):
    low, high, *found = answers(destination, model, good + stray)
    assert (low, high) == ("low", "high")
    assert [text for text, label in zip(stray, found, strict=True) if label in (low, high)] == []


@pytest.fixture(params=["duckdb", "sqlite", "clickhouse", "mariadb", "postgres"])
def destination(request):
    own = {"duckdb": DuckDB, "sqlite": lambda: SQLite(as_text=True)}.get(request.param)
    return own() if own else request.getfixturevalue(request.param)


@pytest.mark.parametrize("name", COLUMNS)
def test_stray_text_is_never_a_value(name, destination):
    check(destination, from_text(name), *COLUMNS[name][1:])


def check_plain(destination, name):
    _, good, stray = COLUMNS[name]
    low, high, *found = answers(destination, fitted(name), good + stray)
    assert (low, high) in [("low", "high"), (None, None)]
    assert set(found) <= {"missing", None}


@pytest.mark.parametrize("name", STYLES)
def test_plain_sql_reads_text_rightly_or_fails(destination, name):
    check_plain(destination, name)


@pytest.mark.xdist_group("spark")
@pytest.mark.parametrize("name", ["plain", "unit"])
def test_stray_text_on_spark(spark, name):
    spark.set_oddly()  # without ANSI mode, its casts do not fail
    check(spark, from_text(name), *COLUMNS[name][1:])


@pytest.mark.xdist_group("spark")
@pytest.mark.parametrize("name", ["plain", "day"])
def test_plain_sql_refuses_text_on_spark(spark, name):
    spark.set_oddly()
    assert answers(spark, fitted(name), COLUMNS[name][1][:1]) == [None]


def test_a_day_first_date_is_never_read_month_first(destination):
    (found,) = answers(destination, fitted("day_first"), ["01/03/24"])
    assert found == "high" if destination.dialect == "duckdb" else found in (None, "missing")


def test_stored_predicates_agree_with_the_macro_on_a_column_of_text(postgres):
    model, texts = from_text("plain"), ["1.5", "20", "NA", "", None]
    expected = ["low", "high", "missing", "missing", "missing"]
    for db in postgres, (duck := DuckDB()):
        assert answers(db, model, texts) == expected
        model.save(db.connection, "m")
        rules = db.sql("SELECT predicate, prediction FROM sqltree_rules")
        arms = " || ".join(f"CASE WHEN {test} THEN '{label}' ELSE '' END" for test, label in rules)
        assert db.select(arms) == expected
    assert duck.sql("SELECT list(prediction ORDER BY id) FROM m_predict('t')") == [(expected,)]
    for test, label in model.rules[["predicate", "prediction"]].to_numpy():
        assert duck.sql(f"SELECT count(*) FROM t WHERE {test}") == [(expected.count(label),)]


def check_offsets(destination):
    """The cut lies at noon in UTC."""
    hours = [datetime(2024, 1, 30, 11, 50), datetime(2024, 1, 30, 12, 10), None]
    rows = pd.DataFrame({"x": hours, "y": ["am", "pm", "missing"]})
    model = respelled(sqltree.train(rows, "y", prune="none"), "year first")
    morning = ["11:59:00", "11:59:00Z", "13:59:00+02:00", "17:29:00.5+05:30", "13:59:00+02"]
    afternoon = ["12:01:00", "12:01:00Z", "07:01:00-05:00", "08:31:00.25-03:30", "07:01:00-0500"]
    texts = [f"2024-01-30{gap}{clock}" for clock in morning + afternoon for gap in " T"]
    assert answers(destination, model, texts) == ["am"] * 10 + ["pm"] * 10


def test_text_with_an_offset_is_taken_in_utc(destination):
    if destination.dialect == "postgres":
        destination.set_oddly()
    elif destination.dialect == "duckdb":
        destination.sql("SET TimeZone = 'Asia/Tokyo'")
    check_offsets(destination)


@pytest.mark.xdist_group("spark")
def test_text_with_an_offset_on_spark(spark):
    spark.set_oddly()
    check_offsets(spark)
