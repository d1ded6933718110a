"""What is printed fits a screen, and what is drawn or shown in a notebook misleads nobody."""

import random
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from command import run
from drawn_trees import as_shown, awkward_tree, fit_of, long_named_tree, plain_tree, random_tree
from rich.cells import cell_len, set_cell_size

import sqltree
from sqltree.core.columns import Column
from sqltree.display.text import to_text
from sqltree.drawing.shapes import tint

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"
SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "<img src=x>&amp;"


def widest(text):
    return max(map(cell_len, text.splitlines()))


def test_the_readmes_command_gives_each_node_one_line_and_each_share_once():
    printed = run("train", PENGUINS, "--target", "species", "--preset", "tuned").out
    heading, *lines = printed.split("\n\n")[1].splitlines()
    assert widest(printed) <= 100
    assert heading.split()[-4:] == ["rows", "Adelie", "Chinstrap", "Gentoo"]
    assert all(re.search(r"\[\d+\]", line) and line.count("%") == 3 for line in lines)
    assert all(line.count("_mm") <= 1 for line in lines)


@pytest.mark.parametrize("width", [80, 100])
def test_any_tree_fits_and_keeps_its_tests_whole(width):
    for tree in [long_named_tree(), plain_tree(300), *map(awkward_tree, range(40))]:
        text = to_text(fit_of(tree), width=width)
        assert widest(text) <= width
        # Two spaces part the figures from the tests, and these names hold no such gap.
        tests = "".join(re.match(r"[ │├└─]*(.*?)(  |$)", line)[1] for line in _left(text))
        for node_id in range(1, len(tree.nodes)):
            whole = as_shown(tree, node_id)
            assert f"[{node_id}]{whole}".replace(" ", "") in tests.replace(" ", "") or (
                len(whole) > 500
            )


def _left(text):
    """Each line as far as the column of rows."""
    edge = cell_len(text[: re.search(r" rows(  |$)", text, re.MULTILINE).end()].rstrip())
    return [set_cell_size(line, edge) for line in text.splitlines()]


def test_a_long_test_goes_on_under_the_rails():
    name = "max(payments.days_late, last 90 days) of the customer who guarantees the loan"
    rows = pd.DataFrame({name: [1, 2, 3], "y": ["no", "yes", "no"]})
    lines = str(sqltree.train(rows, "y", prune="none")).splitlines()
    assert [line[:9] for line in lines[2:6]] == ["├─ [1] ma", "│      th", "└─ [2] ma", "   │   th"]


def test_a_category_called_missing_is_not_taken_for_no_value():
    rows = pd.DataFrame({"x": ["a", None, "missing", "missing"], "y": [0, 0, 1, 1]})
    text = str(sqltree.train(rows, "y", prune="none"))
    assert "x = a or NULL (1 row) → 0" in text and "x = missing → 1" in text


@pytest.mark.parametrize("n_classes", [2, 3, 30])
def test_a_leaf_has_the_colour_of_what_it_predicts(n_classes):
    target = Column("y", "text", tuple(f"c{k:02}" for k in range(n_classes)))
    tree = random_tree(random.Random(3), [Column("x", "number")], target, 40)
    costs = tuple(tuple((1 + 4 * i) * (i != j) for j in range(n_classes)) for i in range(n_classes))
    plain, costly = (sqltree.Model(fit_of(each)) for each in (tree, replace(tree, costs=costs)))
    for model in (
        plain,
        costly,
        plain.with_positive("c01"),
        plain.with_threshold(0.1, positive="c00"),
    ):
        root = ElementTree.fromstring(str(model.plot()))
        key = list(root.find(f"{SVG}g"))
        legend = {b.text: a.get("fill") for a, b in pairwise(key) if a.tag == f"{SVG}rect"}
        assert len(set(legend.values())) == len(legend) == min(n_classes, 10)
        cards, dot, mermaid = (
            root.findall(f"{SVG}g[{SVG}title]"),
            model.to_dot(),
            model.to_mermaid(),
        )
        for leaf, label in model.rules[["node_id", "prediction"]].to_numpy():
            fill = legend.get(label) or legend["21 others"]
            assert cards[leaf].find(f"{SVG}rect").get("fill") == fill
            assert re.search(rf'\n  n{leaf} \[.*fillcolor="{tint(fill, 0.25)}"', dot)
            assert f"style n{leaf} fill:{tint(fill, 0.25)}" in mermaid


def test_importance_is_sorted_and_an_estimator_keeps_the_order_of_its_columns():
    rows = pd.DataFrame({"a": 0, "b": [0, 1] * 4, "c": [0] * 4 + [1] * 4})
    fitted = sqltree.TreeRegressor(prune="none").fit(rows, rows["b"] + 3 * rows["c"])
    assert fitted.feature_importances_ == pytest.approx([0, 0.1, 0.9])
    assert list(fitted.model_.importance.index[:2]) == ["c", "b"]


def test_a_notebook_shows_ensembles_and_evaluations_with_users_text_as_text():
    rows = pd.DataFrame({MARKUP: range(20), f"{MARKUP}y": ["0"] * 10 + [MARKUP] * 10})
    forest = sqltree.forest(rows, f"{MARKUP}y", trees=2)
    model, scores = (
        ElementTree.fromstring(each._repr_html_().replace("<br>", "<br/>"))
        for each in (forest, forest.evaluate(rows))
    )
    assert model.findtext("p/strong") == f"Random forest for {MARKUP}y"
    assert MARKUP in [text.text for text in model.iter(f"{SVG}text")]
    assert scores.findtext("table/thead/tr/th") == "accuracy"
    assert MARKUP in [cell.text for cell in scores.iterfind("details/table/tbody/tr/td")]
    assert not [*model.iter("img"), *scores.iter("img")]


def test_a_wide_confusion_matrix_numbers_its_classes():
    rows = pd.DataFrame({"x": range(6), "y": [f"a long name of class {k}" for k in range(6)]})
    details = sqltree.train(rows, "y", prune="none").evaluate(rows).details()
    assert widest(details) <= 100
    assert re.search(r"\(2\) a long name of class 1 +1 +0 +1 +0 ", details)


def test_a_scorecards_tree_prints_steps_and_is_not_judged_alone():
    rows = pd.DataFrame({"x": range(200), "y": ["no"] * 100 + ["yes"] * 100})
    tree = sqltree.scorecard(rows, "y", steps=1).tree(0)
    _, heading, *_, last = str(tree).splitlines()
    assert heading.split() == ["rows", "adds"] and "→ +" in last
    with pytest.raises(sqltree.UsageError, match="steps to add to a score"):
        tree.evaluate(rows.assign(y=1.0))
