"""With a positive class, every display gives its rate."""

import re
from dataclasses import replace

import duckdb
import pandas as pd
import pytest
from random_ensembles import with_values
from report_page import Page

import sqltree


def loans(rare=(1, 4), of=10_000):
    counts = [
        (x, y, n) for x, bad in enumerate(rare) for y, n in (("bad", bad), ("good", of - bad))
    ]
    return pd.DataFrame(counts, columns=["x", "y", "times"])


def train(rows, **options):
    return sqltree.train(rows, "y", frequency="times", prune="none", features=["x"], **options)


@pytest.fixture(scope="module")
def unnamed():
    return train(loans())


def lines(model):
    return [" ".join(line.split()) for line in str(model).splitlines()]


def words(picture):
    return re.findall(r">([^<]+)</text>", str(picture))


def test_every_display_gives_the_rate_of_a_class_named_after_training(unnamed, tmp_path):
    model = unnamed.with_positive("bad")
    assert str(model).splitlines() == [
        "Shares of y               rows     bad",
        "[0] all rows            20,000  0.025%",
        "├─ [1] x <= 0.5 → good  10,000  0.01%",
        "└─ [2] x > 0.5 → good   10,000  0.04%",
    ]
    assert {"bad 0.01%", "bad 0.04%", "predicts good"} < {*words(unnamed.plot(positive="bad"))}
    assert "bad 0.04%" in unnamed.to_dot(positive="bad")
    assert "bad 0.04#37;" in unnamed.to_mermaid(positive="bad")
    page = Page(unnamed, tmp_path / "report.html", loans(), positive="bad")
    assert [row["Rate of bad"] for row in page.table("leaf-table")] == ["0.01%", "0.04%"]
    assert [row["Rate here"] for row in page.table("validation-table")] == ["0.01%", "0.04%"]
    assert [row["Recall"] for row in page.table("cutoff-table")] == ["80%", "100%"]
    assert "(least)" not in page.source  # as flagging no row costs less than any cut-off
    assert {"ROC curve", "Gains", "Calibration"} < {*page.charts}

    assert list(model.rules["positive_rate"]) == pytest.approx([0.0001, 0.0004])
    assert list(model.rules["confidence"]) == pytest.approx([0.9999, 0.9996])
    with duckdb.connect() as db:
        db.register("loans", loans())
        model.save(db, "m")
        scored = db.sql("SELECT DISTINCT positive_probability FROM m_predict('loans') ORDER BY 1")
        assert [row[0] for row in scored.fetchall()] == pytest.approx([0.0001, 0.0004])
    with pytest.raises(sqltree.UsageError, match="Did you mean 'bad'"):
        unnamed.plot(positive="badd")


def test_a_rare_later_class_is_the_event_of_a_picture_unasked():
    rows = loans().assign(y=[1, 0, 1, 0])
    assert {"1 0.01%", "1 0.04%"} < {*words(train(rows).plot())}


@pytest.mark.parametrize("class_weight", ["balanced", {"bad": 9}])
def test_weighted_shares_are_labelled_and_the_report_has_the_real_ones(class_weight, tmp_path):
    model = train(loans((2, 18), 100), class_weight=class_weight)
    assert lines(model)[:2] == ["Shares of y, weighted rows bad good", "[0] all rows 200 50% 50%"]
    model = model.with_positive("bad")
    assert lines(model)[3] == "└─ [2] x > 0.5 → bad 100 66.4%"
    assert {"bad 66.4% weighted", "predicts bad"} < {*words(model.plot())}
    page = Page(model, tmp_path / "report.html")
    leaf = page.table("leaf-table")[1]
    assert (leaf["Rate of bad"], leaf["Weighted"]) == ("18%", "66.4%")
    assert page.nodes()[2]["tables"][0]["rows"][0]["cells"] == ["bad", "18", "18%", "66.4%"]
    rule = model.rules.iloc[1]
    assert (rule.positive_rate, rule.positive_probability) == pytest.approx((0.18, 162 / 244))


def test_shares_under_a_weight_column_are_never_taken_for_counts():
    model = train(loans((2, 18), 100).assign(w=[9, 1, 9, 1]), weight="w", positive="bad")
    assert lines(model)[::3] == ["Shares of y, weighted rows bad", "└─ [2] x > 0.5 → bad 100 66.4%"]
    assert "66.4% weighted" in " ".join(words(model.plot()))


def test_a_nodes_own_values_are_shown_in_place_of_its_counts(unnamed):
    tree = with_values(unnamed._fit.tree, lambda node: (0.25, 0.75))
    model = sqltree.Model(replace(unnamed._fit, tree=tree)).with_positive("bad")
    assert lines(model)[0] == "Shares of y, smoothed rows bad"
    assert lines(model)[3] == "└─ [2] x > 0.5 → good 10,000 25%"
    assert "0.04" not in model.to_dot() + " ".join(words(model.plot()))
    assert model.rules["positive_rate"][1] == pytest.approx(0.0004)
    assert "bad 25%" in words(model.plot())

    means = sqltree.train(pd.DataFrame({"x": [0, 1], "y": [0.5, 9.5]}), "y", prune="none")._fit
    shrunk = sqltree.Model(replace(means, tree=with_values(means.tree, lambda node: (7.0,))))
    assert lines(shrunk)[3] == "└─ [2] x > 0.5 1 → 7 0"
    assert "9.5" not in words(shrunk.plot())


def test_diff_sees_opposite_trees_that_give_the_same_labels():
    a, b = train(loans((1, 10), 100)), train(loans((10, 1), 100))
    found = sqltree.diff(a, b, loans((1, 10), 100)[:3], positive="bad")
    assert (found.changed_share, found.rescored_share) == (0, 1)
    assert found.probability_change == pytest.approx(0.09)
    assert found.mean_probabilities == pytest.approx((2 / 110, 10.1 / 110))
    assert found.nodes[["rate_a", "rate_b"]].to_numpy().tolist() == [[0.01, 0.1], [0.1, 0.01]]
    assert "110 of 110 rows (100%) get another probability of bad" in str(found)
    assert "; bad 1%\n" in str(found)
    assert "(0%)" not in str(found)
    assert sqltree.diff(a, b.with_positive("bad")).positive == "bad"
    assert sqltree.diff(a, a, loans()).rescored_share == 0
