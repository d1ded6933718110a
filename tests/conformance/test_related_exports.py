"""A model of related tables is stored on every engine, and its SELECT runs on every dialect."""

from derived_features import model_with_every_detail

import sqltree


def test_a_server_stores_the_definitions(server):
    model = model_with_every_detail()
    model.save(server.connection, "m")
    assert sqltree.load(server.connection, "m")._fit.tree == model._fit.tree
