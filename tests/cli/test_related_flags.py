"""Related tables from the terminal."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from command import refused, run

import sqltree

IDS = np.arange(60)
IS_BAD = (IDS % 2 == 0) & (IDS % 3 > 0)
TABLES = {
    "loans": pd.DataFrame({"id": IDS, "b": IDS % 3, "day": 10 + IDS % 5, "bad": IS_BAD * 1}),
    "branches": pd.DataFrame({"b": range(3), "region": ["east", "west", "west"]}),
    "paid": pd.DataFrame({"payer": IDS, "at": np.where(IDS % 2, 20, 8), "late": 1.5}),
}
EXPECTED = list(map(str, IS_BAD * 1))
SETTINGS = "on=id:payer,time=at,windows=7+9,delay=1,columns=late"
TRAINING = ["--target", "bad", "--time", "day", "--prune", "none", "--db", "m.duckdb"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("related")
    with duckdb.connect(folder / "bank.duckdb") as db, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, rows in TABLES.items():
            rows.to_csv(f"{name}.csv", index=False)
            db.from_df(rows).create(name)
        tables = ["--lookup", "branch=branches.csv,on=b", "--history", f"pay=paid.csv,{SETTINGS}"]
        run("train", "loans.csv", *tables, *TRAINING)
    return folder


@pytest.fixture(autouse=True)
def _there(folder, monkeypatch):
    monkeypatch.chdir(folder)


def scores(*arguments):
    return [row["prediction"] for row in run("predict", *arguments, "--db", "m.duckdb").rows]


def test_the_flags_declare_what_python_does():
    paid = sqltree.history("paid.csv", {"id": "payer"}, "at", windows=[7, 9], delay=1)
    branch = sqltree.lookup("branches.csv", "b")
    source = sqltree.related("loans.csv", time="day", branch=branch, pay=paid)
    model = sqltree.train(source, "bad", prune="none")
    assert str(sqltree.load("m.duckdb")) == str(model)
    assert "pay" in str(model) and "branch.region" in str(model)


def test_a_stored_model_needs_only_names_and_sources():
    files = ["--lookup", "branch=branches.csv", "--history", "pay=paid.csv"]
    assert scores("loans.csv", *files) == EXPECTED
    assert scores("--query", "FROM 'loans.csv'", *files) == EXPECTED
    tables = ["--lookup", "branch=branches", "--history", "pay=main.paid"]
    assert scores("--connect", "bank.duckdb", "--table", "loans", *tables) == EXPECTED
    absent = refused("predict", "loans.csv", *files[:2], "--db=m.duckdb", status=1)
    assert "Give --lookup or --history pay=SOURCE" in absent


def test_flags_for_csv_reach_every_text_file_and_a_table_may_have_its_own(tmp_path):
    TABLES["loans"].to_parquet(tmp_path / "loans.parquet")
    TABLES["branches"].to_csv(tmp_path / "b.csv", sep="~", index=False)
    TABLES["paid"].to_csv(tmp_path / "p.csv", sep="^", index=False)
    tables = [f"--lookup=branch={tmp_path}/b.csv", f"--history=pay={tmp_path}/p.csv,delimiter=^"]
    assert scores(tmp_path / "loans.parquet", "--delimiter", "~", *tables) == EXPECTED


def test_the_export_takes_the_tables_names():
    tables = ["--table", "loans", "--lookup", "branch=branches", "--history", "pay=main.paid"]
    sql = run("export", "--db", "m.duckdb", *tables).out
    with duckdb.connect("bank.duckdb") as db:
        assert list(db.sql(sql).df().sort_values("id").prediction) == list(IS_BAD * 1)
    assert "need --table" in refused("export", "--db", "m.duckdb", *tables[2:])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--lookup", "branches.csv,on=b"], "starts with a name and a source"),
        (["--history", "pay=paid.csv,on=id,window=7"], "Did you mean 'windows'?"),
        (["--lookup", "b=branches.csv,on=b,time=at"], "--lookup has no setting 'time'"),
        (["--history", "pay=paid.csv,time=at"], "needs its key"),
        (["--history", "pay=paid.csv,on=a,on=b"], "needs one value for 'on'"),
        (["--history", "pay=paid.csv", "--lookup", "pay=branches.csv"], "'pay' is taken"),
        (["--time", "day"], "only for related tables"),
    ],
)
def test_a_slip_in_typing_is_named(flags, message):
    assert message in refused("predict", "loans.csv", *flags, "--db", "m.duckdb")
