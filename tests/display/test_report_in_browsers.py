import html
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from browser import DARK
from drawn_trees import awkward_tree, fit_of, long_named_tree, plain_tree
from random_ensembles import random_ensemble

import sqltree
from sqltree.core.conditions import condition
from sqltree.core.figures import visible
from sqltree.core.rules import rule

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"
SELECTED = ".node[aria-selected=true]"
PHONE = {"width": 390, "height": 800}
LARGE = plain_tree(1010)
# Whether a cell has a figure that takes more than one line, or is wider than the cell.
BROKEN_FIGURES = r"""one.scrollWidth > one.clientWidth + 1 ||
  [...one.textContent.matchAll(/\S+/g)].some(({ 0: figure, index }) => {
    const range = new Range(), text = (one.firstElementChild ?? one).firstChild;
    range.setStart(text, index), range.setEnd(text, index + figure.length);
    return range.getClientRects().length > 1;
  })"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """Gives a report's path by name, and writes it on first use."""
    folder = tmp_path_factory.mktemp("reports")
    trees = {"small": plain_tree(5), "medium": plain_tree(40), "large": LARGE}
    trees |= {f"awkward-{seed}": awkward_tree(seed) for seed in range(3, 7)}

    def write(name, path):
        if name == "penguins":
            model = sqltree.train(PENGUINS, "species", max_leaves=5, where="year < 2009")
            return model.report(path, PENGUINS, by="island", where="year = 2009")
        if name == "boosted":
            return random_ensemble("softmax").report(path)
        if name == "amounts":
            rows = pd.DataFrame({"x": range(90), "y": [-(k**3) * 12_345.0 for k in range(90)]})
            return sqltree.train(rows[::2], "y", max_leaves=5, prune="none").report(path, rows)
        if name == "classes":
            rows = pd.DataFrame({"x": range(280), "y": [f"c{k // 20}" for k in range(280)]})
            model = sqltree.train(rows[::2], "y", prune="none", max_depth=2)
            return model.report(path, pd.concat([rows] * 600))
        if name == "long":
            tree = long_named_tree()
            rows = pd.DataFrame({column.name: range(0, 99, 3) for column in tree.features})
            rows["y"] = tree.target.levels * 11
            return sqltree.Model(fit_of(tree)).report(path, rows, positive=tree.target.levels[0])
        return sqltree.Model(fit_of(trees[name])).report(path)

    def page(name):
        if not (path := folder / f"{name}.html").exists():
            write(name, path)
        return path

    return page


def within(inner, outer):
    return all(inner[side] >= outer[side] - 1 for side in ("left", "top")) and all(
        inner[side] <= outer[side] + 1 for side in ("right", "bottom")
    )


def in_view(page, selector=".node"):
    """The ids of the cards that lie wholly in the canvas."""
    (canvas,) = page.boxes("#canvas")
    boxes = zip(page.each(selector, "one.dataset.node"), page.boxes(selector), strict=True)
    return {int(node_id) for node_id, box in boxes if within(box, canvas)}


def is_in_window(page, selector):
    (box,) = page.boxes(selector)
    return 0 <= box["top"] < box["bottom"] <= page.run("innerHeight")


def type_sizes(pdf):
    """In points, to a third."""
    command = ["pdftohtml", "-xml", "-zoom", "3", "-i", "-stdout", pdf]
    sizes = re.findall(
        r'<fontspec id="\d+" size="(\d+)"', subprocess.check_output(command, text=True)
    )
    return [int(size) / 3 for size in sizes]


def text_sizes(page, selector):
    return page.each(selector, "one.getScreenCTM().a * parseFloat(getComputedStyle(one).fontSize)")


def test_a_click_shows_the_path_the_classes_and_the_query(browser, pages):
    page = browser.open(pages("penguins"))
    page.click("#node-3")
    assert page.text("#node-title").startswith(("Leaf #3", "Node #3"))
    assert page.each("#node-path a") == ["#0", "#1", "#3"]
    assert page.rows("#node-tables thead")[0] == ["Class", "rows", "share"]
    assert "year < 2009" in page.text("#node-query")
    page.click("#copy")
    page.wait_for("document.getElementById('copied').textContent")
    assert page.text("#copied") == "Copied."


def test_folding_panning_and_zooming(browser, pages):
    page = browser.open(pages("small"))
    page.run("document.getElementById('tree-section').scrollIntoView()")
    assert len(in_view(page)) == 9
    page.actions().move_to_element(page.find("#node-2 .fold")).perform()  # which may scroll
    before = page.boxes("#node-2")
    page.click("#node-2 .fold")
    assert in_view(page) == {0, 1, 2}
    assert page.boxes("#node-2") == [pytest.approx(before[0], abs=2)]

    page.actions().move_to_element(page.find("#node-1")).perform()
    (start,) = page.boxes("#node-1")
    drag = page.actions().click_and_hold()
    drag.move_by_offset(50, 25).move_by_offset(50, 25).release().perform()
    (end,) = page.boxes("#node-1")
    assert (end["x"] - start["x"], end["y"] - start["y"]) == pytest.approx((100, 50), abs=1)
    assert page.each(SELECTED, "one.id") == ["node-2"]  # a drag is not a click

    page.click("#zoom-in")
    assert page.boxes("#node-1")[0]["width"] > 1.2 * end["width"]
    page.click("#node-2 .fold")
    assert {3, 4} <= in_view(page)


def test_the_keyboard_alone_reaches_folds_sorts_and_follows_links(browser, pages):
    page = browser.open(pages("small"))
    page.each("#fit", "one.focus()")
    for key, node in [("TAB", 0), ("RIGHT", 1), ("DOWN", 2), ("RIGHT", 3), ("LEFT", 2)]:
        page.press(key)
        assert page.run("document.activeElement.id") == f"node-{node}"
        assert f"#{node}:" in page.text("#node-title")
    page.press("ENTER")
    assert page.each("#node-2", "one.ariaExpanded") == ["false"]
    assert len(page.each(".node")) == 3
    page.press(*["TAB"] * 5, "ENTER", "ENTER")  # the panel, its two steps, Copy, a heading
    assert [row[0] for row in page.rows("#leaf-table tbody")] == ["#8", "#7", "#6", "#3", "#1"]
    page.press(*["TAB"] * 6, "ENTER")
    assert page.run("document.activeElement.id") == "node-8"


@pytest.mark.parametrize("window", [{"height": 600}, PHONE], ids=["desktop", "phone"])
def test_back_returns_to_the_row_and_an_address_names_a_node(browser, pages, window):
    tree = plain_tree(40)
    page = browser.open(pages("medium"), **window)
    page.each("#details", "one.scrollTop = 999")
    page.click("nav a[href='#leaves']")
    page.click("#leaf-table th:nth-child(4) button")
    leaf = max(map(int, page.each("#leaf-table tr:nth-child(n + 20) a", "one.text.slice(1)")))
    link = f"#leaf-table a[href='#node={leaf}']"
    page.each(link, "one.scrollIntoView({block: 'center'})")
    (before,) = page.boxes(link)
    page.click(link)
    assert page.each("#details", "one.scrollTop") == [0]
    assert in_view(page, SELECTED) == {leaf} and is_in_window(page, SELECTED)
    steps = page.each("#node-path li")
    assert len(steps) == tree.nodes[leaf].depth + 1
    assert steps[-1] == f"#{leaf}{condition(tree, leaf)}"

    page.click("#node-path li:nth-child(2) a")
    assert in_view(page, SELECTED) < {1, 2}
    page.driver.back()
    page.wait_for(f"document.querySelector('{SELECTED}').id === 'node-{leaf}'")
    for _ in range(2):
        page.driver.back()
        page.wait_for(f'document.activeElement.matches("{link}")')
        assert page.boxes(link)[0]["top"] == pytest.approx(before["top"], abs=2)
        page.driver.forward()
        page.wait_for(f"document.querySelector('{SELECTED}').id === 'node-{leaf}'")

    assert in_view(browser.open(pages("medium"), f"#node={leaf}", **window), SELECTED) == {leaf}
    assert is_in_window(page, SELECTED)
    page.run("location.hash = '#node=999'")
    assert in_view(page, SELECTED) == {leaf}


def test_a_thousand_leaves_cost_only_what_is_on_the_screen(browser, pages):
    page = browser.open(pages("large"), width=1280, height=800)
    laid_out = "[...document.querySelectorAll('*')].filter((one) => one.checkVisibility()).length"
    assert len(page.each(".node")) == 15
    assert page.run(laid_out) < 1000

    page.each("#fit", "one.focus()")
    for keys in (["TAB"], ["RIGHT"] * 3, ["DOWN"] * 4, ["DOWN"] * 3, ["UP"] * 7, ["HOME"]):
        page.press(*keys)
        assert in_view(page, SELECTED) and is_in_window(page, SELECTED)

    for _ in range(3):  # the view follows what is unfolded
        last = max(map(int, page.each(".node[aria-expanded=false]", "one.dataset.node")))
        page.each(f"#node-{last} .fold", "one.dispatchEvent(new Event('click', {bubbles: true}))")
        assert {last, *LARGE.nodes[last].children} <= in_view(page)

    page.click("#unfold-all")
    assert last in in_view(page)
    assert len(in_view(page)) >= 4
    assert min(text_sizes(page, ".node text")) > 8
    readable = in_view(page)
    page.click("#fit")
    assert len(in_view(page)) > 2 * len(readable)
    assert len(page.each(".node")) < len(LARGE.nodes) / 5

    for _ in range(2):
        page.click("#leaf-table th:nth-child(4) button")
    page.click("#leaves .show-all")
    shown = page.each("#leaf-table td:nth-child(4)", "one.checkVisibility() && +one.textContent")
    assert shown == sorted((LARGE.nodes[leaf].stats.n for leaf in LARGE.leaves), reverse=True)
    page.click(f"#leaf-table a[href='#node={LARGE.leaves[-1]}']")
    assert in_view(page, SELECTED) == {LARGE.leaves[-1]}


def test_fit_shows_the_whole_of_a_tree_of_the_usual_size(browser, pages):
    page = browser.open(pages("medium"))
    page.click("#unfold-all")
    page.click("#fit")
    assert len(in_view(page)) == 79


def test_unfolded_it_has_the_layout_of_the_picture(browser, pages):
    tree = awkward_tree(5)
    page = browser.open(pages("awkward-5"), width=2400, height=2400)
    page.click("#unfold-all")
    placed = dict(page.each(".node", "[+one.dataset.node, one.getAttribute('transform')]"))
    cards = ElementTree.fromstring(str(sqltree.Model(fit_of(tree)).plot())).findall(
        "{*}g[{*}title]"
    )
    assert len(placed) == len(tree.nodes)

    def corners(transforms):
        return pd.DataFrame([map(float, re.findall(r"[-\d.]+", each)) for each in transforms])

    shifts = corners(card.get("transform") for card in cards)
    shifts -= corners(placed[node_id] for node_id in sorted(placed))
    assert (shifts.max() - shifts.min()).max() < 0.21


def test_awkward_names_stay_text_and_long_rules_open(browser, pages):
    tags = "[...new Set([...document.querySelectorAll('*')].map((one) => one.localName))]"
    own_tags = set(browser.open(pages("small")).run(tags))
    for seed in range(3, 7):
        tree = awkward_tree(seed)
        leaf = tree.leaves[-1]
        page = browser.open(pages(f"awkward-{seed}"), f"#node={leaf}")
        assert set(page.run(tags)) <= own_tags
        assert len(page.each("script")) == 2
        assert page.text("h1") == f"Decision tree for {visible(tree.target.name)}"
        assert page.rows("#leaf-table")[-1][-1] == visible(rule(tree, leaf))
        if not tree.is_regression:
            label = visible(tree.target.levels[tree.predicted_class(leaf)])
            assert page.rows("#leaf-table")[-1][1] == label
            assert label in [row[0] for row in page.rows("#node-tables")]

    page = browser.open(pages("long"), f"#node={long_named_tree().leaves[-1]}")
    hidden = "one.scrollHeight - one.clientHeight"
    assert page.each("#node-rule .long", hidden) > [0]
    page.click("#node-rule .more")
    assert page.each("#node-rule .long", hidden) == [0]


@pytest.mark.parametrize("name", ["amounts", "long"])
def test_a_phone_shows_every_figure_at_a_readable_size(browser, pages, name):
    page = browser.open(pages(name), **PHONE)
    assert page.run("document.documentElement.scrollWidth") <= PHONE["width"]
    assert max(page.each(".frame:has(.ends-in-prose)", "one.scrollWidth - one.clientWidth")) == 0
    assert min(text_sizes(page, ".figures text, .node text")) > 10
    assert page.each("td.number", BROKEN_FIGURES).count(True) == 0
    page.click("#validation-table th:first-child button")
    leaves = [int(row[0][1:]) for row in page.rows("#validation-table tbody")]
    assert leaves == sorted(leaves)
    assert len(in_view(page)) == len(page.each(".node")) >= 9
    assert page.each("#canvas", "getComputedStyle(one).touchAction") == ["auto"]

    page.click("#node-2")
    (card,), (details,) = page.boxes("#node-2"), page.boxes("#details")
    assert 0 < card["top"] < card["bottom"] < details["top"] < details["bottom"] <= PHONE["height"]
    page.click("#close")
    assert page.each("#details", "one.checkVisibility()") == [False]


@pytest.mark.xdist_group("browsers")
def test_a_swipe_on_the_tree_scrolls_the_page_and_a_pinch_zooms_it(launched, pages):
    """Only Chromium can be made to act as a phone does."""
    page = launched("chromium").open(pages("penguins"), **PHONE)
    send = page.driver.execute_cdp_cmd

    def gesture(*moments):
        for kind, fingers in zip(["Start", *["Move"] * 7, "End"], [*moments, []], strict=True):
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(fingers)]
            send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    send("Emulation.setDeviceMetricsOverride", {**PHONE, "deviceScaleFactor": 1, "mobile": True})
    try:
        page.each("#canvas", "one.scrollIntoView()")
        start = page.run("scrollY")
        gesture(*([(200, 300 - 15 * k)] for k in range(8)))
        page.wait_for(f"scrollY > {start + 50}")
        page.each("#canvas", "one.scrollIntoView()")
        gesture(*([(170 - 12 * k, 200), (230 + 12 * k, 200)] for k in range(8)))
        page.wait_for("visualViewport.scale > 1.5")
    finally:
        send("Emulation.clearDeviceMetricsOverride", {})


def test_the_address_holds_the_tree_and_node_and_all_follow_it(browser, pages, tmp_path):
    def shown():
        return page.each("#which-tree", "one.value") + page.each(SELECTED, "one.ariaLabel")

    page, model = browser.open(pages("boosted")), random_ensemble("softmax")
    page.find("#which-tree").send_keys("Tree 4")
    assert page.each("#legend li")[:2] == ["Tree 4 of 6.", "Its values add to the score of 'b'."]
    assert page.run("location.hash") == "#tree=4&node=0"
    page.click("#node-1")
    assert page.run("location.hash") == "#tree=4&node=1"
    name, label = chosen = shown()
    assert name == "Tree 4: round 2, b"
    assert label.startswith("[1] ") and f"<title>{html.escape(label)}<" in str(model.plot(tree=4))

    page.driver.get("about:blank")
    page.driver.back()
    assert shown() == chosen
    page.click("nav a[href='#charts']")
    page.driver.refresh()
    assert shown() == chosen

    printed = "".join(page.print_to(tmp_path / "report.pdf"))
    assert name in printed and "Tree 0" not in printed
    assert page.each("#printed-top g:first-of-type text") == page.each("#node-0 text")
    assert {"#0", "#1", "#2"} <= set(re.findall(r"#\d+", printed))
    assert min(type_sizes(tmp_path / "report.pdf")) >= 7

    page.run("location.hash = '#tree=5'")
    page.wait_for("document.getElementById('which-tree').selectedIndex === 5")


def test_long_names_stay_in_their_boxes(browser, pages):
    page = browser.open(pages("long"))
    assert max(page.each(".frame, #details, #legend", "one.scrollWidth - one.clientWidth")) == 0
    assert page.each("#legend li:has(i)") == list(long_named_tree().target.levels)


def test_the_theme_is_the_systems(browser, pages):
    page = browser.open(pages("penguins"))

    def lightness(selector, part):
        colours = page.each(selector, f"getComputedStyle(one).{part}")
        return [sum(map(int, re.findall(r"\d+", each)[:3])) / 765 for each in colours]

    ground = lightness("body, #explorer", "backgroundColor") + lightness(
        ".figures svg > rect", "fill"
    )
    ground += lightness(".node:has(.fold) > rect:first-child", "fill")
    ink = lightness("h1, td, .note", "color") + lightness(".node text, .figures text", "fill")
    dark, light = (ground, ink) if browser.name == DARK else (ink, ground)
    assert max(dark) < min(light) - 0.3


def test_paper_has_the_whole_tree_its_colours_and_repeated_headings(browser, pages, tmp_path):
    sheets = browser.open(pages("medium")).print_to(tmp_path / "tree.pdf")
    picture = "".join(sheets).partition("On the training rows")[0]
    assert {*map(int, re.findall(r"#(\d+)", picture))} == {*range(len(plain_tree(40).nodes))}
    with_rules = [
        sheet for sheet in sheets if re.search(r"^ *#\d+ +(yes|no) +[\d.]+%", sheet, re.M)
    ]
    assert len(with_rules) > 1
    assert all(re.search(r"Leaf +Predicts", sheet) for sheet in with_rules)

    browser.open(pages("small")).print_to(tmp_path / "small.pdf")
    image = subprocess.check_output(["pdftoppm", "-r", "50", "-l", "1", tmp_path / "small.pdf"])
    assert bytes.fromhex("ee8a2b") in image
    assert image.count(b"\xff\xff\xff") > len(image) / 3 / 2  # white, whatever the screen's theme


@pytest.mark.parametrize("name", ["classes", "long"])
def test_paper_has_every_column_and_whole_figures_in_readable_type(browser, pages, tmp_path, name):
    page = browser.open(pages(name))
    page.print_to(tmp_path / "report.pdf")
    words = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "report.pdf", "-"], text=True)
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', words))) < 595 - 20
    assert min(type_sizes(tmp_path / "report.pdf")) >= 7
    assert max(map(float, re.findall(r'xMin="([\d.]+)"[^>]*>Rule<', words))) < 595 - 130
    for figure in {*" ".join(page.each("td.number")).split()}:
        assert f">{html.escape(figure)}<" in words
    for last_heading in ("Meaning", "Rule", "Lift", "Recall", "most"):
        assert f">{last_heading}<" in words
    assert all(
        words.count(f">{name}<")
        for name in page.each("#printed text[font-size='11']")
        if name.startswith("#")
    )
