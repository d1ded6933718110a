"""Related tables as people get them wrong: each mistake is named, and each harmless form works."""

import warnings
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import DataError, SqltreeWarning, UsageError, history, lookup, related

N = 40
IDS = np.arange(1, N + 1)
NOON = pd.Timestamp("2024-03-10 12:00")
HOUR = pd.Timedelta(hours=1)
COUNT = {"features": ["count(pay)"], "max_depth": 1, "prune": "none", "min_samples_leaf": 1}
REGION = COUNT | {"features": ["branch.region"]}


def loans(ids=IDS, at=NOON):
    return pd.DataFrame({"id": ids, "at": at, "y": 1 - IDS % 2})


def payments(ids=IDS, at=NOON - 30 * HOUR):
    """One for each loan that is true."""
    return pd.DataFrame({"id": ids, "paid": at, "amount": 5.0})[IDS % 2 == 0]


def branches(ids=IDS):
    return pd.DataFrame({"id": ids, "region": np.where(IDS % 2, "north", "south")})


def with_history(subjects, events, **options):
    return related(subjects, time="at", pay=history(events, "id", "paid", **options))


def trained(source, options=COUNT):
    with warnings.catch_warnings():
        warnings.simplefilter("error", SqltreeWarning)
        warnings.filterwarnings("ignore", ".* seems to hold the target")  # as these tables do
        return sqltree.train(source, "y", **options)


def is_right(model, source):
    return list(model.predict(source)) == list(IDS % 2 == 0)


@pytest.fixture(scope="module")
def model():
    return trained(with_history(loans(), payments()))


@pytest.fixture(scope="module")
def by_region():
    return trained(related(loans(), branch=lookup(branches(), "id")), REGION)


@pytest.fixture
def saved(tmp_path):
    def save(frame, form):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.{form}"
        getattr(frame, f"to_{form}")(path, index=False)
        return path

    return save


def test_a_repeated_key_of_a_lookup_is_refused_but_missing_keys_may_repeat(by_region):
    twice = pd.concat([branches(), branches()[6:8]])
    with pytest.raises(DataError, match=r"'branch' .* several for 2 keys, such as id = 7\."):
        trained(related(loans(), branch=lookup(twice, "id")), REGION)
    with pytest.raises(DataError, match="such as id = 7"):
        by_region.predict(related(loans(), branch=twice))
    blank = pd.concat([branches(), branches(np.nan)])
    assert is_right(by_region, related(loans(), branch=blank))


LONG, DAYS = 1234567890123456000 + IDS, pd.date_range("2024-01-01", periods=N)
ZEROS = ["0" * (n % 2) + str((n + 1) // 2) for n in IDS]  # 01, 1, 02, 2, ...
ALIKE = {
    "floats": (IDS * 1.0, "parquet", IDS, "parquet"),
    "floats in a file": (IDS * 1.0, "csv", IDS, "csv"),
    "digits and text": (IDS, "csv", IDS.astype(str), "parquet"),
    "leading zeros": (ZEROS, "csv", ZEROS, "csv"),
    "long in files": (LONG, "csv", LONG, "csv"),
    "long in a file": (LONG, "parquet", LONG, "csv"),
    "hashes": (IDS.astype("uint64") + 2**63, "parquet", IDS.astype("uint64") + 2**63, "parquet"),
    "one word": (IDS, "csv", ["A1", *IDS[1:]], "csv"),
    "dates": (DAYS, "parquet", DAYS, "csv"),
}


@pytest.mark.parametrize("case", ALIKE)
def test_equal_keys_match_whatever_their_form(case, saved, by_region):
    ours, our_form, theirs, their_form = ALIKE[case]
    subjects, table = saved(loans(ours), our_form), saved(branches(theirs), their_form)
    source = related(subjects, branch=lookup(table, "id"))
    expected = list(IDS % 2 == 0)[1:]  # "A1" matches nothing
    for fitted in trained(source, REGION), by_region:
        assert list(fitted.predict(source))[1:] == expected


def test_long_keys_that_are_missing_do_not_match_each_other(saved, model):
    ids = ["NA", "NA", *LONG[2:]]
    with pytest.warns(SqltreeWarning, match=r"Only 47\.5% of the 40 rows"):
        scores = model.predict(related(saved(loans(ids), "csv"), pay=saved(payments(ids), "csv")))
    assert list(scores[:4]) == [False, False, False, True]


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (IDS, IDS.astype(str), r"integers in column 'id' .* but text in .*'pay'\. Convert"),
        (LONG * 1.0, LONG, "holds floats, which cannot keep apart"),
        ([f"a{n}" for n in IDS], [f"A{n} " for n in IDS], None),
    ],
)
def test_keys_that_cannot_match_are_refused(ours, theirs, message, model):
    if message is None:
        message = r"None of the 40 rows .* id = 'a1' .* id = 'A10 ' .* 20 rows differ .* case"
    else:
        with pytest.raises(DataError, match=message):
            model.predict(related(loans(ours), pay=payments(theirs)))
    with pytest.raises(DataError, match=message):
        trained(with_history(loans(ours), payments(theirs)))


def test_few_matches_are_told_and_new_customers_are_scored(model, by_region):
    with pytest.warns(SqltreeWarning, match=r"Only 12\.5% of the 40 rows .* match in 'pay'"):
        sqltree.train(with_history(loans(), payments(IDS + 30)), "y", **COUNT)
    for events, cause in (payments(), "None of the 40 rows"), (payments()[:0], "'pay' is empty"):
        with pytest.warns(SqltreeWarning, match=f"{cause}.* have no history"):
            assert not model.predict(related(loans(IDS + 100), pay=events)).any()
    names = [f"a{n}" for n in IDS]
    with pytest.warns(SqltreeWarning, match="keys of 1 row of .* only in case"):
        by_region.predict(related(loans(["A1", *names[1:]]), branch=branches(names)))
    for form in "0{}", "{}.0":
        subjects = loans([form.format(n) for n in IDS])
        with pytest.raises(DataError, match=r"keys of 40 rows differ .* zeros"):
            by_region.predict(related(subjects, branch=branches(IDS.astype(str))))


def test_an_empty_history_is_told_in_training():
    with pytest.warns(SqltreeWarning, match="'pay' is empty"):
        model = sqltree.train(with_history(loans().assign(x=IDS % 2), payments()[:0]), "y")
    assert is_right(model, loans().assign(x=IDS % 2))


@pytest.mark.parametrize("day", [date(2024, 3, 10), NOON.normalize(), "2024-03-10"])
def test_dated_events_of_the_same_day_never_count(day):
    earlier = day.replace("10", "09") if isinstance(day, str) else day.replace(day=9)
    events = pd.concat([payments(at=earlier), payments(IDS - 1, at=day)])
    with pytest.warns(SqltreeWarning, match="only events of earlier days count"):
        dated = sqltree.train(with_history(loans(), events), "y", **COUNT)
    assert is_right(dated, with_history(loans(), events))
    later = pd.concat([events, payments(at=NOON + 48 * HOUR)]).astype({"paid": "datetime64[us]"})
    assert is_right(dated, with_history(loans(), later))


def test_scoring_reads_times_as_the_exported_select_does():
    day = NOON.normalize()
    model = trained(with_history(loans(at=day), payments()))
    rows, pay = loans(), payments(at=day)
    with pytest.warns(SqltreeWarning, match="could pass for earlier ones"):
        assert is_right(model, related(rows, pay=pay))
    assert is_right(model, related(rows, pay=pd.concat([pay, payments(at=NOON + HOUR)])))
    exported = duckdb.sql(model.to_sql(table="rows")).order("id").df()
    assert list(exported["prediction"]) == list(IDS % 2 == 0)
    with pytest.raises(
        DataError, match="Give the events their times, or the rows only their dates"
    ):
        model.predict(related(rows, pay=payments(at=day.date())))


def test_a_subjects_date_is_its_first_moment(model):
    events = pd.concat([payments(), payments(IDS - 1, at=NOON - 11 * HOUR)])
    with pytest.warns(SqltreeWarning, match="taken as its first moment"):
        assert is_right(model, related(loans(at=NOON.date()), pay=events))


def test_a_zone_on_one_side_is_refused(model, saved):
    zoned = payments(at=(NOON - 40 * HOUR).tz_localize("Asia/Tokyo"))
    message = r"Column 'paid' of .* has a time zone, and column 'at' of the frame has none"
    for events in zoned, saved(zoned, "csv"):
        with pytest.raises(DataError, match=message):
            model.predict(related(loans(), pay=events))
        assert is_right(model, related(loans(at=NOON.tz_localize("UTC")), pay=events))
    with pytest.raises(DataError, match=f"{message}.* delay of '1d'"):
        trained(with_history(loans(at=NOON.date()), zoned))
    with pytest.warns(SqltreeWarning, match="first moment"):
        source = with_history(loans(at=NOON.date()), zoned, delay="1d")
        assert is_right(sqltree.train(source, "y", **COUNT), source)


def test_missing_times_are_counted(model):
    gaps = pd.Series(NOON - 30 * HOUR, range(N)).where(IDS > 4)
    with pytest.warns(SqltreeWarning, match=r"2 events of 'pay' \(10%\) without a time"):
        assert model.predict(related(loans(), pay=payments(at=gaps))).sum() == N / 2 - 2
    source = related(loans(at=gaps + 30 * HOUR), pay=payments())
    with pytest.raises(DataError, match="'at' of the frame has no time in 4 rows"):
        model.predict(source)
    assert model.evaluate(source, where="id > 4").accuracy == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (with_history(loans(at=2024), payments()), "holds numbers, but .* holds dates"),
        (with_history(loans(), payments(at="soon")), "to be a time, not 'soon'"),
        (with_history(loans(), payments(), delay=7), "give its delay a unit"),
        (with_history(loans(), payments(), windows=[7]), "give its windows a unit"),
        (with_history(loans(at=9), payments(at=3), delay="1d"), "give its delay no unit"),
        (related(loans(), time="at", pay=history(payments(), "id")), "later events would count"),
        (related(loans(), pay=history(payments(), "id", "paid")), "but the rows have none"),
        (with_history(loans().assign(**{"Count(pay)": 1}), payments()), r"'Count\(pay\)' is both"),
        (
            related(loans().assign(**{"b.region": 1}), b=lookup(branches(), "id")),
            r"'b\.region' is both a column",
        ),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(source, message):
    with pytest.raises((DataError, UsageError), match=message):
        sqltree.train(source, "y")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"paid": payments()}, r"table 'pay', for 'count\(pay\)'"),
        ({"pay": payments().drop(columns="id")}, r"no column 'id' .* 'count\(pay\)'.* 'pay'"),
        ({"pay": payments().drop(columns="paid")}, r"no column 'paid' .* 'count\(pay\)'"),
        ({"pay": lookup(payments(), "id")}, "as a history, not a lookup"),
        ({"pay": history(payments(), ["id", "amount"], "paid")}, r"by 1 key \('id'\), not 2"),
        ({"pay": history(payments(), "id", "paid", delay="1d")}, "without a delay"),
        ({"pay": payments(at=None)}, "No event of 'pay' has a time"),
        ({"pay": payments(at=2024)}, "'paid' .* must hold timestamp values"),
    ],
)
def test_tables_that_differ_from_the_models_are_refused(tables, message, model):
    with pytest.raises((DataError, UsageError), match=message):
        model.predict(related(loans(), **tables))


@pytest.mark.parametrize("role", ["weight", "frequency"])
def test_a_summary_cannot_weigh_the_rows(role):
    with pytest.raises(UsageError, match=f"The {role} cannot be a summary"):
        sqltree.train(with_history(loans(), payments()), "y", **{role: "count(pay)"})


def test_an_absent_column_is_named_with_its_feature(by_region):
    source = related(loans(), branch=branches().drop(columns="region"))
    for route in by_region.predict, by_region.evaluate:
        with pytest.raises(DataError, match=r"no column 'region' .* 'branch\.region'.* 'branch'"):
            route(source)


def test_a_value_too_large_to_sum_is_refused_unless_it_is_in_the_future():
    summed = trained(with_history(loans(), payments()), COUNT | {"features": ["sum(pay.amount)"]})
    with pytest.raises(DataError, match=r"'amount' of 'pay' .* 1e\+30, and 'sum\(pay\.amount\)'"):
        summed.predict(related(loans(), pay=payments().assign(amount=-1e30)))
    later = pd.concat([payments(), payments(at=NOON).assign(amount=1e30)])
    assert is_right(summed, related(loans(), pay=later))
