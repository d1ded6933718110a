"""The whole SELECT gives what the model gives, and reads like its rules."""

import re
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
from command import run
from made_up import awkward_table

import sqltree

CASES = [
    (sqltree.train, 2, {"smoothing": 10, "by": "few", "prune": "none"}),
    (sqltree.train, 2, {"ordinal": {"colour": list("acebd")}, "features": ["colour"]}),
    (sqltree.train, 3, {"prune": "none"}),
    (sqltree.train, 3, {"algorithm": "c45"}),
    (sqltree.train, "number", {"max_leaves": 1}),
    (sqltree.boost, 2, {"trees": 2}),
    (sqltree.forest, "number", {"trees": 2}),
]


def on_duckdb(sql, frame):
    with duckdb.connect() as db:
        db.register("new loans", frame)
        return db.sql(sql).df()


def on_sqlite(sql, frame):
    db = sqlite3.connect(":memory:")
    frame.to_sql("new loans", db, index=False)
    found = pd.read_sql(sql, db)
    db.close()
    return found


@pytest.mark.parametrize(("function", "kind", "options"), CASES)
def test_it_gives_the_models_answers(function, kind, options):
    model = function(awkward_table(1, 120, kind), "y", max_depth=2, **options)
    model = model.with_threshold(0.3) if kind == 2 else model
    new = awkward_table(2, 60, kind).replace({"few": {5.0: 9.0}})
    expected = {"prediction": model.predict(new)}
    if model.classes:
        shares = model.predict_proba(new)
        expected["probability"] = shares["c1"] if kind == 2 else shares.max(axis=1)
    if function is sqltree.train:
        expected["node_id"] = model.apply(new)
    for dialect, query in ("duckdb", on_duckdb), ("sqlite", on_sqlite):
        found = query(model.to_sql(dialect, table="new loans"), new)
        working = {name for name in found if name.startswith(("read_", "sqltree_"))}
        assert set(found) - working == {*expected, *new}
        assert not working or (
            dialect == "sqlite" and (function is not sqltree.train or "algorithm" in options)
        )
        pd.testing.assert_frame_equal(
            found[list(expected)], pd.DataFrame(expected), check_dtype=False
        )


def test_each_leaf_has_its_rule_and_no_text_leaves_its_comment(tmp_path):
    odd = ["a\nDROP TABLE t; --", "b */ ${x}\\", "c\r'"]
    frame = pd.DataFrame({"node_id": np.repeat(odd, 4), "y": np.repeat(list("pqr"), 4)})
    model = sqltree.train(frame, "y", prune="none")
    assert list(on_duckdb(model.to_sql(table='"new loans"'), frame)["prediction"]) == list(
        frame["y"]
    )
    assert not re.search(
        r"--.*(\$\{|\*/|\\$)", model.to_sql("spark", table="t").replace("; --", "")
    )

    model = sqltree.train(awkward_table(1, 120), "y", max_depth=3, prune="none")
    model.save(db := tmp_path / "m.duckdb", "m")
    sql = run("export", "--db", db, "--table", "Sales.Loans", "--dialect", "postgres").out
    assert 'FROM "sales"."loans"' in sql
    assert model.provenance["fingerprint"] in sql
    joined = re.sub(r"\s+-- ", " ", sql)
    for leaf in model.rules.itertuples():
        assert f" {leaf.node_id} {leaf.rule} (" in joined
