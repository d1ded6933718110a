"""The checks of related tables give the same counts and examples on the servers."""

import pandas as pd
import pytest

import sqltree
from sqltree import DataError, SqltreeWarning, history, lookup, related

NOON = pd.Timestamp("2024-03-10 12:00")
LOANS = pd.DataFrame({"id": list("abcdef"), "n": 1.0, "at": NOON, "y": [0, 1] * 3})
DAYS = [NOON.replace(day=9).date()] * 3 + [NOON.date(), None]
EVENTS = pd.DataFrame({"id": list("bdfac"), "n": 1, "paid": DAYS, "amount": 5.0})
STUMP = {"max_depth": 1, "prune": "none", "min_samples_leaf": 1, "features": ["sum(pay.amount)"]}


@pytest.mark.parametrize("engine", ["postgres", "spark"])
def test_mistakes_are_named(engine, request):
    server = request.getfixturevalue(engine)
    loans = server.put(LOANS, "loans")
    with pytest.raises(DataError, match="several for 1 key, such as n = 1"):
        sqltree.train(related(loans, loan=lookup(loans, "n")), "y")
    events = history(EVENTS[:3], ["id", "n"], "paid")
    with pytest.warns(SqltreeWarning, match="only events of earlier days count"):
        model = sqltree.train(related(LOANS, time="at", pay=events), "y", **STUMP)
    odd = server.put(EVENTS.assign(id=list("bdFac"), amount=[1e30, 5, 5, 1e40, 5]), "odd")
    with pytest.warns(SqltreeWarning) as told, pytest.raises(DataError, match=r"size 1e\+30"):
        model.predict(related(loans, pay=odd))
    untimed, near = (str(notice.message) for notice in told)
    assert untimed.startswith("1 event of 'pay' (20%) without a time")
    assert near.startswith("The keys of 1 row of") and "and 1 row of 'pay' differ" in near
