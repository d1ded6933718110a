"""Related tables on a server give DuckDB's features, bit for bit, and so its model."""

import numpy as np
import pandas as pd
import pytest
from loan_book import COUNT, FEATURES, LARGEST, declared, joined, loan_book, named
from naive_histories import CASES, RANDOM_TABLES, check_features, shown, worked_out
from servers import same_frame

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

TABLES = loan_book()
NAMES = "loans", "branches", "payments"


def test_the_features_are_a_naive_loops_and_duckdbs(server):
    subjects, events = RANDOM_TABLES
    there = server.put(subjects, "subjects"), server.put(events.sample(frac=1, random_state=0), "e")
    server.set_oddly()
    for name in ["date-against-timestamps"] if server.dialect == "spark" else CASES:
        model, here, expected = worked_out(name)
        found = shown(model, CASES[name].source(*there))
        check_features(found, expected)
        pd.testing.assert_frame_equal(found, here, check_exact=True)


def check_same_model(parts, **options):
    there, here = (sqltree.train(declared(*each), "y", **options) for each in (parts, TABLES))
    same_frame(there.nodes, here.nodes)
    assert there.features == here.features
    assert there.provenance["fingerprint"] == here.provenance["fingerprint"]
    assert there.importance.idxmax() == LARGEST
    return there


def test_postgres_learns_duckdbs_model(postgres):
    tables = list(map(postgres.put, TABLES, NAMES))
    check_same_model(tables, max_depth=3, folds=2, where=f'"{COUNT}" > 1')


@pytest.mark.xdist_group("spark")
def test_spark_learns_duckdbs_model_and_scores_a_frame_of_subjects_as_a_frame(spark):
    _, *tables = map(spark.put, TABLES, NAMES)
    parts = spark.connection.table("loans"), *tables
    model = check_same_model(parts, features=["branch.region", LARGEST], max_depth=1, prune="none")
    scored = model.predict(named(*parts))
    assert scored.columns == [*TABLES[0], "prediction"]
    expected = TABLES[0].assign(prediction=model.predict(joined(*TABLES)))
    columns = ["customer", "b", "v1", "prediction"]
    found = scored.select(columns).collect()
    assert sorted(found) == sorted(expected[columns].itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def model():
    return sqltree.train(declared(*TABLES), "y", features=FEATURES, max_depth=3, prune="none")


def test_postgres_scores_in_a_read_only_session_and_makes_views(postgres, model, tmp_path):
    source, flat = named(*map(postgres.put, TABLES, NAMES)), joined(*TABLES)
    model.predict_to(source, sqltree.table("live", postgres.connection), view=True)
    model.report(tmp_path / "report.html", source)
    where = f""""branch.opened" > DATE '2020-04-01' AND "{COUNT}" > 3"""
    scores = (model.evaluate(rows, by="branch.region", where=where) for rows in (source, flat))
    same_frame(*scores)
    postgres.sql("SET default_transaction_read_only = on")
    expected = flat["y"].tolist()
    assert model.predict(source).tolist() == expected
    assert [row[0] for row in postgres.sql("SELECT prediction FROM live")] == expected


def test_postgres_never_pairs_the_subjects_and_events_of_a_heavy_key(postgres, model):
    """There would be 200 million pairs."""
    branches = postgres.put(TABLES[1], "branches")
    postgres.sql("""
        CREATE TABLE loans AS
        SELECT 0 AS customer, TIMESTAMP '2020-01-01' + n * INTERVAL '10 min' AS applied,
            1 AS b, 0.5 AS v1
        FROM generate_series(1, 4000) n;
        CREATE TABLE payments AS
        SELECT 0 AS customer, TIMESTAMP '2020-01-01' + n * INTERVAL '30 s' AS paid,
            n / 1000.0 AS amount
        FROM generate_series(1, 50000) n;
        SET statement_timeout = '20s'
    """)
    loans, payments = (sqltree.table(name, postgres.connection) for name in ("loans", "payments"))
    found = model.explain(named(loans, branches, payments), keep=[COUNT, LARGEST])
    counts = np.minimum(20 * np.arange(1, 4001) - 1, 50_000)
    assert found[COUNT].tolist() == counts.tolist()
    assert found[LARGEST].tolist() == (counts / 1000).tolist()
