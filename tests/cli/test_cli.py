import json
import re
import shutil
import sqlite3
from datetime import date, timedelta
from importlib.metadata import version
from xml.etree import ElementTree

import duckdb
import pytest
from command import refused, run
from drawn_trees import awkward_tree, fit_of

import sqltree
from sqltree.core.declared_options import RESOURCES, options_of
from sqltree.core.figures import visible

COMMANDS = (
    *("forest", "boost"),
    *("train", "inspect", "splits", "predict", "show", "export", "report", "list", "delete"),
    *("evaluate", "check-leaves", "drift", "feature-drift", "diff"),
    *("prune", "force-split", "grow", "snip", "refit"),
    *("importance", "threshold"),
)
DB = ("--db", "models.duckdb")
TRAIN = ("train", "loans.csv", "--target", "bad")
QUICK = (*TRAIN, "--max-depth", 1, "--prune", "none")


def loan(i):
    """The young are bad, and so are the old in the south."""
    age, area = 20 + i % 40, ("north", "south", "west")[i % 3]
    bad = age <= 29 or (age >= 50 and area == "south")
    return f"{age},{area},{date(2024, 1, 1) + timedelta(i * 7 % 60)},{'yes' if bad else 'no'}"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    loans = folder / "loans.csv"
    loans.write_text("\n".join(["age,area,day,bad", *map(loan, range(120))]) + "\n")
    model = sqltree.train(loans, "bad", cp=0.001, exclude=["day"])
    model.save(folder / "models.duckdb", "risk")
    return folder


@pytest.fixture(autouse=True)
def folder(prepared, tmp_path, monkeypatch):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path


def stored(name="risk"):
    return sqltree.load("models.duckdb", name)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_cuts_nothing_off(command):
    text = run(command, "--help").out
    assert re.search(rf"^ *sqltree {command} ", text, re.MULTILINE)
    assert "…" not in text


def test_without_arguments_the_commands_are_listed():
    text = run().out
    assert all(re.search(rf" {command}  ", text) for command in COMMANDS)
    assert run("--version").out == f"sqltree {version('sqltree-learn')}\n"


@pytest.mark.parametrize("command", ["train", "grow", "forest", "boost"])
def test_every_option_has_a_flag(command):
    names = {*options_of(command.replace("grow", "train")), *RESOURCES}
    flags = set(re.findall(r"--([a-z0-9-]+)", run(command, "--help").out))
    assert {name.replace("_", "-") for name in names} - flags == {"costs"}
    assert "cost" in flags


def test_train_prints_the_summary_and_the_tree_and_stores_it():
    result = run(*TRAIN, "--max-depth", 1, *DB)
    model = stored("bad")
    assert result.out == f"{model.summary}\n\n{model}\n"
    assert "age <= 29.5" in result.out
    assert result.err == "Stored as 'bad' in models.duckdb.\n"


def test_forest_prints_its_out_of_bag_scores_and_is_stored():
    flags = "--trees", 3, "--max-depth", 2, "--max-features", "sqrt", "--sample", "0.5", "--oob"
    result = run("forest", *TRAIN[1:], *flags, *DB)
    model = stored("bad")
    scores = str(model.oob).replace("print(evaluation.details())", "sqltree show oob --db FILE")
    assert result.out == f"{model}\n\nOut of bag:\n{scores}\n"
    assert run("show", "oob", *DB, "--name", "bad").out == f"{model.oob.details()}\n"
    assert "Train a forest with --oob" in refused("show", "oob", *DB, "--name", "risk")
    assert (model.n_trees, model.options["max_features"], model.options["sample"]) == (
        3,
        "sqrt",
        0.5,
    )


def test_boost_validates_on_a_file_and_its_model_predicts():
    flags = "--trees", 2, "--max-depth", 2, "--learning-rate", 0.5, "--validation", "loans.csv"
    result = run("boost", *TRAIN[1:], *flags, *DB)
    model = stored("bad")
    assert result.out == f"{model.summary}\n"
    assert model.history["validation"].notna().tolist() == [True, True]
    scored = run("predict", "loans.csv", *DB, "--name", "bad").rows
    assert [row["prediction"] for row in scored] == model.predict("loans.csv").tolist()


@pytest.mark.parametrize(
    ("command", "flag", "reason"),
    [
        ("train", "--trees", "only forests and boosting"),
        ("boost", "--ccp-alpha", "an ensemble's trees are limited in size, not pruned"),
        ("forest", "--validation", "--oob scores a forest"),
    ],
)
def test_a_flag_of_another_method_is_refused_with_the_reason(command, flag, reason):
    line = refused(command, *TRAIN[1:], flag, 1)
    assert line.startswith(f"Error: {flag} cannot be used with {command}: {reason}")


def test_flags_become_options():
    run(
        *TRAIN,
        *DB,
        *("--features", "age,area", "--features", "day", "--min-samples-leaf", "0.02"),
        *("--min-samples-split", "4", "--class-weight", "yes=5", "--class-weight", "no=0.5"),
        *("--cost", "yes", "no", "10", "--cost", "no", "yes", "2", "--monotonic", "age=-1"),
        *("--min-class-leaf", "no=1", "--folds", "3", "--one-se", "--where", "age < 59"),
        *("--threads", "1", "--memory-limit", "500MB", "--no-progress", "--seed", "0"),
    )
    expected = {
        "features": ("age", "area", "day"),
        "min_samples_leaf": 0.02,
        "min_samples_split": 4,
        "class_weight": {"yes": 5, "no": 0.5},
        "costs": {("yes", "no"): 10, ("no", "yes"): 2},
        "monotonic": {"age": -1},
        "min_class_leaf": {"no": 1},
        "folds": 3,
        "one_se": True,
        "prune": "cv",
        "where": "age < 59",
    }
    options = stored("bad").options
    assert {name: options[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("flags", "option", "value"),
    [
        (("--class-weight", "balanced"), "class_weight", "balanced"),
        (("--algorithm", "c45", "--no-subtree-raising"), "subtree_raising", False),
        (("--validation", "0.3"), "validation", 0.3),
        (("--validation", "loans.csv"), "prune", "reduced_error"),
        (("--folds", "area"), "folds", "area"),
        (("--max-depth", "0"), "max_depth", 0),
    ],
)
def test_flags_of_several_forms(flags, option, value):
    run(*TRAIN, *DB, "--max-depth", 1, *flags)
    assert stored("bad").options[option] == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("trian",), "No such command 'trian'"),
        (("train", "loans.csv"), "--target"),
        (("train", "--target", "bad"), "No data"),
        ((*TRAIN, "--max-dept", "3"), "--max-depth"),
        ((*TRAIN, "--max-depth", "many"), "--max-depth"),
        ((*TRAIN, "--max-depth", "-1"), "--max-depth must be a whole number"),
        ((*TRAIN, "--algorithm", "cp"), "--algorithm must be one of cart, c45, id3, not 'cp'"),
        ((*TRAIN, "--cp", "0.1", "--prune", "none"), "--cp belongs to --prune cost_complexity"),
        ((*TRAIN, "--cp", "0.1", "--ccp-alpha", "1"), "--cp prunes on risk and --ccp-alpha on"),
        ((*TRAIN, "--preset", "rpart", "--algorithm", "id3"), "Drop --algorithm id3."),
        ((*TRAIN, "--features", "age", "--exclude", "age"), "both --features and --exclude."),
        ((*TRAIN, "--min-samples-leaf", "few"), "--min-samples-leaf must be"),
        ((*TRAIN, "--class-weight", "yes"), "--class-weight takes LABEL=NUMBER"),
        ((*TRAIN, "--class-weight", "max_depth=2"), "--class-weight names 'max_depth'"),
        ((*TRAIN, "--class-weight", "no=1", "--class-weight", "no=2"), "'no' twice"),
        ((*TRAIN, "--cost", "yes", "no", "lots"), "--cost"),
        ((*TRAIN, "--cost", "yes", "no"), "3 arguments"),
        ((*TRAIN, "--name", "risk"), "Give --db"),
        ((*TRAIN, "--table", "t"), "only one source"),
        (("train", "--target", "bad", "--table", "t"), "Give --connect"),
        (("train", "--target", "bad", "--connect", "x"), "--table or --query"),
        (("splits", "loans.csv"), "Give --target"),
        (("splits", "loans.csv", *DB, "--criterion", "gini"), "Drop --criterion"),
        (("export", *DB, "--format", "png"), "--output"),
        (("export", *DB, "--output", "tree.xyz"), "--format"),
        (("export", *DB, "--format", "dot", "--dialect", "spark"), "shape SQL"),
        (("predict", "loans.csv", *DB, "--view"), "--output-table"),
        (("snip", *DB, "--node", "99"), "99"),
    ],
)
def test_bad_usage(arguments, message):
    assert message in refused(*arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("train", "absent.csv", "--target", "bad"), "absent.csv"),
        (("train", "loans.csv", "--target", "baad"), "'bad'"),
        ((*TRAIN, "--where", "age > 99"), "rows"),
        (("show", "--db", "absent.duckdb"), "absent.duckdb"),
        (("show", *DB, "--name", "rsik"), "Did you mean 'risk'?"),
    ],
)
def test_bad_data(folder, arguments, message):
    assert message in refused(*arguments, status=1)
    assert sorted(path.name for path in folder.iterdir()) == ["loans.csv", "models.duckdb"]


def test_a_taken_name_is_refused_before_the_data_is_opened():
    assert "--replace" in refused("train", "absent.csv", "--target", "bad", *DB, "--name", "risk")
    run(*TRAIN, *DB, "--name", "risk", "--replace", "--max-depth", 0)
    assert len(stored().nodes) == 1


def test_csv_flags_serve_every_command_that_reads(folder):
    (folder / "odd.txt").write_bytes(
        "Übersicht\nx|y\n1,5|a\n1,6|a\nkeine|ä\n2,5|ä\n".encode("cp1252")
    )
    reading = ("odd.txt", "--delimiter", "|", "--decimal", ",", "--skip", 1, "--header")
    reading += ("--encoding", "cp1252", "--missing-value", "keine")
    model = ("--db", "odd.duckdb")
    assert "x <= 2.05" in run("train", *reading, "--target", "y", "--preset", "sklearn", *model).out
    assert [row["prediction"] for row in run("predict", *reading, *model).rows] == list("aaää")
    assert json.loads(run("evaluate", *reading, *model, "--format", "json").out)["accuracy"] == 1


def test_a_message_about_a_csv_file_names_the_flag(folder):
    (folder / "days.csv").write_text("day,y\n01/02/2024,a\n03/04/2024,b\n")
    line = refused("train", "days.csv", "--target", "y", status=1)
    assert "--date-format '%" in line
    assert "CSV option" not in line


def test_a_table_or_query_in_the_file_that_holds_the_model():
    with duckdb.connect("models.duckdb") as db:
        db.execute("CREATE TABLE loans AS SELECT age, area, bad::VARCHAR AS bad FROM 'loans.csv'")
    table = ("--connect", "models.duckdb", "--table", "loans")
    query = ("--connect", "models.duckdb", "--query", "SELECT * FROM loans")
    model = (*DB, "--name", "whole")
    run("train", *table, "--target", "bad", "--preset", "sklearn", *model)
    assert all(row["prediction"] == row["bad"] for row in run("predict", *query, *model).rows)
    run("predict", *table, *model, "--output-table", "scored", "--view")
    with duckdb.connect("models.duckdb") as db:
        assert db.execute("SELECT count(*) FROM scored WHERE prediction = bad").fetchall() == [
            (120,)
        ]


def test_predict_streams_csv_or_writes_a_file():
    rows = run("predict", "loans.csv", *DB, "--proba").rows
    added = ["prediction", "probability_no", "probability_yes"]
    assert list(rows[0]) == ["age", "area", "day", "bad", *added]
    assert [row["prediction"] for row in rows] == [loan(i).split(",")[-1] for i in range(120)]
    assert run("predict", "loans.csv", *DB, "-o", "scored.parquet").out == ""
    written = duckdb.connect().execute("SELECT prediction FROM 'scored.parquet'").fetchall()
    assert written == [(row["prediction"],) for row in rows]


@pytest.mark.parametrize(
    "arguments",
    [
        ("predict", "loans.csv", *DB, "--output", "./loans.csv"),
        ("report", "loans.csv", *DB, "--output", "loans.csv"),
        ("report", *DB, "--output", "./models.duckdb"),
        ("export", *DB, "--format", "json", "--output", "models.duckdb"),
    ],
)
def test_output_never_overwrites_an_input(folder, prepared, arguments):
    assert "Choose another name" in refused(*arguments)
    assert all(
        path.read_bytes() == (prepared / path.name).read_bytes() for path in folder.iterdir()
    )


def test_show_list_and_delete():
    assert run("show", *DB).out.endswith(f"{stored()}\n")
    assert "not shown" in run("show", *DB, "--max-depth", 1).out
    assert "age <= 29.5" in run("show", "rules", *DB).out
    for part, table in [("nodes", stored().nodes), ("pruning", stored().pruning_table)]:
        assert len(run("show", part, *DB, "--format", "csv").rows) == len(table)
    (listed,) = json.loads(run("list", *DB, "--format", "json").out)
    assert (listed["model"], listed["n_rows"], listed["n_leaves"]) == ("risk", 120, 4)
    run(*TRAIN, *DB, "--max-depth", 0)
    assert "--name" in refused("show", *DB)
    run("delete", *DB, "--name", "risk")
    assert [row["model"] for row in run("list", *DB, "--format", "csv").rows] == ["bad"]


def test_exports_work(folder):
    def exported(*flags):
        return run("export", *DB, *flags).out

    row = "FROM (SELECT 55 AS age, 'south' AS area)"
    sqlite = sqlite3.connect(":memory:")
    for flags, answer in [((), "yes"), (("--flat",), "yes"), (("--label", "no"), 0)]:
        expression = exported("--dialect", "sqlite", *flags)
        assert sqlite.execute(f"SELECT {expression} {row}").fetchall() == [(answer,)]
    sqlite.close()
    assert exported("--format", "python").strip() == stored().to_python().strip()
    assert json.loads(exported("--format", "json"))["target"] == "bad"
    assert exported("--format", "dot").startswith("digraph")
    assert exported("--format", "mermaid").startswith("flowchart")
    rules = run("export", *DB, "--format", "rules").rows
    assert sum(float(rule["support"]) for rule in rules) == pytest.approx(1)
    assert "importance" in exported("--format", "svg", "--kind", "importance").lower()
    assert exported("--output", "tree.svg") == ""
    assert "age <= 29.5" in "".join(ElementTree.parse(folder / "tree.svg").getroot().itertext())


def test_png(folder):
    pytest.importorskip("matplotlib")
    run("export", *DB, "--output", "tree.png")
    assert (folder / "tree.png").read_bytes().startswith(b"\x89PNG")


def test_report(folder):
    run("report", *DB, "--output", "bare.html")
    run("report", "loans.csv", *DB, "--by", "area", "--output", "full.html")
    assert "<html" in (folder / "bare.html").read_text(encoding="utf-8")
    assert (folder / "full.html").stat().st_size > (folder / "bare.html").stat().st_size


def test_inspect_and_splits():
    assert re.search(r"^day +date", run("inspect", "loans.csv", "--target", "bad").out, re.M)
    best = run("splits", "loans.csv", "--target", "bad", "--format", "csv").rows
    by_feature = {row["feature"]: row for row in best}
    assert by_feature["age"]["split"] == "age <= 29.5"
    assert float(by_feature["age"]["gini"]) == pytest.approx(0.75 * 2 * (1 / 9) * (8 / 9))
    every = run("splits", "loans.csv", "--target", "bad", "--features", "age", "--every").out
    assert len(every.splitlines()) == 1 + 39
    assert "age <= 49.5" in run("splits", "loans.csv", *DB, "--node", 2).out


def test_evaluate_check_leaves_and_drift():
    _, scores, request = run("evaluate", "loans.csv", *DB).out.splitlines()
    assert scores.startswith("accuracy: 1.0000") and request.endswith("add --details")
    details = stored().evaluate("loans.csv").details()
    assert run("evaluate", "loans.csv", *DB, "--details").out == f"{details}\n"
    young = run("evaluate", "loans.csv", *DB, "--where", "age < 30", "--format", "json").out
    assert json.loads(young)["n"] == 30
    leaves = run("check-leaves", "loans.csv", *DB, "--format", "csv").rows
    assert sorted(float(row["n"]) for row in leaves) == [10, 20, 30, 60]
    (whole,) = json.loads(run("drift", "loans.csv", *DB, "--format", "json").out)
    assert whole["psi"] == pytest.approx(0)
    months = run("drift", "loans.csv", *DB, "--by", "day", "--period", "month", "--format", "csv")
    assert len(months.rows) == 2
    young = run("feature-drift", "loans.csv", *DB, "--where", "age < 30", "--format", "csv").rows
    assert (young[0]["feature"], young[0]["n"], young[0]["flag"]) == ("age", "30", "true")


def test_an_edit_is_stored_only_when_asked():
    result = run("snip", *DB, "--node", 2)
    assert result.out == f"{stored().snip(2)}\n"
    assert "Not stored" in result.err
    assert len(stored().nodes) == 7
    run("snip", *DB, "--node", 2, "--save-as", "small")
    assert (len(stored().nodes), len(stored("small").nodes)) == (7, 3)
    assert "--replace" in refused("snip", *DB, "--name", "risk", "--node", 0, "--save-as", "small")
    run("prune", *DB, "--name", "risk", "--leaves", 1, "--replace")
    assert len(stored().nodes) == 1


def test_steering_from_start_to_end():
    edit = ("loans.csv", *DB, "--name", "risk")
    run("force-split", *edit, "--node", 0, "--feature", "age", "--at", 30, "--save-as", "round")
    assert stored("round").nodes["condition"][1] == "age <= 30"
    assert stored("round").nodes["manual"][0]
    by_area = run("force-split", *edit, "--node", 0, "--feature", "AREA", "--at", "north,west")
    assert "area in (north, west)" in by_area.out
    assert (
        "area = west"
        in run("force-split", *edit, "--node", 0, "--feature", "area", "--at", "west").out
    )
    run("snip", *DB, "--name", "risk", "--node", 2, "--save-as", "small")
    assert "10 of 120 rows" in run("diff", "risk", "small", "loans.csv", *DB).out
    run("grow", "loans.csv", *DB, "--name", "small", "--node", 2, "--prune", "none", "--replace")
    assert "same splits" in run("diff", "risk", "small", *DB).out
    run("refit", *edit, "--where", "day < DATE '2024-02-01'", "--save-as", "january")
    assert stored("january").nodes["n"][0] == 62


def test_a_stored_where_is_never_run():
    run(*TRAIN, "--where", "age < 55 AND 'marker' IS NOT NULL", "--max-depth", 1, *DB)
    model = ("loans.csv", *DB, "--name", "bad", "--show-sql")
    for command in ("predict", "evaluate", "check-leaves", "drift"):
        assert "marker" not in run(command, *model).err
    for command in ["refit"], ["splits"], ["grow", "--node", 2]:
        *queries, last = run(*command, *model, status=2).err.splitlines()
        assert "marker" not in "".join(queries)
        assert "Give --where again" in last
    assert re.search(r"all rows +105 ", run("refit", *model, "--where", "age < 55").out)


def test_show_sql_goes_to_standard_error():
    plain, watched = run(*QUICK), run(*QUICK, "--show-sql")
    assert watched.out == plain.out
    assert "GROUP BY" in watched.err
    assert plain.err == ""
    assert run(*QUICK).err == ""


def test_a_notice_is_one_line(folder):
    with (folder / "loans.csv").open("a") as loans:
        loans.write("33,west,2024-01-05,\n")
    (line,) = run(*QUICK).err.splitlines()
    assert line.startswith("Notice: ")
    assert "1 row" in line


def test_users_text_is_neither_markup_nor_control_codes(folder):
    red = "[red]\x1b[31m"
    (folder / "odd.csv").write_text(f"{red}x,y\n" + f"{red}a,{red}p\n[/b],q\n" * 3)
    model = ("--db", "odd.duckdb", "--name", red)
    for result in [
        run("train", "odd.csv", "--target", "y", "--preset", "sklearn", *model),
        run("show", "rules", *model),
        run("list", "--db", "odd.duckdb"),
        run("inspect", "odd.csv"),
        run("splits", "odd.csv", "--target", "y", "--show-sql"),
        run("evaluate", "odd.csv", *model, "--details"),
        run("train", f"{red}.csv", "--target", "y", status=1),
    ]:
        assert "\x1b" not in result.out + result.err
        assert "[red]\\x1b[31m" in result.out + result.err
    assert run("predict", "odd.csv", *model).rows[0]["prediction"] == f"{red}p"


@pytest.mark.parametrize("seed", range(4))
def test_awkward_names_reach_the_terminal_as_text(folder, seed):
    tree = awkward_tree(seed)
    sqltree.Model(fit_of(tree)).save("odd.duckdb", "m")
    shown = {
        part: run("show", part, "--db", "odd.duckdb").out
        for part in ("tree", "rules", "nodes", "candidates", "features")
    }
    assert "".join(shown.values()).replace("\n", "").isprintable()
    assert len(shown["features"].splitlines()) == 1 + len(tree.features)
    assert [f.name for f in tree.features if visible(f.name) not in shown["features"]] == []


@pytest.mark.parametrize(
    "secret",
    [
        "postgresql://ann:s3cr@t@/bank?host={}",
        "postgresql://ann@/bank?host={}&password=s3cr",
        "host={} password='s3cr t'",
    ],
)
def test_a_password_is_never_shown(folder, secret):
    line = refused("list", *DB, secret.format(folder))
    assert "s3cr" not in line
    assert "***" in line


@pytest.mark.parametrize("command", ["export", "report"])
def test_the_training_file_is_not_written_over(folder, command):
    before = (folder / "loans.csv").read_bytes()
    assert "may hold data" in refused(command, *DB, "-o", "loans.csv")
    assert (folder / "loans.csv").read_bytes() == before


@pytest.mark.parametrize("name", ["rules.csv", "tree.json"])
def test_an_export_replaces_an_earlier_one(folder, name):
    run("export", *DB, "-o", name)
    before = (folder / name).read_text()
    run("snip", *DB, "--node", 0, "--replace")
    run("export", *DB, "-o", name)
    assert len((folder / name).read_text()) < len(before)


def test_a_list_may_have_spaces_after_its_commas():
    forcing = ("force-split", "loans.csv", *DB, "--node", 0, "--feature", "area")
    assert "area in (north, west)" in run(*forcing, "--at", "north, west").out


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (("train", "models.duckdb", "--target", "bad"), 2, "--connect and --table"),
        ((*TRAIN, "--where", 'area = "west"'), 2, "single quotes: 'west'"),
        ((*TRAIN, "--algorithm", "id3"), 1, "'age', 'day' have more than 20 values"),
        (("show", "leaves", *DB), 2, "'part': 'leaves' is not one of"),
        (("export", *DB, "-o", "tree.pdf"), 2, ".svg, .png"),
        (("drift", "loans.csv", *DB, "--period", "year"), 2, "Name one with --by."),
    ],
)
def test_ordinary_mistakes_get_their_remedy(arguments, status, advice):
    assert advice in refused(*arguments, status=status)
