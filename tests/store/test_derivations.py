"""A model of related tables keeps the definition of each feature, wherever it goes."""

import json
import pickle
from pathlib import Path

import duckdb
import pytest
from derived_features import model_with_every_detail

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

FIXTURE = Path(__file__).parents[1] / "fixtures" / "related_3"


@pytest.fixture(scope="module")
def _saved():
    with duckdb.connect() as db:
        yield db.execute((FIXTURE / "models.sql").read_text(encoding="utf-8"))


@pytest.fixture
def saved(_saved, borrow):
    return borrow(_saved)


def source_in(db):
    loans, branches, payments = (sqltree.table(n, db) for n in ("loans", "branches", "payments"))
    return sqltree.related(loans, branch=branches, payments=payments)


def definitions(model):
    return repr([feature.derivation for feature in model._fit.predictor.features])


def test_every_detail_comes_back(saved):
    model = model_with_every_detail()
    model.save(saved, "m")
    assert definitions(sqltree.load(saved, "m")) == definitions(model)
    assert definitions(pickle.loads(pickle.dumps(model))) == definitions(model)
    document = json.loads(model.to_json())
    assert [row["share_of"] for row in document["derivations"][-3:]] == ["", False, 2**62 + 1]
    assert document["links"][-1]["delay"] == 5400.5


def test_stored_models_score_raw_tables_as_they_did(saved):
    expected = json.loads((FIXTURE / "expected.json").read_text(encoding="utf-8"))
    pickled = pickle.loads((FIXTURE / "tree.pickle").read_bytes())
    assert pickled._fit == sqltree.load(saved, "tree")._fit
    for name in "tree", "boosted":
        found = sqltree.load(saved, name).predict(source_in(saved)).iloc[expected["rows"]]
        assert found.tolist() == pytest.approx(expected[name], rel=1e-14)


def test_members_and_edits_keep_the_definitions(saved):
    tree, boosted = sqltree.load(saved, "tree"), sqltree.load(saved, "boosted")
    assert definitions(boosted.tree(1)) == definitions(boosted)
    source = source_in(saved)
    forced = tree.force_split(1, source, "days since last(payments)")
    for edited in tree.snip(1), tree.prune(3), tree.refit(source), forced:
        assert definitions(edited) == definitions(tree)
    assert definitions(tree.grow(1, source, max_depth=2)) == definitions(tree)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("UPDATE sqltree_derivations SET look_back = 1", "derivations.look_back was changed"),
        ("DELETE FROM sqltree_derivations", "sqltree_derivations has 0 of its rows"),
        ("DROP TABLE sqltree_links", "sqltree_links has 0 of its rows"),
    ],
)
def test_damage_to_the_definitions_is_named(saved, damage, fault):
    saved.execute(damage)
    with pytest.raises(sqltree.DataError, match=fault):
        sqltree.load(saved, "tree")
