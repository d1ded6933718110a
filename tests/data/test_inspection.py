"""The figures and warnings of `inspect`, against NumPy, pandas and scikit-learn."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from command import run
from reading import notices

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

LEAK = "it gives the target away"


def looked_at(frame, target=None, **options):
    return sqltree.inspect(frame, target, **options).set_index("column")


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    risk = random.normal(size=1000)
    return pd.DataFrame(
        {
            "income": pd.Series(-risk + random.normal(size=1000)).mask(random.random(1000) < 0.1),
            "late": (risk + random.normal(size=1000)).clip(0, 4).round().astype(int),
            "town": np.where(risk > 1, "Ayr", random.choice(["Ayr", "Bath", None], 1000)),
            "risk": risk,
        }
    )


def information_value(bins, events):
    counts = pd.crosstab(bins, events)
    shares = counts.replace(0, 0.5) / counts.sum()
    return ((shares[True] - shares[False]) * np.log(shares[True] / shares[False])).sum()


def test_least_greatest_and_commonest():
    frame = pd.DataFrame(
        {
            "n": [3, 1, 3, 2],
            "x": [0.5, None, -1.5, 2.5],
            "town": ["b", "Z", "é", "b"],
            "day": [date(2023, 1, day) for day in (9, 5, 9, 7)],
            "flag": [True, False, True, True],
            "size": pd.Categorical(["S", "L", "L", "XS"], ["XS", "S", "L"], ordered=True),
            "empty": np.nan,
        }
    )
    assert looked_at(frame)[["least", "greatest", "commonest"]].T.to_dict("list") == {
        "n": [1, 3, 3],
        "x": [-1.5, 2.5, -1.5],
        "town": ["Z", "é", "b"],
        "day": [date(2023, 1, 5), date(2023, 1, 9), date(2023, 1, 9)],
        "flag": [False, True, True],
        "size": ["XS", "L", "L"],
        "empty": [None, None, None],
    }


def test_auc_and_information_value(loans):
    auc = pytest.importorskip("sklearn.metrics").roc_auc_score
    bad, known, town = loans.risk > 1.3, loans.income.notna(), loans.town.fillna("none")
    table = looked_at(loans.drop(columns="risk").assign(bad=bad), "bad")
    tenths = ((loans.income.rank(method="min") - 1) * 10 // known.sum()).fillna(-1)
    assert table.auc.dropna().to_dict() == pytest.approx(
        {
            "income": auc(bad[known], -loans.income[known]),
            "late": auc(bad, loans.late),
            "town": auc(bad, bad.groupby(town).transform("mean")),
        }
    )
    bins = {"income": tenths, "late": loans.late, "town": town}
    expected = {name: information_value(own, bad) for name, own in bins.items()}
    assert table.information_value.dropna().to_dict() == pytest.approx(expected)
    assert set(table.note) == {""}


def test_several_classes_are_averaged_unless_one_is_named(loans):
    auc = pytest.importorskip("sklearn.metrics").roc_auc_score
    frame = loans[["late"]].assign(y=np.digitize(loans.risk, [-1, 1]))
    each = [auc(frame.y == label, frame.late) for label in range(3)]
    each = [max(value, 1 - value) for value in each]
    assert looked_at(frame, "y").auc["late"] == pytest.approx(np.mean(each))
    assert looked_at(frame, "y", positive=2).auc["late"] == pytest.approx(each[2])


def test_r2(loans):
    table = looked_at(loans.assign(vast=loans.income * 1e300, flat=1), "risk")
    means = loans.risk.groupby(loans.town.fillna("none")).transform("mean")
    assert table.r2.dropna().to_dict() == pytest.approx(
        {
            **dict.fromkeys(["income", "vast"], loans.income.corr(loans.risk) ** 2),
            "late": loans.late.corr(loans.risk) ** 2,
            "town": means.var() / loans.risk.var(),
            "flat": 0,
        }
    )
    assert "auc" not in table


@pytest.mark.parametrize(("n", "rate"), [(100, 0.5), (2000, 0.5), (2000, 0.05)])
def test_a_column_that_is_right_in_97_rows_of_100_is_a_leak(n, rate):
    random = np.random.default_rng(1)
    y = random.random(n) < rate
    nearly, often = (y ^ (random.permutation(n) < n * wrong) for wrong in (0.03, 0.15))
    frame = pd.DataFrame(
        {
            "status": np.where(nearly, "written off", random.choice(["open", "paid"], n)),
            "amount": nearly * 10 + random.random(n),
            "filled_in": np.where(nearly, random.random(n), np.nan),
            "often": often,
            "useful": y + random.normal(size=n),
            "many": random.integers(0, n // 3, n).astype(str),
            "y": y,
        }
    )
    table = looked_at(frame, "y")
    assert list(table.index[table.note == LEAK]) == ["status", "amount", "filled_in"]


def test_a_near_copy_of_a_number_or_of_several_classes_is_a_leak():
    random = np.random.default_rng(2)
    for y in random.normal(size=1000), random.choice(list("abcde"), 1000):
        copy = np.where(np.arange(1000) < 30, random.permutation(y), y)
        assert looked_at(pd.DataFrame({"copy": copy, "y": y}), "y").note["copy"] == LEAK


def test_codes_for_missing(tmp_path):
    random = np.random.default_rng(3)

    def with_codes(values, *codes):
        return [*codes * 5, *values[5 * len(codes) :]]

    days = pd.date_range("2020-01-01", periods=300).date
    frame = pd.DataFrame(
        {
            "income": with_codes(random.integers(9_000, 90_000, 300), -999, -998),
            "age": with_codes(random.integers(18, 90, 300), 999),
            "balance": with_codes(random.normal(0, 5000, 300).round(), -999),
            "tenure": with_codes(random.integers(-9000, 0, 300), 365243),
            "months": with_codes(random.integers(0, 60, 300), -1),
            "day": with_codes(days, date(9999, 12, 31)),
            "percent": np.arange(300) % 100,
            "sign": np.arange(300) % 7 - 1,
            "skewed": np.exp(random.normal(0, 2, 300)),
        }
    )
    with notices() as told:
        notes = looked_at(frame).note.str.replace(" looks like a code for missing", "")
    assert list(notes) == ["-999; -998", "999", "-999", "365243", "-1", "9999-12-31", "", "", ""]
    assert "missing_values={'income': [-999]}" in told[0]
    frame[["age"]].to_csv(path := tmp_path / "t.csv", index=False)
    assert "--missing-values age=999." in run("inspect", path).err
    result = run("inspect", path, "--missing-values", "age=999", "--format", "csv")
    assert (result.err, result.rows[0]["greatest"]) == ("", "89")
