"""The engines on which exported SQL is run, each with a table `t` that has an `id`."""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import contextmanager

import duckdb
import pandas as pd

from sqltree.sql import identifier


def mariadb_program():
    return shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


@contextmanager
def mariadb_server():
    """A connection to a new server on a private unix socket."""
    import pymysql

    with tempfile.TemporaryDirectory(prefix="sqltree-mariadb-") as folder:
        socket = f"{folder}/socket"
        command = [mariadb_program(), "--no-defaults", f"--datadir={folder}", f"--socket={socket}"]
        command += ["--skip-networking", "--skip-grant-tables", "--innodb=OFF"]
        command += ["--default-storage-engine=Aria", "--character-set-server=utf8mb4"]
        command += ["--user=root"] * (os.geteuid() == 0)
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                while not os.path.exists(socket):
                    assert server.poll() is None, "MariaDB did not start"
                    time.sleep(0.05)
                with pymysql.connect(unix_socket=socket, autocommit=True) as connection:
                    connection.query("CREATE DATABASE tests")
                    connection.select_db("tests")
                    yield connection
            finally:
                server.kill()


def sniffed(path):
    """A CSV file as DuckDB's reader types it, which stands in for engines that have no reader."""
    with duckdb.connect() as connection:
        return connection.read_csv(str(path)).to_arrow_table()


class Destination:
    def select(self, expression):
        return [value for _, value in sorted(self.sql(f"SELECT id, {expression} FROM t"))]

    def read_csv(self, path):
        self.put(sniffed(path))


class DuckDB(Destination):
    dialect = "duckdb"

    def __init__(self):
        self.connection = duckdb.connect()

    def sql(self, statement):
        return self.connection.execute(statement).fetchall()

    def read_csv(self, path):
        self.connection.read_csv(str(path)).create("t")


class SQLite(DuckDB):
    dialect = "sqlite"

    def __init__(self, as_text):
        self.connection, self.as_text = sqlite3.connect(":memory:"), as_text

    def read_csv(self, path):
        """As its shell imports a file, or as pandas does."""
        with open(path, newline="", encoding="utf-8") as file:
            texts = pd.DataFrame(csv.DictReader(file)).astype({"id": int})
        (texts if self.as_text else pd.read_csv(path)).to_sql("t", self.connection, index=False)


class ClickHouse(Destination):
    dialect = "clickhouse"

    def __init__(self, folder):
        """With its default settings."""
        from chdb.session import Session

        self.folder, self.session = folder, Session()

    def sql(self, statement):
        found = self.session.query(statement, "JSONCompact").bytes()
        return json.loads(found)["data"] if found else []

    def put(self, table, name="t"):
        from pyarrow import feather

        feather.write_feather(table, path := self.folder / f"{name}.arrow")
        self.sql(f"CREATE OR REPLACE VIEW {name} AS SELECT * FROM file('{path}', Arrow)")

    def read_csv(self, path):
        self.sql(f"CREATE OR REPLACE VIEW t AS SELECT * FROM file('{path}', CSVWithNames)")


class MariaDB(Destination):
    dialect = "mysql"
    TYPES = (
        ("double", "DOUBLE"),
        ("int", "BIGINT"),
        ("bool", "BOOLEAN"),
        ("date", "DATE"),
        ("timestamp", "DATETIME(6)"),
        ("time", "TIME(6)"),
        ("", "TEXT"),
    )

    def __init__(self, connection):
        self.connection = connection

    def sql(self, statement):
        with self.connection.cursor() as cursor:
            cursor.execute(statement)
            return list(cursor.fetchall())

    def put(self, table, name="t"):
        """It has no NaN or infinity, so they are loaded as NULL."""
        fields = [
            f"{identifier(field.name, 'mysql')} "
            + next(own for start, own in self.TYPES if str(field.type).startswith(start))
            for field in table.schema
        ]
        self.sql(f"CREATE OR REPLACE TABLE {name} ({', '.join(fields)})")
        rows = [
            [None if str(cell) in ("nan", "inf", "-inf") else cell for cell in row.values()]
            for row in table.to_pylist()
        ]
        with self.connection.cursor() as cursor:
            cursor.executemany(
                f"INSERT INTO {name} VALUES ({', '.join(['%s'] * len(fields))})", rows
            )
