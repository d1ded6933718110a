"""A command that is stopped, or finds no room, says so in a line and leaves nothing behind."""

import gzip
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb
import pytest
from command import refused, run, spawn

import sqltree

resource = pytest.importorskip("resource")


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("stopping") / "m.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE t AS SELECT i AS x, i > 4 AS y FROM range(9) AS t (i)")
    sqltree.train(sqltree.table("t", path), "y", prune="none").save(path, "m")
    return path


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def scoring(database, n_rows):
    rows = f"SELECT random() AS x FROM range({n_rows})"
    return "predict", "--db", database, "--connect", database, "--query", rows


@contextmanager
def no_file_beyond(size):
    """Python ignores SIGXFSZ, so writes fail as they do on a full disk."""
    before, writes_bytecode = resource.getrlimit(resource.RLIMIT_FSIZE), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        sys.dont_write_bytecode = writes_bytecode


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_cleans_up_as_ctrl_c_does(database, folder, name):
    number = getattr(signal, name)
    with spawn(
        *scoring(database, 10**9),
        *("--output", "o.csv.gz", "--threads", 1),
        env=os.environ | {"TMPDIR": str(folder)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not list(folder.glob(".sqltree-*/o.csv.gz")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        assert process.communicate(timeout=60) == ("", "Interrupted.\n")
    assert (process.returncode, os.listdir()) == (128 + number, [])


def test_ctrl_c_during_start_up():
    code = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
first_library = lambda event, args: event == "import" and args[0] in ("duckdb", "jinja2", "typer")
sys.addaudithook(lambda *event: first_library(*event) and signal.raise_signal(signal.SIGINT))
runpy.run_module("sqltree", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")


def test_a_command_gives_the_handlers_back():
    before = signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGINT)
    run("--version")
    assert (signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGINT)) == before


def test_no_room_for_a_copy_of_the_source(folder):
    (folder / "t.csv.gz").write_bytes(gzip.compress(("x,y\n" + "1,a\n" * 10**5).encode("utf-16")))
    with no_file_beyond(100_000):
        told = run("train", "t.csv.gz", "--target", "y", status=1).err
    assert "Error: The temporary folder cannot be written: File too large" in told


def test_no_room_to_spill(database):
    rows = "SELECT random() AS a, random() AS b, random() > 0.5 AS y FROM range(4000000)"
    message = "The temporary folder cannot be written: File too large"
    with no_file_beyond(100_000), pytest.raises(sqltree.EngineError, match=message):
        sqltree.train(sqltree.query(rows, database), "y", memory_limit="40MB", threads=1)


@pytest.mark.parametrize("name", ["o.csv", "o.parquet"])
def test_no_room_for_the_output(database, name):
    with no_file_beyond(100_000):
        line = refused(*scoring(database, 50_000), "--output", name, status=1)
    assert line.startswith(f"Error: Cannot write {name}: File too large. Raise the limit")
    assert os.listdir() == []


def test_no_room_for_a_model(database):
    model = sqltree.load(database)
    model.save("m.duckdb", "first")
    message = r"Cannot write \S*m\.duckdb: File too large"
    with no_file_beyond(1000), pytest.raises(sqltree.EngineError, match=message):
        model.save("m.duckdb", "second")
    assert sqltree.list_models("m.duckdb")["model"].tolist() == ["first"]
