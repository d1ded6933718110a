"""A scorecard's table: its bands in words, and each way of showing it."""

import math
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from command import refused, run
from made_cards import band, cut, made_card, mixed_card
from report_page import Page
from rich.cells import cell_len

import sqltree
from sqltree.core.cell_reader import Reading
from sqltree.core.columns import Column

NUMBER, GRADES = Column("x", "number"), ("top", "good", "fair", "weak", "poor", "lost")
HOSTILE = "<img src=x onerror=alert(1)>\x1b[2J"


def read(kind="number", **reading):
    return Column("x", kind, reading=Reading(**reading))


def three_bands(column, low, high, **options):
    root = cut(low, band(-0.5, 200, 0.1), cut(high, band(0.25, 60, 0.5), band(1.0, 40, 0.75)))
    return made_card({column: root}, **options)


def long_card():
    levels = tuple(f"{HOSTILE} 東京 {n}" for n in range(40))
    many = cut((tuple(range(30)), tuple(range(30, 40))), band(-1.0), band(1.0))
    name = "mean(a_rather_long_table.with_a_long_column, last 365 days, status = returned)" * 2
    return made_card(
        {
            Column(HOSTILE, "text", levels): many,
            Column(name, "number"): cut(1, band(0.1), band(0.2)),
        }
    )


@pytest.mark.parametrize(
    ("column", "low", "high", "words"),
    [
        (NUMBER, 25, 40, "up to 25|over 25 up to 40|over 40"),
        (NUMBER, -1500.5, 28_000, "up to -1,500.5|over -1,500.5 up to 28,000|over 28,000"),
        (
            NUMBER,
            *(math.nextafter(x, 0) for x in (0.1, 0.3)),
            "under 0.1|from 0.1 to under 0.3|from 0.3",
        ),
        (
            NUMBER,
            1.00000011,
            1.00000012,
            "up to 1.00000011|over 1.00000011 up to 1.00000012|over 1.00000012",
        ),
        (NUMBER, 1200, 1400, "up to 1,200|over 1,200 up to 1,400|over 1,400"),
        (read("integer"), 0.5, 1.5, "up to 0|1|2 and over"),
        (read("integer"), -2.5, 40, "up to -3|-2 to 40|41 and over"),
        (read("integer"), 500, 9000.5, "up to 500|over 500 up to 9,000|over 9,000"),
        (read("integer"), 1999, 2010, "up to 1999|2000 to 2010|2011 and over"),
        (read("date"), 0.5, 30, "up to 1970-01-01|1970-01-02 to 1970-01-31|1970-02-01 and later"),
        (read("time"), 36e8, 72e8, "up to 01:00:00|after 01:00:00 up to 02:00:00|after 02:00:00"),
        (read("integer", order=GRADES), 1.5, 5, "top|good to poor|lost"),
        (read("integer", order=GRADES), 2, 5.5, "top, good|fair, weak, poor|lost"),
        (read(unit="%"), 5, 7.5, "up to 5%|over 5% up to 7.5%|over 7.5%"),
        (read(unit="$"), -5, 9000, "up to -$5|over -$5 up to $9,000|over $9,000"),
        (read(unit="kg"), 1, 2, "up to 1 kg|over 1 kg up to 2 kg|over 2 kg"),
        (read(unit="month"), 1, 6, "up to 1 month|over 1 month up to 6 months|over 6 months"),
        (
            read(is_duration=True),
            90,
            172_800,
            "up to 0:01:30|over 0:01:30 up to 2 days|over 2 days",
        ),
    ],
)
def test_bands_are_named_as_a_person_would(column, low, high, words):
    bands = three_bands(column, low, high).table["band"]
    assert "|".join(bands) == words.replace("|", " or missing|", 1)


def test_the_table_says_where_missing_values_and_other_categories_go():
    bands = mixed_card().table.groupby("feature")["band"].agg(list)
    assert bands["x"] == ["up to 0.1", "over 0.1 up to 2.5", "over 2.5", "missing"]
    assert bands["count"] == ["up to -2", "-1 to 3 or missing", "4 and over"]
    assert bands["colour"] == ["blue", "red, other", "O'Neil, green"]
    assert bands["flag"] == ["true", "false or missing"]
    column = Column("x", "text", ("a, b", "missing", "other"))
    root = cut(((0, 1, 2), ()), band(0.0), band(1.0), 1, saw_missing=True)
    assert made_card({column: root}).table["band"].tolist() == [
        '"a, b", "missing", "other"',
        "missing, other",
    ]


def test_the_table_follows_the_positive_class():
    card = three_bands(NUMBER, 25, 40)
    assert card.table.drop(columns="band").to_dict("list") == {
        "feature": ["x"] * 3,
        "n": [200, 60, 40],
        "observed": [0.1, 0.5, 0.75],
        "value": [-0.5, 0.25, 1.0],
        "points": [14, -7, -29],
    }
    turned = card.with_threshold(0.5, positive="bad")
    assert (card.baseline, turned.baseline) == (1.0, -1.0)
    assert turned.table["observed"].tolist() == [0.9, 0.5, 0.25]
    assert turned.table["points"].tolist() == [-14, 7, 29]


def test_it_prints_points_factors_or_amounts():
    assert str(three_bands(NUMBER, 25, 40)).splitlines() == [
        "Scorecard for y = good",
        "Points add up. At 600 the odds against are 50 to 1, and they double with every 20 more.",
        "",
        "feature      band                 rows  observed  points",
        "base points  all rows              300     26.7%     458",
        "x            up to 25 or missing   200     10.0%     +14",
        "             over 25 up to 40       60     50.0%      -7",
        "             over 40                40     75.0%     -29",
    ]
    rating, plain = (three_bands(NUMBER, 25, 40, link=link) for link in ("exp", "identity"))
    assert rating.table["factor"].tolist() == [math.exp(x) for x in (-0.5, 0.25, 1.0)]
    for card, last in (
        (rating, "factor 2.718 0.607 1.284 2.718"),
        (plain, "adds 1.00 -0.50 +0.25 +1.00"),
    ):
        assert [line.split()[-1] for line in str(card).splitlines()[3:]] == last.split()
        assert card.table["points"].isna().all()


def test_a_weighted_rate_is_not_called_observed():
    assert "rows  weighted  points" in str(three_bands(NUMBER, 25, 40, class_weight="balanced"))


def test_a_trained_card_has_the_rows_rates_and_loss_that_it_shows(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.integers(0, 20, 2000)})
    rows["y"] = np.where(rng.random(2000) < (rows["x"] // 3 + 1) / 9, "bad", "good")
    card = sqltree.scorecard(rows, "y", positive="bad")
    bands = (rows["y"] == "bad").groupby(card.points(rows) - card.base_points)
    table = card.table.set_index("points").sort_index()
    assert table["n"].to_dict() == bands.size().to_dict()
    assert table["observed"].to_dict() == pytest.approx(bands.mean().to_dict(), abs=1e-6)
    losses = card.history["validation"]
    assert losses.idxmin() > 0
    (scores,) = Page(card, tmp_path / "r.html", rows[:500]).table("score-table")[-1:]
    assert scores["In validation"] == f"{losses.min():.4f}"


def test_long_and_hostile_names_fit_and_stay_text():
    card = long_card()
    assert max(map(cell_len, str(card).splitlines())) <= 100
    assert "\x1b" not in str(card)
    assert "all others" in str(card)
    assert "6 more" in " ".join(str(card).split())
    assert sum(text.count("東京") for text in card.table["band"]) == 40
    assert "<img" not in card._repr_html_()
    assert "&lt;img" in card._repr_html_()
    texts = [each.text for each in ElementTree.fromstring(str(card.plot())).iter()]
    assert {"base points", "+29", "-29"} <= set(texts)
    assert "Share of the variance" in str(card.plot(kind="importance"))


def test_the_report_leads_with_the_table_on_any_screen(browser, tmp_path):
    for card in long_card(), mixed_card():
        card.report(path := tmp_path / "card.html", positive="bad")
        browser.open(path, width=390)
        assert browser.each("main > section", "one.id") == ["verdict", "scorecard", "charts"]
        turned = card.with_threshold(0.5, positive="bad")
        points = list(map(int, browser.each("#scorecard .effect")))
        assert points == [turned.base_points, *turned.table["points"]]
        assert browser.each("html, .frame", "one.scrollWidth <= one.clientWidth") == [True] * 2
        browser.open(path, width=700)
        assert min(box["width"] for box in browser.boxes("#scorecard tbody th")) > 90


def test_the_command_shows_and_exports_the_table(tmp_path):
    card, db = three_bands(NUMBER, 25, 40), ("--db", tmp_path / "m.duckdb")
    card.save(db[1], "card")
    assert run("show", *db).out == f"Made up.\n\n{card}\n"
    turned = ("--positive", "bad", "--scale", "0,1,40")
    for command in ("show", "rules", "--format", "csv"), ("export", "--format", "rules"):
        rows = run(*command, *db, *turned).rows
        assert [row["points"] for row in rows] == ["58", "-29", "14", "58"]
    assert "THEN 14" in run("export", *db, *turned, "--yields", "points").out
    assert "Scorecard for y = good" in run("export", *db, "--format", "svg").out
    (source := tmp_path / "new.csv").write_text("x\n25\n41\n")
    assert [row["points"] for row in run("predict", source, *db, *turned[2:]).rows] == [
        "-29",
        "-116",
    ]
    assert "x: over 40 (43 points lost)" in run("explain", "--row", "x=41", *db).out
    assert "--scale" in refused("show", *db, "--scale", "600")
