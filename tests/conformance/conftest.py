"""One server of each kind per test run, started when first needed."""

import shutil

import pytest
from destinations import ClickHouse, MariaDB, mariadb_program, mariadb_server
from servers import Postgres, Spark, SparkConnect

from benchmarks import launch

# On tables this small, Java's optimising compiler would take more time than all the queries.
_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC"
_QUICK_START = {
    "spark.driver.extraJavaOptions": _JAVA,
    "spark.executor.extraJavaOptions": _JAVA,
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.locality.wait": "0",
    "spark.sql.ui.explainMode": "simple",  # each plan is described for a page that is off
}


@pytest.fixture(scope="session")
def postgres_server():
    pytest.importorskip("psycopg", reason="needs a PostgreSQL server and psycopg")
    pytest.importorskip("pyarrow")
    if not launch.postgres_programs():
        pytest.skip("PostgreSQL's server programs are not installed")
    with launch.postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def spark_session():
    pytest.importorskip("pyspark", reason="needs a Spark cluster and pyspark")
    pytest.importorskip("pyarrow")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    with launch.spark_cluster(settings=_QUICK_START) as session:
        yield session


@pytest.fixture
def postgres(postgres_server):
    server = Postgres(postgres_server)
    with server.connection:
        yield server
        assert server.leftovers() == []


@pytest.fixture
def spark(spark_session, tmp_path):
    yield from _left_as_found(Spark(spark_session, tmp_path))


@pytest.fixture(scope="session")
def connect_address(spark_session):
    pytest.importorskip("grpc", reason="needs the client libraries of Spark Connect")
    with launch.connect_server(spark_session) as address:
        yield address


@pytest.fixture
def spark_connect(connect_address, spark_session, tmp_path):
    # The builder in pyspark.sql would turn the whole process over to Spark Connect.
    from pyspark.sql.connect.session import SparkSession

    # Ours is not the active session, as when a program has several.
    active, session = (SparkSession.builder.remote(connect_address).create() for _ in range(2))
    try:
        yield from _left_as_found(SparkConnect(session, tmp_path, spark_session.sparkContext))
    finally:
        session.stop()
        active.stop()


def _left_as_found(server):
    settings = dict(server.sql("SET"))
    yield server
    found = dict(server.sql("SET"))
    for name in server.own_settings:
        server.connection.conf.unset(name)
    assert server.leftovers() == []
    assert found == settings | server.own_settings


@pytest.fixture(params=["postgres", pytest.param("spark", marks=pytest.mark.xdist_group("spark"))])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def mariadb():
    pytest.importorskip("pymysql", reason="needs a MariaDB server and PyMySQL")
    if not mariadb_program():
        pytest.skip("MariaDB's server is not installed")
    with mariadb_server() as connection:
        yield MariaDB(connection)


@pytest.fixture
def clickhouse(tmp_path):
    pytest.importorskip("chdb", reason="needs the ClickHouse server in chdb")
    made = ClickHouse(tmp_path)
    yield made
    made.session.close()
