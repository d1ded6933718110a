import pickle
import re

import duckdb
import pandas as pd
import pytest
from report_page import Page

import sqltree

# The high earners and those without an income go bad, unless they are old.
ROWS = pd.DataFrame(
    [
        (100, 30, "good", 120),
        (100, 60, "good", 30),
        (552, 30, "bad", 9),
        (None, 30, "bad", 46),
        (552, 60, "good", 6),
        (None, 60, "good", 4),
    ],
    columns=["income", "age", "y", "times"],
)


def remarks(model):
    """By the rows of each node that has one."""
    found = re.findall(r"\(([^()]+)\) +(\d+) ", re.sub(r" → \w+", "", str(model)))
    return {int(rows): remark for remark, rows in found}


@pytest.fixture(scope="module")
def model():
    return sqltree.train(ROWS, "y", frequency="times", prune="none")


def test_every_display_has_the_share_of_a_leaf_that_is_missing(model, tmp_path):
    said = "income missing in 83.6%"  # 46 of 55
    assert remarks(model) == {65: "50 rows", 55: said, 10: "income missing in 40%"}
    assert "[2] income > 326 or missing (50 rows)  " in str(model)
    assert model.rules.set_index("n")["missing"][[55, 150]].tolist() == [said, ""]
    assert said in str(model.plot()) and said in model.to_dot()
    page = Page(model, tmp_path / "report.html")
    (leaf,) = (row for row in page.table("leaf-table") if row["Rows"] == "55")
    assert "income > 326 or income IS NULL" in leaf["Rule"] and leaf["Rule"].endswith(said)
    assert said in page.nodes()[int(leaf["Leaf"][1:])]["facts"]


def test_the_shares_are_stored_and_follow_edits(model):
    with duckdb.connect() as db:
        model.prune(2).save(db, "m")
        pruned = sqltree.load(db)
        db.execute("UPDATE sqltree_missing_counts SET n = 1")
        with pytest.raises(sqltree.DataError, match=r"missing_counts\.n was changed"):
            sqltree.load(db)
    assert remarks(pruned) == {65: "50 rows"}
    assert remarks(pickle.loads(pickle.dumps(pruned)).prune(3)) == remarks(model)
    assert remarks(model.snip(2).grow(2, ROWS)) == remarks(model)
    refitted = model.refit(ROWS.assign(times=[1, 1, 3, 1, 1, 0]))
    assert remarks(refitted) == {5: "1 row"}
    assert "income missing in 25%" in refitted.rules["missing"].tolist()
