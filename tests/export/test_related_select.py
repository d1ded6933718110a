"""A model of related tables outside Python: from the raw tables, or from its features by name."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from derived_features import TABLES, awkward_case, check_select, model_with_every_detail

import sqltree
from sqltree.display.report.queries import counting_queries

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

FIXTURE = Path(__file__).parents[1] / "fixtures" / "related_3"
UNRUN = ["bigquery", "oracle", "redshift", "snowflake", "trino", "tsql"]


@pytest.fixture(scope="module")
def loans():
    with duckdb.connect() as db:
        yield db.execute((FIXTURE / "models.sql").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def tree(loans):
    return sqltree.load(loans, "tree")


def source_in(db):
    loans, branches, payments = (sqltree.table(n, db) for n in ("loans", "branches", "payments"))
    return sqltree.related(loans, branch=branches, payments=payments)


def test_duckdbs_select_and_macro_equal_predict():
    tables, model, expected = awkward_case()
    with duckdb.connect() as db:
        for name, table in tables.items():
            db.from_arrow(table).create(name)
        db.execute("SET TimeZone = 'Asia/Tokyo'; SET default_collation = 'nocase'")
        check_select("duckdb", lambda sql: db.execute(sql).fetchall())
        model.save(db, "m")
        given = ", ".join(f"\"{name}\" := '{table}'" for name, table in TABLES.items())
        found = db.sql(f"FROM m_predict('t', {given})").df()
    assert list(found) == [*tables["t"].column_names, "node_id", "prediction", "probability"]
    assert found["prediction"].tolist() == expected["prediction"].tolist()


@pytest.mark.parametrize("exposure", ["Site.size", "count(pay)"])
def test_an_exposure_from_a_related_table_is_stored_and_exported(exposure):
    rows = pd.DataFrame({"id": range(1, 5), "at": 9, "x": [0, 0, 1, 1], "y": [1.0, 2, 9, 12]})
    site = pd.DataFrame({"id": rows["id"], "size": rows["id"]})
    pay = pd.DataFrame({"id": rows["id"].repeat(rows["id"]), "at": 1})
    tables = {"Site": sqltree.lookup(site, "id"), "pay": sqltree.history(pay, "id", "at")}
    source = sqltree.related(rows, time="at", **tables)
    options = {"features": ["x"], "task": "regression", "prune": "none", "min_samples_leaf": 1}
    with duckdb.connect() as db:
        for name, frame in {"t": rows, "site": site, "pay": pay}.items():
            db.from_df(frame).create(name)
        sqltree.train(source, "y", exposure=exposure, **options).save(db, "m")
        model = sqltree.load(db, "m")
        queries = ["FROM m_predict('t')", model.to_sql(table="t", name_case="upper")]
        found = [db.sql(query).order("id").df()["prediction"] for query in queries]
    for each in *found, model.predict(sqltree.related(rows, site=site, pay=pay)):
        assert list(each) == pytest.approx(list(rows["y"]))


def test_sqlites_select_equals_predict():
    with closing(sqlite3.connect(":memory:")) as db:
        for name, table in awkward_case()[0].items():
            fields = ", ".join(f"`{column}` COLLATE NOCASE" for column in table.column_names)
            db.execute(f"CREATE TABLE {name} ({fields})")
            rows = [
                [str(cell) if hasattr(cell, "year") else cell for cell in row.values()]
                for row in table.to_pylist()
            ]
            db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        check_select("sqlite", lambda sql: db.execute(sql).fetchall())


@pytest.mark.parametrize("name", ["tree", "boosted"])
def test_a_table_that_is_not_given_has_its_declared_name(loans, name):
    model = sqltree.load(loans, name)
    expected = pytest.approx(model.predict(source_in(loans)).tolist(), rel=1e-14)
    sql = model.to_sql(table="loans", tables={"branch": "main.branches"})
    assert loans.sql(sql).order("id").df()["prediction"].tolist() == expected
    model.save(loans, "m", replace=True)
    scored = loans.sql("FROM m_predict('loans', branch := 'branches')")
    assert scored.df()["prediction"].tolist() == expected


@pytest.mark.parametrize("name", ["tree", "boosted"])
def test_a_subject_without_a_time_gets_no_answer(loans, name):
    model = sqltree.load(loans, name)
    rows = "SELECT * REPLACE (if(id > 0, applied, NULL) AS applied) FROM loans"
    loans.execute(f"CREATE OR REPLACE VIEW v AS {rows}")
    model.save(loans, "m", replace=True)
    select = model.to_sql(table="v", tables={"branch": "branches"})
    for scored in select, "FROM m_predict('v', branch := 'branches')":
        assert loans.sql(f"SELECT id FROM ({scored}) WHERE prediction IS NULL").fetchall() == [(0,)]


def test_only_what_the_model_uses_is_read(loans, tree):
    for stump in tree.prune(2), tree.prune(1):
        loans.execute("CREATE OR REPLACE TABLE branch AS SELECT 1 AS other")
        expected = stump.predict(source_in(loans)).tolist()
        sql = stump.to_sql(table="loans")
        assert "region" not in sql.partition("\n\n")[2]
        assert loans.sql(sql).order("id").df()["prediction"].tolist() == expected
        stump.save(loans, "m", replace=True)
        assert loans.sql("FROM m_predict('loans')").df()["prediction"].tolist() == expected


def test_a_reviewer_is_told_each_feature_window_and_delay(tree):
    remarks = re.findall(r"-- (.*)", tree.to_sql("postgres", table="loans"))
    assert {"count(payments, last 30 days)", "branch.region", "last 30 days"} <= set(remarks)
    assert "applied in microseconds since 1970, less the day of its delay" in " ".join(remarks)


@pytest.mark.parametrize("dialect", UNRUN)
def test_a_dialect_that_is_not_run_parses_and_gets_raw_names_in_its_case(dialect):
    sqlglot = pytest.importorskip("sqlglot")
    sql = awkward_case()[1].to_sql(dialect, table="t", tables=TABLES, name_case="upper")
    columns = sqlglot.parse_one(sql, read=dialect).find_all(sqlglot.exp.Column)
    raw = {"KEY", "EDGE", "CUTOFF", "AT", "Z", "SLOT", "MOMENT", "WAY", "OPENED", "SIZE", "GRADE"}
    assert {column.name for column in columns if column.table == "given"} == raw | {"IS_OPEN"}
    assert ("\n  WINDOW" in sql) == (dialect in ("bigquery", "trino"))


def test_bigquery_is_refused_a_key_that_it_cannot_partition_by():
    rows = pd.DataFrame({"k": [0.5, 1.5] * 5, "y": ["a", "b"] * 5})
    source = sqltree.related(rows, past=sqltree.history(rows[["k"]][:1], "k"))
    model = sqltree.train(source, "y", prune="none")
    with pytest.raises(sqltree.UsageError, match="running totals by the key 'k'"):
        model.to_sql("bigquery", table="t")


def test_names_from_a_stored_model_stay_text():
    model = model_with_every_detail()
    names = {f.derivation.link.table for f in model._fit.tree.features[1:]}
    with duckdb.connect() as db:
        sql = model.to_sql(table="t", tables=dict.fromkeys(names, "t"))
        assert len(db.extract_statements(sql)) == 1
        model.save(db, "m")
        with pytest.raises(duckdb.CatalogException, match="absent"):
            db.sql("FROM m_predict('absent')")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"table": "t", "tables": {"payment": "p"}}, "no related table 'payment'.*'branch', 'pay"),
        ({"table": "t", "tables": {"payments": None}}, r"tables\['payments'\] must be a name"),
        ({"table": "t", "tables": ["payments"]}, "tables must map"),
        ({"tables": {"payments": "p"}}, "Give table too"),
        ({"table": "t", "tables": {"branch": "${x}"}, "dialect": "spark"}, "for a variable"),
        ({"table": "t", "dialect": "teradata"}, "not written for teradata"),
    ],
)
def test_mistakes_are_named(tree, arguments, cause):
    with pytest.raises(sqltree.UsageError, match=cause):
        tree.to_sql(**arguments)


def test_flat_routes_take_the_features_by_name_and_say_so(loans, tree):
    used = [column.name for column in tree._fit.predictor.used_columns]
    features = tree.explain(source_in(loans), keep=used)[used]
    expected = tree.predict(source_in(loans)).tolist()
    module, rows = {}, features.to_dict("records")
    exec(tree.to_python(), module)
    assert list(map(tree.predict_one, rows)) == list(map(module["predict"], rows)) == expected
    loans.register("features", features)
    assert [x for (x,) in loans.sql(f"SELECT {tree.to_sql()} FROM features").fetchall()] == expected
    for leaf in tree.rules.itertuples():
        assert len(loans.sql(f"FROM features WHERE {leaf.predicate}")) == leaf.n
    for text in tree.to_sql(), tree.rules["predicate"][0], module["__doc__"]:
        assert "by name" in text

    raw = loans.sql("FROM loans").df().to_dict("records")[0]
    for route in tree.predict_one, tree.explain, module["predict"]:
        with pytest.raises((sqltree.DataError, ValueError), match=r"none of .* related tables"):
            route(raw)
    assert tree.predict_one(dict.fromkeys(used)) == module["predict"](dict.fromkeys(used))


def test_the_reports_queries_count_each_node_from_the_features_by_name(loans, tree):
    used = [column.name for column in tree._fit.predictor.used_columns]
    loans.register("training_rows", tree.explain(source_in(loans), keep=[*used, "y"]))
    queries = list(counting_queries(tree._fit, tree.nodes["node_id"].tolist()))
    assert [loans.execute(query).fetchone()[0] for query, _ in queries] == tree.nodes["n"].tolist()
    assert all("by name" in advice for _, advice in queries)


def test_the_short_query_says_why_it_cannot():
    frame = pd.DataFrame({"k": [1, 2], "y": ["a", "b"]})
    with pytest.raises(sqltree.UsageError, match="one flat table"):
        sqltree.splits_sql(sqltree.related(frame, past=sqltree.history(frame[["k"]], "k")), "y")
