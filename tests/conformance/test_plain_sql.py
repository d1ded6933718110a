"""Plain SQL is easy to read, and gives the one answer whatever a column's type and collation."""

import math
import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from destinations import DuckDB, SQLite
from scoring import FEATURES, random_model

import sqltree
from sqltree.core.cell_reader import Reading
from sqltree.core.columns import Column
from sqltree.core.fit import Fit
from sqltree.core.options import Options
from sqltree.core.tree import Draft, Split, Stats, Tree, freeze
from sqltree.core.tree import Test as Cut
from sqltree.core.values import as_single, from_python
from sqltree.sql import literal
from sqltree.sql.quoting import WRITTEN

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"
ENGINES = ["duckdb", "sqlite", "clickhouse", "mariadb", "postgres"]
SPARK = pytest.param("spark", marks=pytest.mark.xdist_group("spark"))
CUTS = [-0.1, 0.0, 0.1, 0.3, 0.1 + 0.2, as_single(0.7), 2.0, 39.5, 42.349999999999994, 46.55]
CUTS += [2.0**24 + 3, 2.0**24 + 4.5, 2.0**53]
WHOLE = [-(2**31), 0, 2, 3, 40, 2**24 + 3, 2**24 + 4, 2**24 + 5]
NEAR = [x for cut in CUTS for x in (math.nextafter(cut, -1e9), cut, math.nextafter(cut, 1e99))]
ODD = [math.nan, math.inf, -math.inf]
# The values, and the name of their type on DuckDB, ClickHouse, MariaDB, PostgreSQL and Spark.
NUMBERS = [
    (WHOLE, "INTEGER"),
    ([*WHOLE, 2**53, 2**53 + 1, 2**53 + 2], "BIGINT"),
    ([-0.1, 0.1, 0.11, 0.3, 0.7, 39.5, 42.34, 42.35, 46.55, 46.56], "DECIMAL(12, 2)"),
    ([*sorted({*map(as_single, NEAR)}), *ODD], "FLOAT"),
    ([x for x in NEAR + ODD if not 0 < abs(x) < 1e-300], "DOUBLE"),
]


@pytest.fixture
def destination(request):
    own = {"duckdb": DuckDB, "sqlite": lambda: SQLite(as_text=False)}.get(request.param)
    return own() if own else request.getfixturevalue(request.param)


def banded(column, cuts):
    """A tree that predicts the number of cuts below a value, or -1 if that is missing."""

    def leaf(value):
        return Draft(Stats(1.0, 1.0, 0.0, (), float(value)))

    root = leaf(len(cuts))
    for place, cut in reversed(list(enumerate(cuts))):
        root, above = leaf(-1), root
        root.split, root.children = Split(Cut(0, cut), "stop"), [leaf(place), above]
    tree = Tree((column,), Column("y", "number"), freeze(root), None)
    return sqltree.Model(Fit(tree, Options(task="regression", criterion="squared_error")))


def selected(destination, expressions, cells):
    """Each expression for each of the `cells`, which are written in SQL, as the column x."""
    rows = " UNION ALL ".join(f"SELECT {n} AS id, {cell} AS x" for n, cell in enumerate(cells))
    found = sorted(destination.sql(f"SELECT id, {', '.join(expressions)} FROM ({rows}) AS t"))
    return [list(column) for column in zip(*found, strict=True)][1:]


def typed(value, type_, dialect):
    if dialect == "sqlite":
        return literal(value, dialect)
    names = {
        "postgres": {"FLOAT": "REAL", "DOUBLE": "FLOAT8"},
        "mysql": {"INTEGER": "SIGNED", "BIGINT": "SIGNED"},
    }
    type_ = names.get(dialect, {}).get(type_, type_)
    if dialect == "clickhouse":
        type_ = f"Nullable({type_})"
    spelled = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}
    text = None if value is None else spelled.get(str(value), str(value))
    return f"CAST({literal(text, dialect)} AS {type_})"


@pytest.mark.parametrize("destination", [*ENGINES, SPARK], indirect=True)
def test_every_numeric_type_falls_on_the_right_side_of_every_cut(destination):
    dialect, model = destination.dialect, banded(Column("x", "number"), CUTS)
    models = [model, banded(Column("x", "number"), [0.1])]
    if dialect == "spark":
        destination.set_oddly()  # without ANSI mode, as 3.5 is by default
    for values, type_ in NUMBERS:
        has_nan = dialect not in ("mysql", "sqlite")
        values = [None, *(x for x in values if has_nan or math.isfinite(x))]
        cells = [typed(x, type_, dialect) for x in values]
        found = selected(destination, [each.to_sql(dialect) for each in models], cells)
        assert found == [[each.predict_one({"x": x}) for x in values] for each in models], type_


def test_a_32_bit_column_is_not_rounded_to_a_category(postgres):
    rows = pd.DataFrame({"x": [0.1, 0.2, 0.3, 0.5, 0.6], "y": list("aabba")})
    model, values = sqltree.train(rows, "y", categorical=["x"], prune="none"), [0.3, 0.5]
    cells = [typed(x, "FLOAT", "postgres") for x in values]
    (found,) = selected(postgres, [model.to_sql("postgres")], cells)
    assert found == [model.predict_one({"x": as_single(x)}) for x in values] == ["a", "b"]


@pytest.mark.parametrize("destination", ["duckdb", "postgres", SPARK], indirect=True)
@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_every_temporal_type_is_taken_in_utc(destination, kind):
    dialect, column = destination.dialect, Column("x", kind)
    if dialect == "duckdb":
        destination.sql("SET TimeZone = 'Pacific/Kiritimati'")
    else:
        destination.set_oddly()
    midnight = datetime(2026, 1, 2)
    model = banded(column, [from_python(column, midnight - timedelta(seconds=0.4))])
    moments = [midnight + timedelta(seconds=n) for n in (-1, 0, 1)]
    zoned, naive = (
        ("TIMESTAMP_LTZ", "TIMESTAMP_NTZ") if dialect == "spark" else ("TIMESTAMPTZ", "TIMESTAMP")
    )
    types = [(zoned, [x.replace(tzinfo=UTC) for x in moments]), (naive, moments)]
    types += [("DATE", [x.date() for x in moments])]
    types += [("TIMESTAMP_S", moments), ("TIMESTAMP_NS", moments)] * (dialect == "duckdb")
    for type_, values in types:
        missing = [None] if dialect == "spark" else [None, "infinity", "-infinity"]
        cells = [typed(x, type_, dialect) for x in values + missing]
        (found,) = selected(destination, [model.to_sql(dialect)], cells)
        assert found == [0, 1, 1] + [-1] * len(missing), type_


def test_a_model_of_zoned_nanoseconds_runs_on_its_own_rows():
    frame = pd.DataFrame(
        {"x": pd.to_datetime([1e18, 2e18], utc=True).as_unit("ns"), "y": ["a", "b"]}
    )
    with duckdb.connect() as db:
        sqltree.train(frame, "y", prune="none").save(db, "m")
        sql = sqltree.load(db).to_sql()
        assert db.from_df(frame).select(sql).fetchall() == [("a",), ("b",)]


@pytest.mark.parametrize("destination", ENGINES, indirect=True)
@pytest.mark.parametrize(
    "levels", [["red", "Red", "red "], ["F", "f", "M"], ["no", "yes"]], ids=str
)
def test_no_collation_merges_categories(destination, levels):
    dialect, frame = destination.dialect, pd.DataFrame({"x": [*levels, None]})
    model = sqltree.train(frame.assign(y=list("abcd")[: len(frame)]), "y", prune="none")
    if dialect == "postgres":
        options = "provider = icu, locale = '@colStrength=primary', deterministic = false"
        destination.sql(f"CREATE COLLATION loose ({options})")
    loose = {"duckdb": "NOCASE", "sqlite": "NOCASE", "postgres": "loose"}
    collate = f" COLLATE {loose[dialect]}" if dialect in loose else ""
    texts = [*levels, "RED", "réd", "m", "YES", "N"]
    cells = [literal(text, dialect) + collate for text in texts]
    (found,) = selected(destination, [model.to_sql(dialect)], cells)
    assert found == [model.predict_one({"x": text}) for text in texts]


def test_duckdb_takes_no_boolean_for_a_new_category():
    frame = pd.DataFrame({"x": pd.Categorical(["F", "M"]), "y": ["a", "b"]})
    sql = sqltree.train(frame, "y", prune="none").to_sql()
    assert duckdb.from_df(frame).select(sql).fetchall() == [("a",), ("b",)]
    with pytest.raises(duckdb.BinderException, match="BOOLEAN"):
        duckdb.sql(f"SELECT {sql} FROM (SELECT false AS x)")


@pytest.fixture(scope="module")
def penguins():
    return sqltree.train(PENGUINS, "species", max_depth=5, prune="none")


@pytest.mark.parametrize("dialect", WRITTEN)
def test_the_penguins_read_plainly(penguins, dialect):
    for table in None, "penguins":
        sql = penguins.to_sql(dialect, table=table)
        assert max(map(len, sql.splitlines())) <= 100
        assert not re.search(r"(?i)typeof|typename|rlike|match| ~ |glob|'-?\d[\d.]{0,15}' AS", sql)
        assert ("REGEXP" in sql.upper()) == (dialect == "mysql")
    assert re.search(r"> 206\.5\s", sql)


@pytest.mark.parametrize("destination", ["duckdb", "postgres", "clickhouse", SPARK], indirect=True)
def test_the_select_gives_the_answers_and_the_tables_own_columns(destination, penguins):
    destination.read_csv(PENGUINS)
    sql = penguins.to_sql(destination.dialect, table="t")
    assert "read_island" in sql
    found = destination.sql(f"SELECT * FROM ({sql}) AS whole")
    assert {len(row) for row in found} == {3 + len(pd.read_csv(PENGUINS).columns)}
    assert sorted(row[0] for row in found) == sorted(penguins.predict(PENGUINS))


@pytest.mark.parametrize("destination", ["duckdb", "postgres"], indirect=True)
@pytest.mark.parametrize("words", [["NA"], [" ?"], ["NA", "?"]], ids=str)
@pytest.mark.parametrize("n_rows", [10, 2500])
def test_a_files_word_for_missing_is_named(destination, words, n_rows, tmp_path):
    cells = ["1.5", "20"] * (n_rows // 2) + words
    labels = ["low", "high"] * (n_rows // 2) + ["missing"] * len(words)
    pd.DataFrame({"x": cells, "y": labels}).to_csv(path := tmp_path / "t.csv", index_label="id")
    sql = sqltree.train(path, "y", features=["x"], prune="none").to_sql(destination.dialect)
    assert (f"""nullif(trim("x"::text), '{words[0].strip()}')""" in sql) == (not words[1:])
    destination.read_csv(path)
    assert destination.select(sql) == labels
    assert selected(destination, [sql], ["1.5", "20", "NULL"]) == [["low", "high", "missing"]]


@pytest.mark.parametrize("names", [("probability", "prediction"), ("x", "read_x")], ids=str)
def test_a_feature_may_have_the_name_of_an_added_column(clickhouse, names, tmp_path):
    rows = pd.DataFrame([(a, b) for a in range(8) for b in range(8)], columns=names)
    rows.assign(y=rows.sum(axis=1) > 7).to_csv(path := tmp_path / "t.csv", index=False)
    clickhouse.read_csv(path)
    card = sqltree.scorecard(path, "y", steps=12)
    found = clickhouse.sql(card.to_sql("clickhouse", table="t"))
    assert [row[1] for row in found] == pytest.approx(list(card.predict_proba(path).iloc[:, 1]))
    assert [row[2] for row in found] == list(card.points(path))


def test_every_form_names_columns_in_the_case_asked_for(penguins):
    forest = sqltree.forest(PENGUINS, "body_mass_g", trees=3)
    for sql in (
        penguins.to_sql("postgres", table="t", name_case="upper"),
        penguins.to_sql_statements("postgres", table="t", model_table="m", name_case="upper")[-1],
        forest.to_sql("spark", name_case="upper"),
    ):
        assert set(re.findall(r'(?i)["`](bill_length_mm)', sql)) == {"BILL_LENGTH_MM"}


def test_cuts_of_one_feature_make_one_flat_case():
    assert banded(Column("age", "number"), [25.0, 42.349999999999994, 60.5]).to_sql() == (
        "CASE\n"
        '  WHEN "age" IS NULL OR NOT isfinite("age") THEN -1.0e0\n'
        '  WHEN "age" <= 25 THEN 0.0e0\n'
        '  WHEN "age" < 42.35e0 THEN 1.0e0\n'
        '  WHEN "age" <= 60.5 THEN 2.0e0\n'
        "  ELSE 3.0e0\n"
        "END"
    )


@pytest.mark.parametrize("output", ["points", "probability"])
def test_a_scorecard_is_a_sum_of_flat_cases(output):
    card = sqltree.scorecard(PENGUINS, "sex", features=["species", "body_mass_g"], steps=12)
    for dialect in "duckdb", "tsql":
        sql = card.to_sql(dialect, output)
        assert len(re.findall(r"CASE\n", sql)) == 2
        assert sql.count("isfinite") == (dialect == "duckdb")


@pytest.mark.parametrize("dialect", WRITTEN)
def test_long_lines_are_wrapped_and_texts_stay_whole(dialect):
    levels = tuple(f"it's -- {n} \\ WHEN a, b" for n in range(40))
    price = Column("price AND (tax)", "number", reading=Reading("decimal comma", unit="euro"))
    features = [Column("a -- 'b", "text", levels), price, *FEATURES]
    model = random_model(random.Random(1), "surrogate", 12, features=features)
    for table in None, "t":
        sql = model.to_sql(dialect, table=table)
        assert max(map(len, sql.splitlines())) <= 100
        assert all(literal(level, dialect) in sql for level in levels)


def test_sqlite_reads_every_threshold_to_the_last_bit():
    rng, db = random.Random(0), SQLite(as_text=False)
    for _ in range(10):
        cuts = sorted(
            round(rng.gauss(0, 1) * 10 ** rng.randint(-3, 6), rng.randint(6, 17)) for _ in range(40)
        )
        values = [x for cut in cuts for x in (cut, math.nextafter(cut, math.inf))]
        sql = banded(Column("x", "number"), cuts).to_sql("sqlite")
        query = f"SELECT {sql} FROM (SELECT ? AS x)"
        found = [db.connection.execute(query, [x]).fetchone()[0] for x in values]
        assert found == [n + side for n in range(40) for side in (0, 1)]


def test_nan_in_parquet_meets_one_predicate(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.table({"x": [1.0, math.nan]}), path := tmp_path / "t.parquet")
    for labels in "aba", "abb", "abc":
        model = sqltree.train(pd.DataFrame({"x": [1, 5, None], "y": [*labels]}), "y", prune="none")
        for leaf in model.rules.itertuples():
            found = duckdb.sql(f"FROM '{path}' WHERE {leaf.predicate}").fetchall()
            assert len(found) == (labels[0] + labels[2]).count(leaf.prediction)
