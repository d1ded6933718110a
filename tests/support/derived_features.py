"""Features of related tables that are written out, so that no choice of training hides one."""

import random
from dataclasses import replace

from scoring import random_model

from sqltree import Model
from sqltree.core.cell_reader import Reading
from sqltree.core.columns import Column
from sqltree.core.derivations import Derivation, Link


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
    model = random_model(random.Random(0), "learned", 3, features=features[:1])
    tree = replace(model._fit.tree, features=tuple(features))
    return Model(replace(model._fit, tree=tree))
