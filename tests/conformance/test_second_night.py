"""Predictions go into a table that is already there, all or nothing."""

import re

import duckdb
import pandas as pd
import pytest
from command import run

import sqltree


class Embedded:
    def __init__(self, connection):
        self.connection = connection

    def sql(self, statement):
        return self.connection.execute(statement).fetchall()


@pytest.fixture(scope="module")
def model():
    rows = pd.DataFrame({"income": [1.0, 2, 8, 9], "paid": ["no", "no", "yes", "yes"]})
    return sqltree.train(rows, "paid", prune="none")


@pytest.fixture(
    params=["duckdb", "postgres", pytest.param("spark", marks=pytest.mark.xdist_group("spark"))]
)
def database(request):
    if request.param != "duckdb":
        yield request.getfixturevalue(request.param)
        return
    with duckdb.connect() as connection:
        yield Embedded(connection)


def night(database, id_, income, id_is="id"):
    rows = f"SELECT {id_is} AS id, income FROM (VALUES ({id_}, {income})) AS given (id, income)"
    return sqltree.query(rows, database.connection)


def held(database, table="scores"):
    return sorted(map(tuple, database.sql(f"SELECT * FROM {table}")))


def drafts(database):
    is_spark = not hasattr(database.connection, "execute")
    names = database.sql("SHOW TABLES" if is_spark else "SELECT * FROM information_schema.tables")
    return re.findall(r"sqltree_(?:new|old)\w+", str(names))


def test_night_after_night(model, database):
    scores = sqltree.table("scores", database.connection)
    model.predict_to(night(database, 1, 1), scores, keep="id", if_exists="append")
    model.predict_to(night(database, 2, 9), scores, keep=["ID"], if_exists="append")
    both = [(1, "no"), (2, "yes")]
    assert held(database) == both

    with pytest.raises(sqltree.EngineError, match=r"already exists\. Give if_exists"):
        model.predict_to(night(database, 3, 1), scores, keep="id")
    with pytest.raises(sqltree.UsageError, match="it lacks 'income'; the new rows lack 'id'"):
        model.predict_to(night(database, 3, 1), scores, keep="income", if_exists="append")
    with pytest.raises(sqltree.UsageError, match=r"'id' is \w+ there, and .* in the new rows"):
        model.predict_to(night(database, 3.5, 1), scores, keep="id", if_exists="append")
    failing = night(database, "'x'", 1, id_is="CAST(id AS INTEGER)")
    for if_exists, keep in ("append", "id"), ("replace", "id"), ("replace", None):
        with pytest.raises(sqltree.SqltreeError):
            model.predict_to(failing, scores, keep=keep, if_exists=if_exists)
    reads_it = sqltree.query("SELECT id, 5 AS income FROM scores", database.connection)
    with pytest.raises(sqltree.UsageError, match="scores is an input"):
        model.predict_to(reads_it, scores, if_exists="replace")
    assert held(database) == both

    model.predict_to(night(database, 3, 9), scores, keep="id", if_exists="replace")
    assert held(database) == [(3, "yes")]
    model.predict_to(night(database, 4, 1), scores, keep=[], if_exists="replace")
    assert held(database) == [("no",)]
    assert drafts(database) == []


def test_a_view_is_replaced(model, database):
    live = sqltree.table("live", database.connection)
    for id_, keep, expected in (1, "id", (1, "no")), (2, "id", (2, "no")), (3, [], ("no",)):
        model.predict_to(night(database, id_, 1), live, keep=keep, view=True, if_exists="replace")
        assert held(database, "live") == [expected]
    database.sql("DROP VIEW live")
    assert drafts(database) == []


def test_a_table_keeps_its_column_order_and_the_views_on_it(model, postgres):
    postgres.sql("CREATE TABLE scores (prediction varchar(5), id bigint PRIMARY KEY)")
    postgres.sql("CREATE VIEW dashboard AS SELECT id, prediction FROM scores")
    scores = sqltree.table("scores", postgres.connection)
    for if_exists in "append", "replace":
        model.predict_to(night(postgres, 1, 9), scores, keep="id", if_exists=if_exists)
    with pytest.raises(sqltree.EngineError, match="depend"):
        model.predict_to(night(postgres, 2, 1), scores, if_exists="replace")
    assert held(postgres, "dashboard") == [(1, "yes")]
    assert drafts(postgres) == []


@pytest.mark.parametrize("database", ["duckdb", "postgres"], indirect=True)
def test_nothing_is_rounded_and_no_view_comes_to_read_itself(model, database):
    scores = sqltree.table("scores", database.connection)
    for type_, value in (
        ("numeric(5, 0)", "3.5"),
        ("numeric(5, 1)", "3.25"),
        ("timestamp(0)", "TIMESTAMP '2026-01-01 00:00:00.7'"),
    ):
        database.sql(f"CREATE TABLE scores (id {type_}, prediction text)")
        with pytest.raises(sqltree.UsageError, match="in the new rows"):
            model.predict_to(night(database, value, 1), scores, keep="id", if_exists="append")
        database.sql("DROP TABLE scores")
    model.predict_to(night(database, 1, 9), scores, view=True)
    with pytest.raises(sqltree.UsageError, match="scores is an input"):
        model.predict_to(scores, scores, keep=["id", "income"], view=True, if_exists="replace")
    assert held(database) == [(1, 9, "yes")]


def test_an_open_transaction_cannot_commit_an_emptied_table(model):
    database = Embedded(duckdb.connect())
    database.sql("CREATE TABLE scores (id INTEGER, prediction TEXT AS ('old'))")
    database.sql("INSERT INTO scores VALUES (1); BEGIN")
    scores = sqltree.table("scores", database.connection)
    with pytest.raises(sqltree.EngineError, match="generated"):
        model.predict_to(night(database, 2, 9), scores, keep="id", if_exists="replace")
    database.sql("COMMIT")
    assert held(database) == [(1, "old")]


@pytest.mark.parametrize("name", ["Scores", "ops.scores", "memory.ops.scores", '"a""b".t', "far.t"])
def test_duckdb_finds_a_table_by_any_of_its_names(model, name):
    database = Embedded(duckdb.connect())
    database.sql("""CREATE SCHEMA ops; CREATE SCHEMA "a""b"; ATTACH ':memory:' AS far""")
    database.sql("CREATE SCHEMA other; CREATE TABLE other.scores (x INTEGER); BEGIN")
    for spelling, keep in (name, None), (name.lower(), "id"):
        table = sqltree.table(spelling, database.connection)
        model.predict_to(night(database, 1, 9), table, keep=keep, if_exists="replace")
    database.sql("COMMIT")
    assert held(database, name) == [(1, "yes")]


def test_files_and_the_command(model, tmp_path):
    rows, out = (
        pd.DataFrame({"id": [7], "income": [9.0], "prediction": ["old"]}),
        tmp_path / "o.csv",
    )
    model.predict_to(rows, out, keep=["id"])
    for if_exists, message in ("fail", "exists"), ("append", "Only a table"), ("add", "must be"):
        with pytest.raises(sqltree.UsageError, match=message):
            model.predict_to(rows, out, if_exists=if_exists)
    assert out.read_text() == "id,prediction\n7,yes\n"

    model.save(bank := tmp_path / "bank.duckdb", "paid")
    with duckdb.connect(bank) as connection:
        connection.execute("CREATE TABLE tonight AS FROM rows")
    flags = ["--connect", bank, "--db", bank, "--output-table", "scores", "--keep", "id"]
    for _ in range(2):
        run("predict", "--table", "tonight", *flags, "--if-exists", "append")
    with duckdb.connect(bank) as connection:
        assert connection.sql("FROM scores").fetchall() == [(7, "yes")] * 2
