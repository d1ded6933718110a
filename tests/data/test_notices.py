"""What training says of columns that are probably not what they seem."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from command import run
from reading import cells, notices, written

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")


def told_by_training(source, **options):
    with notices() as told:
        sqltree.train(source, "y", max_depth=0, prune="none", **options)
    return told


@pytest.mark.parametrize(
    ("past", "ahead", "early"),
    [("16-Mar-85", "16-Mar-66", 1), ("3/16/85", "3/16/66", 3000), ("16.03.85", "16.03.66", 1)],
)
def test_a_two_digit_year_that_lands_far_ahead(tmp_path, past, ahead, early):
    text = "born,y\n" + f"{past},a\n" * early + f"{ahead},b\n"
    (message,) = told_by_training(written(tmp_path, text))
    assert f"'born' holds dates far ahead, such as {ahead!r}" in message
    assert "write it with four" in message
    in_full = written(tmp_path, text.replace("66", "2066"))
    assert not told_by_training(in_full)
    assert cells(in_full)["born"][-1] == date(2066, 3, 16)


@pytest.mark.parametrize(("greatest", "code"), [(12.5, -200), (1500, -200), (90, 9999)])
def test_training_tells_of_the_codes_that_inspect_finds(greatest, code):
    values = np.random.default_rng(0).uniform(1, greatest, (300, 3))
    frame = pd.DataFrame(values.round(int(greatest < 20)), columns=["a", "b", "y"]).convert_dtypes()
    frame.loc[::10, "y"] = frame.loc[5::10, "a"] = code
    (message,) = told_by_training(frame)
    assert f"'a' holds {code}, which looks like a code" in message
    assert message.endswith("The same goes for 'y'.")
    with notices() as told:
        sqltree.inspect(frame, "y")
    assert told == [message]
    told = told_by_training(frame, missing_values={"a": [code], "y": [code]})
    assert told == ["Left out 30 rows without a value for 'y'."]


def test_the_first_rows_of_a_long_table_neither_hide_a_code_nor_make_one_up():
    rows = np.arange(40_000)
    frame = pd.DataFrame({"x": np.where(rows < 30_000, rows % 50, rows), "y": rows % 97 / 8})
    frame.loc[:9, "x"], frame.loc[39_000:, "y"] = 999, -200
    (message,) = told_by_training(frame)
    assert message.startswith("Column 'y' holds -200")
    assert "'x'" not in message


def test_a_rare_round_code_below_values_of_either_sign():
    y = np.random.default_rng(0).normal(18, 12, 3000).round(1)
    y[::300] = -200
    (message,) = told_by_training(pd.DataFrame({"x": y > 0, "y": y}))
    assert message.startswith("Column 'y' holds -200")


def test_a_level_that_the_order_lacks():
    shirts = pd.DataFrame({"x": ["S", "L"], "y": ["a", "b"]})
    model = sqltree.train(shirts, "y", ordinal={"x": ["S", "M", "L"]}, prune="none")
    with notices() as told:
        model.predict(pd.DataFrame({"x": ["M", None, "XL"]}))
    assert ["'XL', which has no place in the model's order" in one for one in told] == [True]


def test_a_unique_code_in_a_short_table():
    frame = pd.DataFrame({"code": [f"S{i}" for i in range(52)], "id": range(52), "y": [0, 1] * 26})
    assert told_by_training(frame) == [
        "Column 'code' is a feature, but it looks like an identifier. If it is one, exclude it. "
        "The same goes for 'id'."
    ]
    assert sqltree.inspect(frame).note[0] == "it looks like an identifier"
    assert not told_by_training(frame, features=["code"])


def test_a_marker_in_many_columns_is_one_notice(tmp_path):
    header = ",".join(f"c{i}" for i in range(14))
    path = written(tmp_path, f"{header},y\n" + "NA," * 14 + "a\n" + "Good," * 14 + "b\n")
    lines = run("inspect", path, "--target", "y").err.splitlines()
    assert max(map(len, lines)) <= 100
    (line,) = "\n".join(lines).replace("\n  ", " ").splitlines()
    assert "For every column, give --missing-value 'NA'. The same goes for 'c1', 'c2'" in line
    assert len(told_by_training(path)) == 1
    assert not told_by_training(sqltree.csv(path, missing="NA"))


@pytest.mark.parametrize(("word", "n"), [("N/A", 30), ("N/A", 8), ("tbd", 30)])
def test_a_word_does_not_hide_that_padded_amounts_are_categories(tmp_path, word, n):
    rows = "".join(f"{i % n * 10:05},{i % 2}\n" for i in range(120))
    said = " ".join(told_by_training(written(tmp_path, f"amount,y\n{rows}{word},1\n")))
    assert "leading zero" in said
    assert repr(word) in said
