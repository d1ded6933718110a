"""Features of related tables that are written out, so that no choice of training hides one."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

import sqltree
from sqltree import Model
from sqltree.core.cell_reader import Reading
from sqltree.core.columns import Column
from sqltree.core.derivations import DAY, Derivation, Link
from sqltree.core.fit import Fit
from sqltree.core.options import Options
from sqltree.core.tree import Draft, Split, Stats, Test, Tree, freeze
from sqltree.data.sources import open_source


def model_with_every_detail():
    """Each field of a derivation is in use, under names that would break a careless query."""
    key, code = Column('it\'s "a" key', "integer", ()), Column("code", "text", (), Reading("text"))
    times = Column("on", "date", reading=Reading("day first")), Column("at", "timestamp")
    events = Link("x'); DROP TABLE t; --\n", ((key, key), (code, code)), True, times, 5400.5)
    amount = Column("amount", "number", reading=Reading("decimal comma", unit="€"))
    grade = Column("grade", "text").ranked(["low", "high"])
    derivations = [
        Derivation(Link("branch", ((code, key),)), "value", grade),
        Derivation(Link("untimed", ((key, key),), True), "count"),
        Derivation(events, "since_last", unit=3600.0),
        Derivation(events, "mean", amount, window=86400.0, places=-3),
        Derivation(events, "last", Column("way", "text", ("", "東京"))),
        Derivation(events, "share", Column("way", "text", ()), ""),
        Derivation(events, "share", Column("late", "boolean", (False, True)), False),
        Derivation(events, "share", Column("shop", "integer", (2**62 + 1,)), 2**62 + 1),
    ]
    features = [Column("age", "number"), *(derivation.feature for derivation in derivations)]
    return _tree_of(features, [1.5] * len(features))


def with_derivations(ensemble):
    """Only to be stored: its features get the last definitions of `model_with_every_detail`."""
    predictor, details = ensemble._fit.predictor, model_with_every_detail()._fit.tree.features
    pairs = zip(predictor.features, reversed(details), strict=False)
    features = tuple(replace(own, derivation=other.derivation) for own, other in pairs)
    trees = tuple(replace(tree, features=features) for tree in predictor.trees)
    predictor = replace(predictor, features=features, trees=trees)
    return sqltree.Ensemble(replace(ensemble._fit, predictor=predictor))


# Columns and tables have the names that the SELECT uses for its own, and each other's.
KEY, CODE = Column("key", "integer", ()), Column("edge", "text", ())
DATE, STAMP, ZONED = Column("cutoff", "date"), Column("at", "timestamp"), Column("z", "timestamp")
YEAR, AMOUNT, WAY = Column("slot", "integer"), Column("moment", "number"), Column("way", "text", ())
OWN = Column("sqltree_key_key", "number")
TABLES = {"cutoff": "e", "read": "e", "by_year": "e", "zoned": "e", "ever": "e", "key": "shops"}


def _events(rng, n, complete=()):
    """Keys differ only in case, or beyond a double's digits. Times tie, and lie on the edges."""
    at = pd.Series(pd.Timestamp("1969-12-25") + pd.to_timedelta(rng.integers(0, 60, n) * 6, "h"))
    at = (at + pd.to_timedelta(rng.integers(0, 2, n), "us")).dt.as_unit("us")
    columns = {
        "key": 2**60 + rng.integers(0, 3, n),
        "edge": rng.choice(["a", "A", "a ", "é"], n),
        "cutoff": at.dt.date,
        "at": at,
        "z": at.dt.tz_localize("UTC"),
        "slot": rng.integers(2000, 2008, n),
        "moment": rng.normal(0, 1000, n).round(2),
        "way": rng.choice(["web", "Web", "it's"], n),
    }
    gaps = {name: rng.random(n) < 0.05 * (name not in complete) for name in columns}
    return pa.table({name: pa.array(cells, mask=gaps[name]) for name, cells in columns.items()})


def _derivations():
    both, one = ((KEY, KEY), (CODE, CODE)), ((KEY, KEY),)
    days = Link("cutoff", both, True, (STAMP, DATE))
    stamps = Link("read", one, True, (DATE, STAMP), delay=DAY / 4)
    zoned = Link("zoned", ((CODE, CODE),), True, (ZONED, ZONED))
    years = Link("by_year", one, True, (YEAR, YEAR), delay=1.0)
    ever, shop = Link("ever", both, True), Link("key", ((CODE, CODE),))
    return [
        Derivation(days, "count", window=3 * DAY),
        Derivation(days, "since_first", unit=DAY),
        Derivation(days, "last", replace(WAY, levels=("Web", "it's", "web"))),
        Derivation(stamps, "sum", AMOUNT, window=2 * DAY),
        Derivation(stamps, "mean", AMOUNT, places=2),
        Derivation(stamps, "max", AMOUNT, window=DAY),
        Derivation(stamps, "min", AMOUNT),
        Derivation(stamps, "last", AMOUNT),
        Derivation(stamps, "share", WAY, "web", window=2 * DAY),
        Derivation(stamps, "since_last", unit=3600.0),
        Derivation(zoned, "times", window=DAY),
        Derivation(zoned, "since_last", unit=1.0),
        Derivation(years, "count", window=2.0),
        Derivation(ever, "sum", AMOUNT),
        Derivation(shop, "value", Column("opened", "date")),
        Derivation(shop, "value", Column("size", "integer")),
        Derivation(shop, "value", Column("grade", "text").ranked(["low", "high"])),
        Derivation(shop, "value", Column("is_open", "boolean", (False, True))),
    ]


def _tree_of(features, cuts):
    """It splits once on each feature, and each leaf has a value of its own."""
    leaves = [root := Draft(Stats(1, 1, 0.0, (), 0.0))]
    for place, (feature, cut) in enumerate(zip(features, cuts, strict=True)):
        node = leaves.pop(0)
        test = Test(place, groups=((0,), (1,))) if feature.levels else Test(place, cut)
        node.split = Split(test, place % 2, saw_missing=True)
        node.children = [Draft(Stats(1, 1, 0.0, (), 2.0 * place + side)) for side in (0, 1)]
        leaves += node.children
    tree = Tree(tuple(features), Column("y", "number"), freeze(root))
    return Model(Fit(tree, Options(task="regression", criterion="squared_error")))


@cache
def awkward_case(links=tuple(TABLES)):
    """Tables by name, a model of these `links`, and what Python makes of each subject."""
    rng = np.random.default_rng(0)
    subjects = _events(rng, 60, ("cutoff", "at", "z", "slot")).append_column(
        "id", pa.array(range(60))
    )
    subjects = subjects.append_column(OWN.name, pa.array(rng.random(60)))
    shops = {"edge": ["a", "A", None], "size": [3, 7, 9], "grade": ["low", "high", "low"]}
    shops |= {"opened": pd.date_range("1969-12-31", periods=3).date, "is_open": [True, False, True]}
    tables = {"t": subjects, "e": _events(rng, 300), "shops": pa.table(shops)}
    source = sqltree.related(subjects, **{name: tables[TABLES[name]] for name in links})
    features = [OWN, *(each.feature for each in _derivations() if each.link.table in links)]
    with open_source(source, expected=features) as dataset:
        cells = pd.DataFrame(dataset.engine.fetch(dataset.read(features)))
    cuts = [
        0.0 if f.levels else cells[name].mean() for f, name in zip(features, cells, strict=True)
    ]
    model = _tree_of(features, list(map(float, cuts)))
    expected = cells.rename(columns=lambda name: name.replace("v", "read"))
    return tables, model, expected.assign(prediction=model.predict(source)).iloc[:, 1:]


def check_select(dialect, fetch, links=tuple(TABLES)):
    """The SELECT gives every feature to the last bit, the prediction, and the subjects' columns."""
    _, model, expected = awkward_case(links)
    sql = model.to_sql(dialect, table="t", tables={name: TABLES[name] for name in links})
    names = [re.search(rf"\b{name}_\w+", sql)[0] for name in expected.columns[:-1]]
    if dialect == "duckdb":
        (first, *_) = fetch(f"SELECT * FROM ({sql}) AS whole")
        assert len(first) == awkward_case(links)[0]["t"].num_columns + len(
            ["prediction", "node_id"]
        )
    # With the working columns, which hold the features.
    sql = re.sub(r"(?s)(.*AS .prediction.,).*(\nFROM \S+ earlier)$", r"\1 earlier.*\2", sql)
    found = fetch(f"SELECT {', '.join(names)}, prediction FROM ({sql}) AS whole ORDER BY id, slot")
    assert len(found) == len(expected)
    for name, cells, wanted in zip([*names, "y"], zip(*found, strict=True), expected, strict=True):
        cells = [cell.decode() if isinstance(cell, bytes) else cell for cell in cells]
        assert cells == [None if pd.isna(x) else x for x in expected[wanted]], name
