"""A connection string is never taken for a file, and no message shows its password."""

import os
import traceback
from importlib.util import find_spec
from pathlib import Path

import pytest
from command import run

import sqltree

WEATHER = Path(__file__).parents[2] / "examples" / "weather.csv"
# HERE is an empty folder, so libpq finds no socket and reaches nothing.
POSTGRES = [
    "host = HERE password = hunter2",
    "  host=HERE\tpassword\n=\nhunter2",
    "application_name='a b' password='it\\'s hunter2' host=HERE",
    "user = ann host = HERE password = my hunter2",
    "POSTGRESQL://ann:hunter2@/bank?host=HERE",
    " postgres+psycopg://ann:hunter2@/bank?host=HERE",
    "jdbc:postgresql:///bank?host=HERE&password=hunter2",
]
UNREACHED = "Cannot connect to PostgreSQL|malformed" if find_spec("psycopg") else "psycopg"
OTHERS = [
    "mysql://ann:hunter2@db.invalid/bank",
    "postgresql:/ann:hunter2@db.invalid/bank",
    "ann:hunter2@db.invalid:5432/bank",
    "postgres:host=HERE password=hunter2",
    "Server=db.invalid;Uid=ann;Pwd=hunter2",
    "Host=HERE;Password=hunter2",
    "md:bank?motherduck_token=hunter2",
    Path("host=db.invalid password=hunter2"),
]


@pytest.fixture(scope="module")
def model():
    return sqltree.train(WEATHER, "play", algorithm="id3")


@pytest.mark.parametrize("address", POSTGRES + OTHERS, ids=repr)
def test_a_connection_string(model, address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = UNREACHED if address in POSTGRES else "cannot be used"
    if isinstance(address, str):
        address = address.replace("HERE", str(tmp_path))
    for use in (sqltree.load, sqltree.list_models, lambda db: model.save(db, "m")):
        with pytest.raises(sqltree.SqltreeError, match=expected) as caught:
            use(address)
        assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert os.listdir() == []


@pytest.mark.parametrize(
    "text",
    [
        "host = h password = hunter2",
        "postgresql://ann:my hunter2@db.invalid/bank",
        "ann:hunter2@db.invalid/bank",
        "Server=h;PWD={a hunter2}",
    ],
)
def test_a_connection_string_in_the_wrong_place(model, text):
    for misuse in (
        lambda: sqltree.train(text, "play"),
        lambda: sqltree.train(WEATHER, text),
        lambda: model.predict_to(WEATHER, text),
    ):
        with pytest.raises(sqltree.SqltreeError) as caught:
            misuse()
        assert "hunter2" not in str(caught.value)
    assert "hunter2" not in run("list", text, status=2).err


@pytest.mark.parametrize("name", ["year=2024/m.duckdb", "user=ann/m.duckdb", "a@b/12:30.duckdb"])
def test_a_file_with_such_signs_is_still_a_file(model, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).parent.mkdir()
    model.save(name, "m")
    assert str(sqltree.load(name)) == str(model)
