"""The commands that show a stored tree or ensemble, and help to choose a cut-off."""

import pandas as pd
import pytest
from command import refused, run
from random_ensembles import frame_for, random_ensemble

import sqltree


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("showing")
    rows = pd.DataFrame({"x": [0] * 10 + [1] * 10, "y": list("bggggggggg" + "bbbggggggg")})
    rows.to_csv(folder / "loans.csv", index=False)
    sqltree.train(rows, "y", prune="none").save(folder / "m.duckdb", "risk")
    boosted = random_ensemble("logistic")
    boosted.save(folder / "m.duckdb", "boosted")
    frame = frame_for(boosted, 40)
    frame.assign(y=boosted.predict(frame)).to_parquet(folder / "rows.parquet")
    return folder


@pytest.fixture(autouse=True)
def _in_the_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


RISK = "--db", "m.duckdb", "--name", "risk"
BOOSTED = "--db", "m.duckdb", "--name", "boosted"


def test_positive_can_be_given_wherever_a_tree_is_shown(folder):
    b = *RISK, "--positive", "b"
    assert "→ g     10  30%" in run("show", *b).out
    assert "positive_rate" in run("show", "rules", *b).out
    rules = run("export", *b, "--format", "rules").rows
    assert [row["positive_rate"] for row in rules] == ["0.1", "0.3"]
    for format in ("svg", "dot"):
        assert "b 30%" in run("export", *b, "--format", format).out
    run("report", *b, "-o", "risk.html")
    assert "Rate of b" in (folder / "risk.html").read_text(encoding="utf-8")
    assert "not a class of 'y'" in refused("show", *RISK, "--positive", "c")


def test_from_the_cutoff_table_to_a_stored_threshold(folder):
    evaluate = "evaluate", "loans.csv", *RISK, "--positive", "b"
    table = run(*evaluate, "--show", "thresholds", "--plot", "gains.svg", "--kind", "gains").out
    assert table.splitlines()[1].split() == ["0.3", "50%", "30%", "75%", "0.4"]
    assert ">Gains<" in (folder / "gains.svg").read_text(encoding="utf-8")
    bands = run(*evaluate, "--show", "calibration", "--format", "csv").rows
    assert [(band["observed"], band["n"]) for band in bands] == [("0.1", "10"), ("0.3", "10")]
    run("threshold", 0.3, *RISK, "--positive", "b", "--save-as", "strict")
    changes = run("diff", "risk", "strict", "loans.csv", "--db", "m.duckdb").out
    assert "10 of 20 rows (50%) change prediction.\n  g to b: 10" in changes
    assert "from 0 to 1" in refused("threshold", 30, *RISK)
    assert "Pick it with --show" in refused(*evaluate, "--format", "csv")
    assert "Give --plot" in refused(*evaluate, "--kind", "roc")


def test_an_ensemble_is_shown_drawn_scored_and_reported(folder):
    assert run("show", *BOOSTED).out == "Made up.\n"
    assert run("show", *BOOSTED, "--tree", 2).out.startswith("Tree 2 of 6.\nIts values add to")
    assert run("show", "history", *BOOSTED, "--format", "csv").rows[1]["validation"] == "0.65"
    assert run("show", "nodes", *BOOSTED).out.startswith("tree_id")
    for flags, title in [
        ((), "Feature importance"),
        (("--kind", "history"), "Learning curve"),
        (("--kind", "dependence"), "Dependence on"),
        (("--tree", 1, "--positive", "a"), "Its values add to the log-odds of &#x27;a&#x27;"),
    ]:
        assert f">{title}" in run("export", *BOOSTED, "--format", "svg", *flags).out
    run("report", "rows.parquet", *BOOSTED, "--positive", "a", "-o", "boosted.html")
    assert "Recall of a" in (folder / "boosted.html").read_text(encoding="utf-8")
    run("threshold", 0, *BOOSTED, "--save-as", "eager")
    scored = run("predict", "rows.parquet", "--db", "m.duckdb", "--name", "eager").rows
    assert {row["prediction"] for row in scored} == {"b"}
    assert "Pick one with --tree" in refused("show", "rules", *BOOSTED)
    assert "Pick it with --tree" in refused("export", *BOOSTED, "--format", "dot")
    assert "this is one tree" in refused("show", *RISK, "--tree", 0)


def test_importance_is_that_of_the_method():
    model = sqltree.load("m.duckdb", "risk")
    expected = model.permutation_importance("loans.csv", metric="log_loss", sample=None, seed=2)
    flags = "--metric", "log_loss", "--sample", 0, "--seed", 2, "--format", "csv"
    (row,) = run("importance", "loans.csv", *RISK, *flags).rows
    assert float(row["importance"]) == expected["importance"].item() != 0


@pytest.mark.parametrize(
    "command",
    [
        "check-leaves rows.parquet",
        "splits rows.parquet",
        "prune --leaves 2",
        "snip --node 1",
        "grow rows.parquet --node 0",
        "refit rows.parquet",
        "force-split rows.parquet --node 0 --feature x",
    ],
)
def test_what_needs_one_tree_refuses_an_ensemble(command):
    assert "the model is an ensemble" in refused(*command.split(), *BOOSTED)
