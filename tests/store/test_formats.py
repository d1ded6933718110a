"""Every format loads, the latest is written, and all share a database."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from random_ensembles import with_values
from random_fits import TARGETS, random_fit

import sqltree
from sqltree import store
from sqltree.core.cell_reader import Reading
from sqltree.core.runtime import Cutoff

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIT = random_fit(0, TARGETS[1], n_nodes=8)


def opened(fixture):
    """Never write a fixture again: add another."""
    db = duckdb.connect()
    db.execute((FIXTURES / fixture / "models.sql").read_text(encoding="utf-8"))
    return db


@pytest.fixture(scope="module")
def _format_2():
    with opened("format_2") as db:
        yield db


@pytest.fixture
def format_2(_format_2, borrow):
    return borrow(_format_2)


def stored_rows(db, model):
    tables = [name for (name,) in db.execute("SHOW TABLES").fetchall() if name != "new_rows"]
    query = "SELECT * EXCLUDE (model) FROM {} WHERE model = ? ORDER BY ALL"
    found = {table: db.execute(query.format(table), [model]).fetchall() for table in tables}
    return {table: rows for table, rows in found.items() if rows}


@pytest.mark.parametrize("name", ["votes", "exp", "logistic", "softmax", "smoothed"])
def test_format_2_still_loads_and_predicts(format_2, name):
    model = sqltree.load(format_2, name)
    rows = sqltree.query("SELECT * FROM new_rows ORDER BY row_id", format_2)
    expected = pd.read_csv(FIXTURES / "format_2" / "expected.csv").query("model == @name")
    assert type(model) is (sqltree.Model if name == "smoothed" else sqltree.Ensemble)
    if model.classes:
        assert model.predict(rows).tolist() == expected["prediction"].tolist()
    found = model.predict_proba(rows)["a"] if model.classes else model.predict(rows)
    assert found.tolist() == pytest.approx(expected["value"].tolist())


@pytest.mark.parametrize("fixture", ["trained_2", "format_3", "objectives_3", "scorecards_3"])
def test_trained_models_load_and_score_as_they_did(fixture):
    expected = json.loads((FIXTURES / fixture / "expected.json").read_text(encoding="utf-8"))
    rows = pd.read_csv(FIXTURES.parents[1] / "examples" / "penguins.csv").loc[expected.pop("rows")]
    with opened(fixture) as db:
        models = [(name, sqltree.load(db, name)) for name in expected]
    (pickled,) = (FIXTURES / fixture).glob("*.pickle")
    for name, model in [*models, (pickled.stem, pickle.loads(pickled.read_bytes()))]:
        found = model.predict_proba(rows) if model.classes else model.predict(rows)
        np.testing.assert_allclose(found, expected[name], rtol=1e-14)


def test_format_3_keeps_its_options():
    with opened("objectives_3") as db:
        options = sqltree.load(db, "tweedie").options
    given = {"objective": "tweedie", "power": 1.3, "exposure": "flipper_length_mm", "bins": 16}
    assert given.items() <= options.items()


def test_format_3_keeps_a_scorecards_scale_and_observed_rates():
    with opened("scorecards_3") as db:
        card = sqltree.load(db, "factors")
        assert sqltree.load(db, "points").options["scale"] == (500, 10, 40)
    penguins = pd.read_csv(FIXTURES.parents[1] / "examples" / "penguins.csv")
    by_sex = penguins.groupby("sex")["body_mass_g"].mean()
    found = card.table.query("feature == 'sex'")["observed"]
    assert found.min() == pytest.approx(by_sex["female"])


def test_format_2_keeps_what_training_found(format_2):
    forest, boosted = sqltree.load(format_2, "votes"), sqltree.load(format_2, "logistic")
    assert (forest.oob.accuracy, forest.oob.recall["b"]) == (0.75, 0)
    assert forest.options["max_features"] == "sqrt"
    assert json.loads(forest.to_json())["predictors"][0]["oob"]["accuracy"] == 0.75
    assert boosted.history["training"].tolist() == [0.7, 0.6]
    assert store.load(format_2, "smoothed").provenance == {"source": "loans.csv"}


@pytest.mark.parametrize(
    ("fixture", "name", "version"),
    [("format_1", "rpart", 1), ("format_1", "c45", 1), ("format_2", "softmax", 2)],
)
def test_an_old_model_is_saved_whole_in_the_latest_format_beside_itself(fixture, name, version):
    with opened(fixture) as db:
        before = stored_rows(db, name)
        sqltree.load(db, name).save(db, "again")
        assert stored_rows(db, name) == before
        assert store.load(db, "again") == store.load(db, name)
        versions = sqltree.list_models(db).set_index("model")["format_version"]
        assert versions[[name, "again"]].tolist() == [version, 3]
        again = stored_rows(db, "again")
        # These hold the version, or wording and SQL that loading does not read.
        for table in before.keys() - {"sqltree_models", "sqltree_checksums", "sqltree_rules"}:
            assert again[table] == before[table]
        sqltree.load(db, "again").save(db, name, replace=True)
        assert stored_rows(db, name) == again


def smoothed(tree):
    return with_values(tree, lambda node: (1 - node.depth / 8, node.depth / 8))


@pytest.mark.parametrize(
    "changes",
    [
        {"tree": replace(FIT.tree, cutoff=Cutoff(0, 0.2))},
        {"tree": smoothed(FIT.tree)},
        {
            "pruning": replace(
                FIT.pruning,
                grown=smoothed(FIT.tree).nodes,
                first_step=(None,) * len(FIT.tree.nodes),
            )
        },
        {"tree": replace(FIT.tree, target=replace(FIT.tree.target, reading=Reading(unit="%")))},
        {"options": replace(FIT.options, trees=3)},
    ],
    ids=["cutoff", "values", "grown values", "reading", "option"],
)
def test_what_format_2_added_to_a_tree_comes_back(format_2, changes):
    store.save(fit := replace(FIT, **changes), format_2, "m")
    assert store.load(format_2, "m") == fit


def test_a_smoothed_value_leaves_the_mean_as_it_was(format_2):
    fit = random_fit(0, TARGETS[-1], n_nodes=4)
    fit = replace(fit, tree=with_values(fit.tree, lambda node: (node.depth + 0.5,)))
    store.save(fit, format_2, "m")
    assert store.load(format_2, "m") == fit
    assert sqltree.Model(fit).nodes["value"][0] == 0.5


def test_provenance_is_a_side_table_that_never_outlives_its_model():
    with duckdb.connect() as db:
        store.save(replace(FIT, provenance={"source": "a.csv"}), db, "m")
        assert store.load(db).provenance == {"source": "a.csv"}
        # The first release does not know the table, so its rows stay when it replaces the model.
        db.execute("ALTER TABLE sqltree_provenance RENAME TO unknown")
        assert store.load(db) == FIT
        store.save(random_fit(1, TARGETS[1], n_nodes=4), db, "m", replace=True)
        db.execute("ALTER TABLE unknown RENAME TO sqltree_provenance")
        assert store.load(db).provenance == {}


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("UPDATE sqltree_predictors SET baseline = [0]", "predictors.baseline was changed"),
        ("DELETE FROM sqltree_nodes WHERE tree_id = 1 AND node_id = 1", "node 1 in tree 1"),
        ("DELETE FROM sqltree_nodes WHERE tree_id = 2", r"sqltree_nodes has \d+ of its rows"),
        ("DROP TABLE sqltree_node_values", "sqltree_node_values is missing"),
    ],
)
def test_damage_to_an_ensemble_is_named(format_2, damage, fault):
    format_2.execute(damage)
    with pytest.raises(sqltree.DataError, match=fault):
        sqltree.load(format_2, "softmax")
