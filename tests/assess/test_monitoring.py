import duckdb
import numpy as np
import pandas as pd
import pytest
from labelled_frames import frame, grown
from pytest import approx

import sqltree
from sqltree.core.errors import DataError, SqltreeWarning, UsageError

stats = pytest.importorskip("scipy.stats")

TRAININGS = [
    ("two", {}),
    ("three", {"algorithm": "c45", "max_depth": 5}),
    ("two", {"algorithm": "c45", "weight": "w", "frequency": "times"}),
    ("three", {"algorithm": "id3", "features": ["kind", "month"]}),
    ("two", {"missing": "surrogate", "class_weight": {"bad": 5}}),
    ("three", {"class_weight": "balanced", "frequency": "times"}),
    ("number", {"weight": "w", "missing": "fractional"}),
    ("number", {"max_depth": None}),
]


@pytest.fixture(scope="module")
def model():
    return grown(frame(0), max_depth=2)


def holm(p_values):
    order = np.argsort(p_values)
    steps = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(steps, 1)[np.argsort(order)]


def psi(before, after):
    return float(((after - before) * np.log(after / before)).sum())


@pytest.mark.parametrize(("target", "options"), TRAININGS, ids=str)
def test_the_training_rows_have_not_drifted_and_every_leaf_holds(target, options):
    data = frame(0, target, rows=300, holes=0.15)
    model = grown(data, **options)
    (period,) = model.drift(data.drop(columns="y")).to_dict("records")
    rows = data.times.sum() if "frequency" in options else 300
    assert period == {"period": "all", "n": rows, "psi": 0, "moved_most": [], "moves": ""}
    checks = model.check_leaves(data)
    assert list(checks.node_id) == list(model.nodes.query("is_leaf").node_id)
    assert list(checks.n) == approx(list(checks.n_train), abs=1e-5)
    figure, filled = "mean" if target == "number" else "rate", checks[checks.n > 0]
    assert list(filled[figure]) == approx(list(filled[f"{figure}_train"]), abs=1e-6)
    assert not checks.flag.any()


@pytest.mark.parametrize(("target", "positive"), [("two", None), ("three", None), ("three", "a")])
def test_rates_match_scipy(target, positive):
    old, new = frame(0, target), frame(1, target)
    model = grown(old, max_depth=2)
    checks = model.check_leaves(new, positive=positive, confidence=0.9)
    old_leaves, new_leaves, p_values = model.apply(old), model.apply(new), []
    for leaf in checks.to_dict("records"):
        before, after = old.y[old_leaves == leaf["node_id"]], new.y[new_leaves == leaf["node_id"]]
        label = positive or ("good" if target == "two" else before.mode()[0])
        table = [[(y == label).sum(), (y != label).sum()] for y in (before, after)]
        interval = stats.binomtest(table[1][0], len(after)).proportion_ci(0.9, "wilson")
        assert (leaf["class"], leaf["n_train"], leaf["n"]) == (label, len(before), len(after))
        assert leaf["rate_train"] == approx((before == label).mean())
        assert leaf["rate"] == approx((after == label).mean())
        assert (leaf["ci_low"], leaf["ci_high"]) == approx(tuple(interval))
        assert leaf["lift"] == approx(leaf["rate"] / (new.y == label).mean())
        p_values.append(2 * min(stats.fisher_exact(table, way)[1] for way in ("less", "greater")))
    assert list(checks.p_value) == approx(list(holm(p_values)))


@pytest.mark.parametrize("shift", [0, 1e9])
def test_means_match_scipy(shift):
    old, new = frame(0, "number"), frame(1, "number", rows=80)
    model = grown(old.assign(y=old.y + shift), max_depth=2)
    checks = model.check_leaves(new.assign(y=new.y + shift))
    old_leaves, new_leaves, p_values = model.apply(old), model.apply(new), []
    for leaf in checks.itertuples():
        before, after = old.y[old_leaves == leaf.node_id], new.y[new_leaves == leaf.node_id]
        expected = [before.mean(), after.mean(), *stats.ttest_1samp(after, 0).confidence_interval()]
        found = np.array([leaf.mean_train, leaf.mean, leaf.ci_low, leaf.ci_high]) - shift
        assert list(found) == approx(expected, abs=1e-5)
        assert leaf.lift == approx((after.mean() + shift) / (new.y.mean() + shift))
        p_values.append(stats.ttest_ind(before, after).pvalue)
    assert list(checks.p_value) == approx(list(holm(p_values)), rel=1e-4)


def test_uneven_weights_widen_the_interval_whatever_their_scale():
    data = pd.DataFrame({"x": 1, "y": list("aabb") * 5, "w": [100, 300, 100, 300] * 5})
    with pytest.warns(SqltreeWarning, match="same prediction"):
        (leaf,) = sqltree.train(data, "y", weight="w").check_leaves(data).itertuples()
    sixteen_rows = stats.binomtest(8, 16).proportion_ci(method="wilson")
    assert (leaf.n, leaf.ci_low, leaf.ci_high) == approx((20, *sixteen_rows))


def test_only_the_leaf_that_changed_is_flagged():
    # Refitted, as rates on the rows that chose the splits are flattering.
    model, new = grown(frame(0)).refit(frame(2, rows=2000)), frame(1, rows=20_000)
    assert not model.check_leaves(new).flag.any()
    leaves = model.apply(new)
    broken = leaves.mode()[0]
    new.loc[leaves == broken, "y"] = new.y.map({"good": "bad", "bad": "good"})
    assert list(model.check_leaves(new).query("flag").node_id) == [broken]


def test_balanced_classes_hide_no_change_in_the_base_rate():
    old = frame(0, rows=2000)
    new = pd.concat([old, *[old[old.y == "bad"]] * 2])
    model = grown(old, class_weight="balanced", max_depth=1)
    checks = model.check_leaves(new)
    assert list(checks.rate_train) == approx(
        list((old.y == "good").groupby(model.apply(old)).mean())
    )
    assert checks.flag.all()
    with pytest.warns(SqltreeWarning, match="class shares found here"):
        checks = grown(old, class_weight="balanced", weight="w", max_depth=1).check_leaves(old)
    assert list(checks.rate_train) == approx(list(checks.rate))


def test_psi_matches_the_formula_per_period(model):
    new = frame(1, rows=3000)
    new.loc[new.month == 3, "x"] += 1
    before = model.apply(frame(0)).value_counts(normalize=True)
    result = model.drift(new.drop(columns="y"), by="month")
    assert list(result.period) == [1, 2, 3]
    for period in result.itertuples():
        leaves = model.apply(new[new.month == period.period])
        after = leaves.value_counts(normalize=True)
        assert (period.n, period.psi) == approx((len(leaves), psi(before, after)))
        top = ((after - before) * np.log(after / before)).nlargest(3).index
        assert period.moved_most == list(top)
        assert period.moves.startswith(
            f"leaf {top[0]}: {before[top[0]]:.1%} to {after[top[0]]:.1%}"
        )


def test_an_empty_leaf_counts_as_half_a_row_and_is_not_flagged():
    old = pd.DataFrame({"x": [1] * 30 + [2] * 10, "y": ["a"] * 30 + ["b"] * 10})
    model = sqltree.train(old, "y", prune="none")
    assert model.drift(old[:20]).psi[0] == approx(psi(np.array([0.75, 0.25]), np.array([1, 0.025])))
    empty = model.check_leaves(old[:20]).iloc[1]
    assert (empty.n, empty.flag, np.isnan(empty.rate), np.isnan(empty.p_value)) == (0, 0, 1, 1)


def test_rows_that_id3_stops_are_drift_and_belong_to_no_leaf():
    old = pd.DataFrame({"c": ["p", "q"] * 10, "y": ["a", "b"] * 10})
    new = pd.DataFrame({"c": ["p", "q", "new", "new"], "y": "a"})
    model = sqltree.train(old, "y", algorithm="id3")
    (period,) = model.drift(new).itertuples()
    assert period.psi == approx(psi(np.array([0.5, 0.5, 0.025]), np.array([0.25, 0.25, 0.5])))
    assert period.moves.startswith("node 0: 0.0% to 50.0%")
    with pytest.warns(SqltreeWarning, match="2 rows that reached no leaf"):
        assert list(model.check_leaves(new).n) == [1, 1]


@pytest.mark.parametrize("form", ["timestamp", "date", "csv"])
@pytest.mark.parametrize(
    ("period", "expected"),
    [
        (None, {"1969-12": 1, "2024-01": 2, "2024-04": 1}),
        ("week", {"1969-12-29": 1, "2024-01-01": 1, "2024-01-29": 1, "2024-04-01": 1}),
        ("quarter", {"1969-Q4": 1, "2024-Q1": 2, "2024-Q2": 1}),
        ("year", {"1969": 1, "2024": 3}),
    ],
)
def test_dates_are_grouped_by_the_calendar(model, form, period, expected, tmp_path):
    moments = ["2024-04-01 00:00", "2024-01-31 23:59", None, "1969-12-31 23:00", "2024-01-01 00:00"]
    source = frame(1, rows=5).assign(on=pd.to_datetime(moments))
    if form != "timestamp":
        source["on"] = [None if pd.isna(moment) else moment.date() for moment in source.on]
    if form == "csv":
        source.to_csv(tmp_path / "new.csv", index=False)
        source = tmp_path / "new.csv"
    result = model.drift(source, by="on", period=period)
    assert list(zip(result.period, result.n, strict=True)) == [*expected.items(), (None, 1)]


def test_a_feature_can_name_the_periods(model):
    new = frame(1)
    result = model.drift(new, by="kind", where="month > 1")
    assert dict(zip(result.period, result.n, strict=True)) == dict(
        new[new.month > 1].kind.value_counts()
    )


def test_bad_arguments_are_refused(model):
    with pytest.raises(DataError, match="Did you mean 'month'"):
        model.drift(frame(1), by="mnth")
    with pytest.raises(UsageError, match="period needs a column of dates"):
        model.drift(frame(1), by="month", period="year")
    with pytest.raises(DataError, match="over 10,000 periods"):
        model.drift(frame(1, rows=10_001), by="w")
    with pytest.raises(UsageError, match="between 0 and 1"):
        model.check_leaves(frame(1), confidence=95)


@pytest.mark.parametrize(
    ("target", "options"),
    [("two", {}), ("two", {"algorithm": "c45"}), ("number", {"max_depth": None})],
    ids=["small", "spreading", "large"],
)
def test_each_assessment_reads_every_row_once(target, options):
    # No text, as its first rows are read beforehand to check how categories are spelled.
    data = frame(0, target, rows=800, holes=0.1).replace({"good": 0, "bad": 1}).infer_objects()
    model = grown(data, features=["x", "z"], **options)
    connection = duckdb.connect()
    connection.register("frame", data)
    connection.execute("CREATE TABLE kept AS FROM frame; CREATE SEQUENCE reads")
    connection.execute("CREATE VIEW counted AS FROM kept WHERE nextval('reads') + month > 0")
    source = sqltree.table("counted", connection)
    assessments = [
        model.check_leaves,
        model.evaluate,
        model.refit,
        lambda source: model.drift(source, by="month"),
        lambda source: sqltree.diff(model, model, source),
    ]
    for scans, assess in enumerate(assessments, start=1):
        assess(source)
        assert connection.execute("SELECT currval('reads')").fetchall() == [(800 * scans,)]
