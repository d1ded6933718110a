"""Each server fits the scorecard that DuckDB fits."""

import pandas as pd
import pytest
from servers import NAMES, rich_table, same_frame

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")


def check_same(server, frame, **options):
    there, here = (sqltree.scorecard(rows, "y", **options) for rows in (server.put(frame), frame))
    same_frame(there.nodes, here.nodes)
    pd.testing.assert_frame_equal(there.history, here.history, rtol=1e-7)
    assert there.baseline == pytest.approx(here.baseline)
    assert len(there.nodes) >= 3


def test_same_card(server):
    features = [NAMES["normal"], NAMES["colour"]]
    check_same(server, rich_table(1, 300, "number", decimals=4), features=features, steps=2)


@pytest.mark.parametrize(
    ("kind", "options"),
    [(2, {}), ("count", {"objective": "tweedie", "exposure": "w", "validation": 0.3})],
)
def test_same_card_under_a_link(postgres, kind, options):
    check_same(postgres, rich_table(1, 300, kind, decimals=4), **options)
