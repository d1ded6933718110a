"""The SELECT of a model of related tables, on the servers."""

import pytest
from derived_features import TABLES, awkward_case, check_select

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")


def check(destination, links=tuple(TABLES)):
    for name, table in awkward_case(links)[0].items():
        destination.put(table, name)
    check_select(destination.dialect, destination.sql, links)


def test_the_select_equals_predict_on_a_server(server):
    server.set_oddly()
    # Spark takes seconds to plan each history.
    check(server, ("read", "key") if server.dialect == "spark" else tuple(TABLES))


@pytest.mark.parametrize("destination", ["clickhouse", "mariadb"])
def test_the_select_equals_predict_elsewhere(destination, request):
    check(request.getfixturevalue(destination))
