"""A scorecard's points and reasons."""

import io
import math
import pickle
import random
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from made_cards import band, cut, expected_points, made_card, mixed_card
from random_ensembles import check_ensemble_routes, random_ensemble
from scoring import awkward_rows, load_rows, typed_frame

import sqltree
from sqltree.core.columns import Column

AGE, DEBT = Column("age", "number"), Column("debt", "number")
DOUBLING = math.log(2)


def rows_for(card, n_rows=80):
    return awkward_rows(card, random.Random(0), n_rows)


def simple_card(**options):
    """Its odds of "good" are 50 to 1, and each band halves or doubles them."""
    age = cut(25, band(-2 * DOUBLING), cut(40, band(0.0), band(DOUBLING)))
    debt = cut(1000, band(DOUBLING), band(-DOUBLING), 1)
    return made_card({AGE: age, DEBT: debt}, math.log(50), **options)


def test_600_points_are_odds_of_50_to_1_against_and_20_double_them():
    card, rows = simple_card(positive="bad"), pd.DataFrame({"age": [25, 40, 41], "debt": 1000})
    assert card.base_points == 600
    assert card.points(rows).tolist() == [580, 620, 640]
    assert card.predict_proba(rows)["bad"].tolist() == pytest.approx([1 / 26, 1 / 101, 1 / 201])
    assert card.points(rows, scale=(500, 100, 50)).tolist() == [400, 500, 550]
    assert card.points({"age": 41, "debt": 1000}, scale=(500, 100, 50)) == 550
    assert card.with_scale((500, 100, 50)).base_points == 450
    assert card.points(rows.set_axis(["a", "b", "c"])).index.tolist() == ["a", "b", "c"]
    assert card.points(rows[:0]).dtype == "int64"


@pytest.mark.parametrize(("positive", "scale"), [(None, None), ("bad", (300, 2.5, 45))])
def test_every_route_gives_the_base_points_and_those_of_the_bands(positive, scale):
    card = mixed_card(positive=positive)
    rows = rows_for(card)
    expected = expected_points(card, rows, scale or (600, 50, 20))
    frame = typed_frame(card._fit.predictor, rows)
    assert card.points(frame, scale=scale).tolist() == expected
    scaled = pickle.loads(pickle.dumps(card.with_scale(scale)))
    assert scaled.explain(frame)["points"].tolist() == expected
    with duckdb.connect() as duck, closing(sqlite3.connect(":memory:")) as lite:
        for dialect, db in ("duckdb", duck), ("sqlite", lite):
            load_rows(db, card._fit.predictor, rows)
            expression = card.to_sql(dialect, "points", scale=scale)
            whole = card.to_sql(dialect, table="t", scale=scale)
            for query in f"SELECT {expression} FROM t", f"SELECT points FROM ({whole}\n)":
                found = [points for (points,) in db.execute(query).fetchall()]
                assert found == expected
                assert set(map(type, found)) == {int}
        scaled.save(duck, "m")
        assert duck.sql("SELECT points FROM m_predict('t')").df()["points"].tolist() == expected
        assert sqltree.load(duck).points(sqltree.table("t", duck)).tolist() == expected
        card.predict_to(sqltree.table("t", duck), text := io.StringIO(), scale=scale)
    assert pd.read_csv(io.StringIO(text.getvalue()))["points"].tolist() == expected


@pytest.mark.parametrize("positive", ["good", "bad"])
def test_points_are_within_rounding_of_the_log_odds(positive):
    card = mixed_card().with_threshold(0.3, positive=positive)
    frame = typed_frame(card._fit.predictor, rows_for(card))
    chance = card.predict_proba(frame)[positive]
    exact = 600 + 20 * np.log2((1 - chance) / chance / 50)
    assert (card.points(frame) - exact).abs().max() <= 0.5 * (1 + card.n_trees)


def test_the_sql_of_points_has_one_case_for_each_feature():
    known = cut(25, band(-1.0), band(1.0))
    apart = made_card({AGE: cut(math.inf, known, band(0.5), 1, saw_missing=True)})
    for card in apart, mixed_card():
        assert card.to_sql(output="points").count("\n+ CASE\n") == card.n_trees
        assert "THEN CASE\n" not in card.to_sql(output="points")


def test_a_scorecard_predicts_as_any_ensemble_does():
    card = mixed_card()
    check_ensemble_routes(card, rows_for(card, 30))


def test_reasons_are_the_bands_that_lose_most_against_the_best():
    rows = pd.DataFrame({"age": [20, 30, 50, None], "debt": [5000, 5000, 0, 0]})
    why = simple_card(positive="bad").explain(rows, top=3)
    young, owing = "age: up to 25 or missing (60 points lost)", "debt: over 1,000 or missing"
    assert why.filter(like="reason").fillna("").to_numpy().tolist() == [
        [young, f"{owing} (40 points lost)", ""],
        [f"{owing} (40 points lost)", "age: over 25 up to 40 (20 points lost)", ""],
        ["", "", ""],
        [young, "", ""],
    ]
    assert why["points"].tolist() == [540, 580, 640, 580]
    parts = why["baseline"] + why.filter(like="contribution").sum(axis=1)
    np.testing.assert_allclose(parts, why["score"])
    one = simple_card().explain({"age": 50, "debt": 0}, top=1)
    assert one["reason_1"].tolist() == ["age: over 40 (60 points lost)"]


@pytest.mark.parametrize(
    ("link", "effects"),
    [("exp", ["factor 0.25", "factor 2"]), ("identity", ["takes off 1.39", "adds 0.693"])],
)
def test_the_reasons_for_a_number_are_the_bands_that_move_it_most(link, effects):
    why = simple_card(link=link).explain({"age": 20, "debt": 0}, top=2).iloc[0]
    assert why["reason_1"] == f"age: up to 25 or missing ({effects[0]})"
    assert why["reason_2"] == f"debt: up to 1,000 ({effects[1]})"
    assert "points" not in why


def test_a_card_without_bands_gives_everybody_the_base_points():
    card, rows = (
        made_card({AGE: band(0.0)}, math.log(100), positive="bad"),
        pd.DataFrame({"a": [1]}),
    )
    assert card.points(rows).tolist() == card.explain(rows, top=1)["points"].tolist() == [620]
    assert duckdb.sql(f"SELECT {card.to_sql(output='points')}").fetchall() == [(620,)]
    assert card.table.empty
    assert str(card).split()[-1] == "620"


def test_only_a_scorecard_of_two_classes_has_points():
    with pytest.raises(sqltree.UsageError, match="'y' is a number"):
        simple_card(link="exp").points(pd.DataFrame({"age": [1], "debt": [1]}))
    boosted = random_ensemble("logistic")
    for options in {"output": "points"}, {"output": "points", "table": "t"}, {"scale": (1, 1, 1)}:
        with pytest.raises(sqltree.UsageError, match="Only a scorecard has points"):
            boosted.to_sql(**options)
    for scale in (600, 0, 20), (600, 50), "big", (1e19, 50, 20):
        with pytest.raises(sqltree.UsageError, match="scale"):
            simple_card().to_sql(output="points", scale=scale)
