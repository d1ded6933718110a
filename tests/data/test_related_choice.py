"""Which windows, levels and summaries a history offers."""

import numpy as np
import pandas as pd
import pytest
from reading import notices
from related_choice import START, chosen, customers, noise, orders, with_outcome

import sqltree
from sqltree import DataError, UsageError, history, lookup, related

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

DAY = 86_400
STUMP = {"max_depth": 1, "prune": "none"}
MIXED = {
    "status": lambda rng, n: rng.choice(["paid", "late", "chargeback"], n, p=[0.8, 0.197, 0.003]),
    "type": lambda rng, n: rng.choice([10, 20, 30], n),
    "gift": lambda rng, n: rng.random(n) < 0.2,
}


def source(subjects, events, **how):
    return related(subjects, time="at", orders=history(events, "id", "placed", **how))


def windows(features):
    return sorted({each.window for each in features.values()} - {None})


def summed_up(features):
    return {each.column.name for each in features.values() if each.column}


def retimed(change):
    subjects, events = customers(), orders()
    subjects["at"], events["placed"] = change(subjects["at"]), change(events["placed"])
    return subjects, events


@pytest.mark.parametrize(
    ("change", "expected", "since"),
    [
        (lambda t: t, [7 * DAY, 14 * DAY, 30 * DAY, 90 * DAY], "days"),
        (lambda t: t.dt.date, [7 * DAY, 14 * DAY, 30 * DAY, 90 * DAY], "days"),
        (lambda t: START + (t - START) / 100, [3 * 3600, 6 * 3600, 12 * 3600, DAY], "hours"),
        (lambda t: (t - START).dt.days, [10, 30, 100, 200], "time"),
        (lambda t: (t - START).dt.days / 1000, [0.01, 0.03, 0.1, 0.2], "time"),
    ],
)
def test_windows_are_round_spans_that_follow_the_pace_of_events(change, expected, since):
    features = chosen(source(*retimed(change)))
    assert windows(features) == expected
    assert f"{since} since last(orders)" in features


def test_dates_take_only_windows_of_whole_days():
    with pytest.raises(UsageError, match=r"'orders' are dates.*whole days"):
        chosen(source(*retimed(lambda t: t.dt.date), windows="6h"))


def test_events_that_no_subject_sees_change_no_choice():
    subjects, events, where = customers(), orders(**MIXED), "id < 80"
    latest = events["id"].map(subjects.query(where).groupby("id")["at"].max())
    unseen = events[~(events["placed"] < latest)]
    flood = pd.concat([unseen.assign(amount=1e30, status="void", type=0)] * 9)
    changed = pd.concat([events.drop(unseen.index), flood])
    before, after = (chosen(source(subjects, e), where=where) for e in (events, changed))
    assert list(before.items()) == list(after.items())
    assert "share(orders.status = void)" in chosen(source(subjects, changed))


def test_a_sample_of_a_long_history_gives_its_windows(monkeypatch):
    events = orders(40_000, 1000)
    events.loc[::2, "id"] = 0
    tables = source(customers(1000, 1000), events)
    whole = chosen(tables)
    monkeypatch.setattr("sqltree.data.relations.choice.past._SAMPLE_EVENTS", 3000)
    assert windows(chosen(tables)) == windows(whole)


def test_levels_and_what_is_left_out():
    events = orders(
        **MIXED,
        shop=lambda rng, n: np.where(np.arange(n) % 2, "main", rng.integers(0, 500, n).astype(str)),
        order_id=lambda rng, n: np.arange(n),
        note=lambda rng, n: [f"note {i}" for i in range(n)],
        currency=lambda rng, n: "EUR",
        spare=lambda rng, n: np.nan,
        sent=lambda rng, n: START + pd.to_timedelta(np.arange(n), "h"),
    )
    features = chosen(source(customers(), events))
    assert [name for name, f in features.items() if f.summary == "share" and not f.window] == [
        *(f"share(orders.status = {level})" for level in ("paid", "late", "chargeback")),
        "share(orders.gift = true)",
        "share(orders.shop = main)",
    ]
    assert not any(name.startswith("distinct times") for name in features)
    assert "distinct times(orders)" in chosen(source(customers(), pd.concat([events, events[:9]])))
    with notices() as told:
        summary = sqltree.train(source(customers(), events), "y", **STUMP).summary
    assert told == []
    assert f"History 'orders' gave {len(features)} features" in summary
    assert (
        "Left out: 'sent' (timestamps); 'order_id', 'note' (an identifier); "
        "'currency' (constant); 'spare' (empty)."
    ) in summary


def test_options_name_a_historys_columns():
    events = orders(**MIXED)
    events.loc[::7, "amount"] = -999
    tables = source(customers(), events, windows=[])
    with notices() as told:
        chosen(tables)
    assert len(told) == 1
    assert "missing_values={'orders.amount': [-999]}" in told[0]
    options = {"categorical": "orders.type", "exclude": "orders.status"}
    options["missing_values"] = {"orders.amount": [-999]}
    found = sqltree.inspect(tables, "y", **options).set_index("column")
    assert found.loc["min(orders.amount)", "least"] >= 1
    assert "share(orders.type = 20)" in found.index
    assert not found.index.str.contains(r"status|mean\(orders.type").any()
    pairs = customers().merge(events).query("placed < `at`")
    last = pairs.sort_values("placed").groupby(["id", "at"], as_index=False).last()
    subjects = last[["id", "at"]].assign(y=last["type"] == 20)
    model = sqltree.train(source(subjects, events, windows=[]), "y", **options, **STUMP)
    assert "last(orders.type) = 20" in str(model)
    assert summed_up(chosen(source(subjects, events, columns="gift"))) == {"gift"}
    with pytest.raises(DataError, match="Did you mean 'amount'"):
        chosen(tables, exclude="orders.amont")


def test_a_unit_is_told_once_under_the_columns_own_name():
    events = orders(price=lambda rng, n: [f"${x}" for x in rng.integers(1, 99, n)])
    with notices() as told:
        sqltree.train(source(customers(), events, windows=[]), "y", **STUMP)
    (message,) = told
    assert message.startswith("Column 'orders.price' is read as numbers, without their unit")


def test_a_named_feature_exists_whatever_would_be_chosen():
    names = ["max(orders.amount, last 45 days)", "share(orders.gift = false, last hour)"]
    names += ["hours since last(orders)"]
    assert set(chosen(source(customers(), orders(**MIXED)), features=names)) == set(names)


@pytest.mark.parametrize("scale", [1e-9, 1e-40, 1e25])
def test_sums_keep_the_digits_of_tiny_and_huge_values(scale):
    subjects, events = customers(1).assign(at=START + pd.Timedelta(days=400)), orders(n_keys=1)
    events["amount"] *= scale * np.pi
    found = sqltree.inspect(source(subjects, events), features="sum(orders.amount)")
    assert found["greatest"].iloc[-1] == pytest.approx(events["amount"].sum(), rel=1e-11, abs=0)


def test_a_range_that_sums_cannot_hold_is_said():
    events = orders()
    events.loc[events["placed"].idxmin(), "amount"] = 1e40
    summary = sqltree.train(source(customers(), events), "y", **STUMP).summary
    assert "the sums and means of 'amount' (too wide a range)" in summary


def test_of_features_that_split_equally_well_the_simplest_wins():
    subjects, events = customers(), orders(n_keys=50)
    model = sqltree.train(source(subjects.assign(y=subjects["id"] < 50), events), "y", **STUMP)
    assert "count(orders) <=" in str(model)


def test_the_cap_keeps_the_signal_and_reads_no_held_out_outcome(monkeypatch):
    monkeypatch.setattr("sqltree.data.relations.choice.offer.MOST_FEATURES", 40)
    events = orders(**noise(20))
    subjects = with_outcome(customers(2100), events, "x19", days=7)
    kept = chosen(source(subjects, events), monotonic={"sum(orders.x3, last 90 days)": 1})
    assert len(kept) == 41
    assert {"mean(orders.x19, last 7 days)", "sum(orders.x3, last 90 days)"} <= set(kept)
    is_held = subjects["at"] >= subjects["at"].quantile(1 / 6)
    other = with_outcome(subjects, events, "x5", days=7)["y"]
    changed = subjects.assign(y=subjects["y"].mask(is_held, other))
    assert chosen(source(changed, events), monotonic={"sum(orders.x3, last 90 days)": 1}) == kept
    by_group = [chosen(source(s, events), folds="id") for s in (subjects, subjects.assign(y=other))]
    assert by_group[0] == by_group[1]


def test_a_table_that_seems_to_hold_the_target_is_named():
    subjects = customers(300, 300)
    copy = subjects.assign(outcome=subjects["y"] * 5.0, at=subjects["at"] - pd.Timedelta(days=1))
    for tables, words in [
        (related(subjects, own=history(subjects, "id")), "a column 'y', and no time"),
        (related(subjects, time="at", own=history(copy.drop(columns="y"), "id", "at")), "a delay"),
        (related(subjects, own=lookup(copy[["id", "outcome"]], "id")), "exclude 'own.outcome'"),
    ]:
        with notices() as told:
            sqltree.train(tables, "y", **STUMP)
        (message,) = [message for message in told if "'own' seems to hold the target" in message]
        assert words in message
