"""The pages on the stored tables and the command line say what is so."""

import re
import shlex
import shutil
from pathlib import Path

import duckdb
import pytest
from command import run

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert found
    return found


def test_every_recipe_finds_rows():
    (setup,) = blocks("sql-recipes.md", "python")
    exec(setup, {})
    with duckdb.connect("zoo.duckdb", read_only=True) as db:
        for recipe in blocks("sql-recipes.md", "sql"):
            assert db.execute(recipe).fetchall(), recipe


def test_every_command_runs():
    for block in blocks("command-line.md", "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            run(*shlex.split(line)[1:])


def test_every_stored_column_is_described():
    run("train", "examples/weather.csv", "--target", "play", "--db", "m.duckdb")
    sections = dict(re.findall(r"### `(\w+)`\n(.*?)(?=\n#)", page("stored-format.md"), re.DOTALL))
    with duckdb.connect("m.duckdb") as db:
        columns = db.execute("SELECT table_name, column_name FROM information_schema.columns")
        for table, column in columns.fetchall():
            assert column in ("model", "tree_id") or f"`{column}`" in sections[table]
