"""A scorecard's points are the same whole numbers on every engine."""

import random

import pytest
from made_cards import expected_points, mixed_card
from scoring import awkward_rows

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

CARD = mixed_card(positive="bad")
ROWS = awkward_rows(CARD, random.Random(0), 60)
EXPECTED = expected_points(CARD, ROWS)


def put(destination):
    pa = pytest.importorskip("pyarrow")
    return destination.put(pa.Table.from_pylist([{"id": i, **row} for i, row in enumerate(ROWS)]))


def check_exports(destination):
    assert destination.select(CARD.to_sql(destination.dialect, "points")) == EXPECTED
    whole = CARD.to_sql(destination.dialect, table="t")
    found = destination.sql(f"SELECT id, points FROM ({whole}\n) AS scored")
    assert [points for _, points in sorted(found)] == EXPECTED


@pytest.mark.parametrize("name", ["clickhouse", "mariadb"])
def test_exported_points(request, name):
    put(destination := request.getfixturevalue(name))
    check_exports(destination)


def test_points_on_a_server(server):
    source = put(server)
    check_exports(server)
    CARD.predict_to(source, sqltree.table("scored", server.connection))
    assert [points for _, points in sorted(server.sql("SELECT id, points FROM scored"))] == EXPECTED
    if server.dialect == "spark":
        frame = CARD.points(server.connection.table("t"))
        assert frame.columns == ["id", *CARD.features, "points"]
        assert [row.points for row in sorted(frame.collect())] == EXPECTED
    else:
        ordered = sqltree.query("SELECT * FROM t ORDER BY id", server.connection)
        assert CARD.points(ordered).tolist() == EXPECTED
