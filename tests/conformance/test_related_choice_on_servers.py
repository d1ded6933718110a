"""Every engine chooses the same features for a history."""

import pandas as pd
import pytest
from related_choice import chosen, customers, noise, orders, with_outcome

import sqltree


def test_the_same_features_are_chosen(server, monkeypatch):
    monkeypatch.setattr("sqltree.data.relations.choice.offer.MOST_FEATURES", 20)
    monkeypatch.setattr("sqltree.data.relations.choice.past._SAMPLE_EVENTS", 1000)
    events = orders(
        6000,
        300,
        shop=lambda rng, n: rng.choice(["b", "B", "é", "a"], n),
        gift=lambda rng, n: rng.random(n) < 0.2,
        **noise(2),
    )
    events.loc[::3, "id"] = 0
    subjects = with_outcome(customers(900, 300), events, "x1", days=30)
    for table in subjects, events:
        table["id"] = table["id"].map(lambda key: f"{'aB'[key % 2]}{key}")

    def source(subjects, events):
        return sqltree.related(subjects, time="at", orders=sqltree.history(events, "id", "placed"))

    here, there = source(subjects, events), source(server.put(subjects), server.put(events, "e"))
    expected = chosen(here)
    assert "mean(orders.x1, last 30 days)" in expected
    assert list(chosen(there).items()) == list(expected.items())


def test_a_leak_is_named(server):
    subjects = customers(300, 300)
    outcomes = subjects.assign(known=subjects["y"], paid=subjects["y"] * 2.0)[
        ["id", "known", "paid"]
    ]
    table = sqltree.history(server.put(outcomes, "e"), "id")
    with pytest.warns(sqltree.SqltreeWarning, match="'own' seems to hold the target"):
        sqltree.train(
            sqltree.related(server.put(subjects), own=table),
            "y",
            max_depth=0,
            prune="none",
            exclude="at",
        )


def test_the_last_of_a_boolean_is_a_feature(postgres):
    subjects = customers(100)
    events = subjects.assign(at=subjects["at"] - pd.Timedelta(days=1), gift=subjects["y"])
    table = sqltree.history(postgres.put(events, "e"), "id", "at", columns="gift")
    source = sqltree.related(postgres.put(subjects), time="at", orders=table)
    with pytest.warns(sqltree.SqltreeWarning, match="seems to hold the target"):
        model = sqltree.train(source, "y", features="last(orders.gift)", prune="none")
    assert model.evaluate(source).accuracy == 1
