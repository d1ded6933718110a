"""Each method gives for related tables what it gives for the same features in one flat table."""

from functools import partial

import duckdb
import pandas as pd
import polars as pl
import pytest
from loan_book import COUNT, FEATURES, LARGEST, declared, joined, loan_book, named

import sqltree
from sqltree import DataError, UsageError

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

TABLES = LOANS, BRANCHES, PAYMENTS = loan_book()
NAMES = "loans", "branches", "payments"
SOURCE, NAMED, FLAT = declared(*TABLES), named(*TABLES), joined(*TABLES)
SMALL = {"features": FEATURES, "max_depth": 3}
DERIVED = FEATURES[1:]
BY_TIME = {"time": "applied"}
same_frame = pd.testing.assert_frame_equal


@pytest.fixture(scope="module")
def model():
    model = sqltree.train(SOURCE, "y", **SMALL, prune="none")
    assert set(model.importance[model.importance > 0].index) == {LARGEST, "branch.region", "v1"}
    return model


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"{name}.parquet" for name in NAMES]
    for frame, path in zip(TABLES, paths, strict=True):
        frame.to_parquet(path, index=False)
    return paths


def database(path=":memory:"):
    connection = duckdb.connect(path)
    for name, frame in zip(NAMES, TABLES, strict=True):
        connection.from_df(frame).create(name)
    return connection


@pytest.mark.parametrize(
    ("method", "options", "of_flat"),
    [
        (sqltree.train, {"preset": "tuned", "folds": 2}, BY_TIME),
        (sqltree.train, {"algorithm": "c45", "weight": "v1", "features": DERIVED}, {}),
        (sqltree.train, {"algorithm": "id3", "features": DERIVED[:2]}, {}),
        (sqltree.train, {"preset": "rpart", "categorical": [COUNT]}, {}),
        (sqltree.train, {"folds": "customer", "where": f'"{COUNT}" > 5 AND v1 > 0.1'}, {}),
        (sqltree.train, {"by": "branch.region", "validation": 0.3}, BY_TIME),
        (sqltree.forest, {"trees": 2, "oob": True}, BY_TIME),
        (sqltree.boost, {"trees": 2, "validation": 0.3}, BY_TIME),
    ],
)
def test_each_method_learns_the_flat_tables_model_and_holds_out_by_time(method, options, of_flat):
    found = method(SOURCE, "y", **SMALL | options)
    expected = method(FLAT, "y", **SMALL | options | of_flat)
    same_frame(found.nodes, expected.nodes)
    assert found.provenance["fingerprint"] == expected.provenance["fingerprint"]
    assert found.summary.splitlines()[-1] == expected.summary.splitlines()[-1]
    if method is not sqltree.train:  # a tree has each of its routes tested below
        same_frame(found.explain(NAMED, top=2), expected.explain(FLAT, top=2))


def test_a_validation_source_and_an_exposure_may_be_related_too():
    options = {"features": [LARGEST], "exposure": COUNT, "where": f'"{COUNT}" > 0', "trees": 2}
    has_paid = FLAT[COUNT] > 0
    later = named(LOANS[has_paid], BRANCHES, PAYMENTS)
    found = sqltree.boost(SOURCE, "v1", validation=later, **options)
    expected = sqltree.boost(FLAT, "v1", validation=FLAT[has_paid], **options)
    same_frame(found.history, expected.history)
    pd.testing.assert_series_equal(found.predict(later), expected.predict(FLAT[has_paid]))


@pytest.mark.parametrize(("folds", "of_flat"), [(2, BY_TIME), ("half", {})])
def test_compare_holds_out_by_time_unless_told_otherwise(folds, of_flat):
    models = {"tree": partial(sqltree.train, max_depth=2, validation=0.3)}
    half, options = LOANS["customer"] % 2, {"folds": folds, "features": FEATURES}
    found = sqltree.compare(declared(LOANS.assign(half=half), *TABLES[1:]), "y", models, **options)
    expected = sqltree.compare(FLAT.assign(half=half), "y", models, **options, **of_flat)
    same_frame(found.drop(columns="seconds"), expected.drop(columns="seconds"))
    assert found.attrs == expected.attrs


def test_subjects_of_one_moment_are_held_out_at_random():
    snapshot = declared(LOANS.assign(applied=LOANS["applied"].max()), *TABLES[1:])
    model = sqltree.train(snapshot, "y", max_depth=1, validation=0.3)
    assert "held out at random" in model.summary
    assert not {"applied", "customer", "b"} & set(model.features)


def test_compare_makes_as_many_folds_as_there_are_later_snapshots():
    quarters = LOANS.assign(applied=LOANS["applied"].dt.to_period("Q").dt.start_time)
    stump = {"stump": partial(sqltree.train, max_depth=1, prune="none")}
    found = sqltree.compare(declared(quarters, *TABLES[1:]), "y", stump, features=FEATURES)
    assert "later rows, by 'applied'" in found.attrs["summary"]
    assert found.attrs["summary"].endswith("over 3 folds.")


def test_id3_leaves_out_the_summaries_that_it_cannot_split_on():
    with pytest.warns(sqltree.SqltreeWarning, match="only C4.5 and CART"):
        model = sqltree.train(SOURCE, "y", algorithm="id3", exclude=["v1"], max_depth=1)
    assert {"branch.region", "count(pay, last 30 days)"} <= set(model.features)
    assert LARGEST not in model.features


WHERE = f""""branch.opened" > DATE '2020-04-01' AND "{COUNT}" > 3 AND v1 > 0.1"""
ROUTES = {
    "predict": lambda model, rows: model.predict(rows).to_frame(),
    "predict_proba": lambda model, rows: model.predict_proba(rows),
    "apply": lambda model, rows: model.apply(rows).to_frame(),
    "explain": lambda model, rows: model.explain(rows, method="shap", keep=[COUNT, "b", LARGEST]),
    "cutoffs": lambda model, rows: model.evaluate(rows, where=WHERE).thresholds,
    "by-lookup": lambda model, rows: model.evaluate(rows, by="branch.opened", period="quarter"),
    "check_leaves": lambda model, rows: model.check_leaves(rows, where='"branch.region" IS NULL'),
    "permutation": lambda model, rows: model.permutation_importance(rows, repeats=1),
    "drift": lambda model, rows: model.drift(rows, "applied", period="quarter"),
    "feature_drift": lambda model, rows: model.feature_drift(rows, "branch.region"),
    "diff": lambda model, rows: sqltree.diff(model.snip(0), model, rows).transitions,
    "splits": lambda model, rows: model.splits(1, rows),
    "force_split": lambda model, rows: model.force_split(1, rows, COUNT, 9).nodes,
    "grow": lambda model, rows: model.snip(1).grow(1, rows, validation=0.3).nodes,
    "refit": lambda model, rows: model.refit(rows, where=WHERE).nodes,
}


@pytest.mark.parametrize("route", ROUTES)
def test_each_route_gives_what_it_gives_for_a_flat_table_of_the_features(model, route):
    same_frame(ROUTES[route](model, NAMED), ROUTES[route](model, FLAT))


def test_inspect_and_splits_show_the_derived_features():
    found, expected = (sqltree.splits(rows, "y", features=FEATURES) for rows in (SOURCE, FLAT))
    same_frame(found, expected)
    found, expected = (sqltree.inspect(rows, "y").set_index("column") for rows in (SOURCE, FLAT))
    same_frame(found.loc[FEATURES], expected.loc[FEATURES])
    assert found.loc["customer", "note"] == "it ties the rows to related tables"


def test_only_the_tables_that_a_model_reads_are_needed(model, tmp_path):
    stump, expected = model.prune(2), model.prune(2).predict(FLAT)
    for others in {}, {"branch": tmp_path / "gone.csv"}, {"branch": BRANCHES[["opened"]]}:
        source = sqltree.related(LOANS, pay=PAYMENTS, **others)
        assert stump.predict(source).equals(expected)
        assert stump.evaluate(source).n == len(LOANS)
        assert LARGEST in set(stump.feature_drift(source)["feature"])
    with pytest.raises(DataError, match="needs the table 'branch'"):
        model.predict(sqltree.related(LOANS, pay=PAYMENTS))
    with pytest.raises(DataError, match=r"gone\.csv"):
        model.predict(named(LOANS, tmp_path / "gone.csv", PAYMENTS))
    with pytest.raises(DataError, match=r"Give sqltree\.related\(source, pay=\.\.\.\)"):
        stump.predict(LOANS)


def test_diff_works_out_each_models_features_by_its_own_definitions(model):
    late = sqltree.history(PAYMENTS, "customer", "paid", windows="30d", delay="20d")
    source = sqltree.related(LOANS, time="applied", pay=late)
    other = sqltree.train(source, "y", features=[LARGEST], max_depth=1, prune="none")
    changed = (model.predict(NAMED) != other.predict(NAMED)).sum()
    assert sqltree.diff(model, other, NAMED).transitions["n"].sum() == changed


def test_mistakes_with_names_are_explained(model):
    for where in "count(pay) > 3", "branch.region = 'n'":
        with pytest.raises(UsageError, match="name in quotes"):
            model.evaluate(NAMED, where=where)
    with pytest.raises(DataError, match="both a column of the frame and a feature"):
        sqltree.train(declared(FLAT, BRANCHES, PAYMENTS), "y")
    with pytest.raises(UsageError, match="no source on its own"):
        model.predict(sqltree.lookup(BRANCHES, "b"))
    shouting = named(LOANS, BRANCHES.rename(columns=str.upper), PAYMENTS)
    assert len(model.evaluate(shouting, by="Branch.Region")) == 4
    with pytest.raises(UsageError, match="is a number"):
        sqltree.train(SOURCE, "y", ordinal={COUNT: [1, 0]})


def test_any_kind_of_source_is_a_part(model, files, tmp_path):
    connection, path = database(), tmp_path / "book.duckdb"
    database(path).close()
    PAYMENTS.to_csv(odd := tmp_path / "odd.csv", sep=";", decimal=",", date_format="%d/%m/%Y")
    sources = [
        [connection.table(name) for name in NAMES],
        [pl.from_pandas(LOANS).lazy(), files[1], sqltree.csv(odd, date_format="%d/%m/%Y")],
        [sqltree.query(f"SELECT * FROM '{file}'") for file in files],
        [sqltree.table(name, at) for name, at in zip(NAMES, (path, str(path), path), strict=True)],
        [files[0], BRANCHES, sqltree.table("payments", connection)],
    ]
    expected = FLAT[DERIVED].reset_index(drop=True)
    for parts in sources:
        same_frame(model.explain(named(*parts), keep=DERIVED)[DERIVED], expected)
    for parts in sources[1], sources[-1]:
        same_frame(sqltree.train(declared(*parts), "y", **SMALL, prune="none").nodes, model.nodes)
    assert sorted(connection.sql("SHOW TABLES").fetchall()) == sorted(zip(NAMES))
    for stranger in connection.table("loans"), sqltree.table("loans", path):
        with pytest.raises(UsageError, match="on one engine"):
            model.predict(named(stranger, *sources[-1][1:]))


def test_joined_subjects_are_scored_in_the_order_of_one_thread(model):
    connection = database()
    text = "SELECT l.* FROM loans l JOIN branches USING (b), range(3)"
    tables = (sqltree.table(name, connection) for name in NAMES[1:])
    found = model.explain(named(sqltree.query(text, connection), *tables), keep="y")
    assert found["prediction"].tolist() == found["y"].tolist()
    connection.execute("SET threads = 1")
    assert found["y"].tolist() == connection.sql(text).df()["y"].tolist()


def test_a_file_of_predictions_has_the_subjects_columns_and_replaces_no_table(model, files):
    output = files[0].with_name("scores.parquet")
    for _ in range(2):
        model.predict_to(named(*files), output)
    written, given = pd.read_parquet(output), pd.read_parquet(files[0])
    same_frame(written, given.assign(prediction=given["y"]))
    before = [file.read_bytes() for file in files]
    for file in files:  # the stump reads no branches
        with pytest.raises(UsageError, match="is an input"):
            model.prune(2).predict_to(named(*files), file)
    unreadable = sqltree.csv(files[1], skip=99)
    with pytest.raises(UsageError, match="may hold data"):
        model.prune(2).predict_to(named(files[0], unreadable, files[2]), files[1])
    assert [file.read_bytes() for file in files] == before


def test_a_table_or_view_of_predictions_is_made_beside_the_related_tables(model, files, tmp_path):
    database(path := tmp_path / "book.duckdb").close()
    tables = [sqltree.table(name, path) for name in NAMES]
    model.predict_to(named(files[0], *tables[1:]), sqltree.table("scores", path))
    model.predict_to(named(*tables), sqltree.table("live", path), view=True)
    with pytest.raises(UsageError, match="A view cannot read"):
        model.predict_to(named(*tables[:2], files[2]), sqltree.table("v", path), view=True)
    with duckdb.connect(path) as connection:
        for name in "scores", "live":
            found = connection.table(name).df()
            assert list(found) == [*LOANS, "prediction"]
            assert found["prediction"].tolist() == LOANS["y"].tolist()


def test_the_report_and_provenance_know_the_related_tables(files, tmp_path):
    model = sqltree.train(declared(*files), "y", **SMALL, prune="none")
    assert model.provenance["related"] == f"branch: {files[1]}; pay: {files[2]}"
    model.report(page := tmp_path / "report.html", named(*files), "branch.region")
    text = page.read_text(encoding="utf-8")
    assert LARGEST in text
    assert "with their features by name" in text  # the loans' file cannot count a node's rows
