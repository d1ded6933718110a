import random
import struct
import sys
from dataclasses import replace
from datetime import date, datetime
from xml.etree import ElementTree

import pandas as pd
import pytest
from drawn_trees import (
    as_shown,
    awkward_tree,
    chain,
    fit_of,
    long_named_tree,
    plain_tree,
    random_tree,
)

import sqltree
from sqltree.charts import gain_curve, impurity_curves
from sqltree.core.columns import Column
from sqltree.core.conditions import condition
from sqltree.core.errors import UsageError
from sqltree.core.figures import visible
from sqltree.core.fit import Pruning, PruningStep
from sqltree.drawing.lettering import clip_apart, text_width
from sqltree.model import Model

SVG = "{http://www.w3.org/2000/svg}"
# Text or cards that meet, and text that leaves its card or the picture, as the browser drew them.
COLLISIONS = """[...document.querySelectorAll("svg")].flatMap((svg) => {
    const box = (element) => {  // not getBoundingClientRect, which Firefox pads
        const { x, y, width, height } = element.getBBox(), { e, f } = element.getScreenCTM();
        return new DOMRect(x + e, y + f, width, height);
    };
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    const within = (a, b) => a.left >= b.left && a.right <= b.right
        && a.top >= b.top && a.bottom <= b.bottom;
    const texts = [...svg.querySelectorAll("text")];
    const cards = [...svg.querySelectorAll("title + rect")];
    const meeting = (all) => {
        const boxes = all.map(box);
        return all.filter((_, i) => boxes.some((other, j) => j < i && meet(boxes[i], other)));
    };
    const home = (text) => text.parentNode.querySelector("title + rect") ?? svg;
    const outside = texts.filter((text) => !within(box(text), box(home(text))));
    return [...meeting(texts), ...meeting(cards), ...outside].map((one) => one.outerHTML);
})"""


def model_of(tree):
    return Model(fit_of(tree))


def words(picture):
    return [text.text for text in ElementTree.fromstring(str(picture)).iter(f"{SVG}text")]


def curves(picture):
    """The points of each plotted line, in pixels."""
    paths = ElementTree.fromstring(str(picture)).iterfind(f".//{SVG}path[@stroke-width='2']")
    numbers = [[float(n) for n in path.get("d")[1:].replace("L", " ").split()] for path in paths]
    return [list(zip(flat[::2], flat[1::2], strict=True)) for flat in numbers]


def pruned_model():
    steps = tuple(PruningStep(n, 0, 0, 0.4 / n, 0.1 + 0.3 / n, 0.02) for n in (1, 2, 5, 40, 300))
    tree = plain_tree(5)
    return Model(replace(fit_of(tree), pruning=Pruning("risk", "brier", steps, tree.nodes, ())))


def gains(thresholds):
    return pd.DataFrame({"feature": "x", "threshold": thresholds, "gain": [0.1, 0.4, 0.2]})


def test_a_card_shows_its_test_prediction_size_and_class_bar():
    tree = plain_tree(2)
    root = ElementTree.fromstring(str(model_of(tree).plot()))
    card = root.findall(f"{SVG}g[{SVG}title]")[1]
    no, yes = tree.nodes[1].stats.class_weights
    texts = [text.text for text in card.iter(f"{SVG}text")]
    assert texts == ["#1", condition(tree, 1), f"yes {yes / (no + yes):.1%}", f"{no + yes} rows"]
    _, track, *parts = (float(box.get("width")) for box in card.iter(f"{SVG}rect"))
    assert [part / track for part in parts] == pytest.approx(tree.probabilities(1), abs=0.001)


@pytest.mark.parametrize("seed", range(40))
def test_awkward_names_stay_text(seed):
    tree = awkward_tree(seed)
    for kind in ("importance", "tree"):
        root = ElementTree.fromstring(str(model_of(tree).plot(kind=kind)).encode())
        tags = {element.tag.removeprefix(SVG) for element in root.iter()}
        assert tags <= {"svg", "g", "title", "rect", "text", "path"}
    assert root.get("aria-label") == f"Decision tree for {visible(tree.target.name)}"
    for node_id, title in enumerate(root.findall(f"{SVG}g/{SVG}title")):
        whole = as_shown(tree, node_id)
        assert whole in title.text or " more)" in title.text  # a long list is shortened


def test_nothing_overlaps_in_a_browser(browser, tmp_path):
    chinese = [
        Column("年龄", "number"),
        Column("所在城市", "text", ("上海市", "北京市", "乌鲁木齐市")),
    ]
    trees = [plain_tree(5), plain_tree(60), long_named_tree(), *map(awkward_tree, range(12))]
    trees.append(
        random_tree(random.Random(0), chinese, Column("贷款", "text", ("批准", "拒绝")), 9)
    )
    pictures = [model_of(tree).plot(kind=kind) for tree in trees for kind in ("tree", "importance")]
    pictures += [model_of(trees[1]).plot(max_depth=2), pruned_model().plot(kind="pruning")]
    pictures += [gain_curve(gains([1e9, 1e9 + 0.001, 1e9 + 0.002]), "x"), impurity_curves()]
    path = tmp_path / "pictures.html"
    path.write_text("<meta charset=utf-8>" + "".join(map(str, pictures)), encoding="utf-8")
    page = browser.open(path)
    assert page.run(COLLISIONS) == []
    page.each("text", "one.style.fontSize = '24px'")
    assert page.run(COLLISIONS) != []


def test_long_names_that_differ_only_in_the_middle_are_told_apart():
    tree = long_named_tree()
    bars = "".join(words(model_of(tree).plot(kind="importance")))
    assert all(feature.name in bars for feature in tree.features)
    texts = ElementTree.fromstring(str(model_of(tree).plot(max_depth=0))).iter(f"{SVG}text")
    legend = {text.findtext(f"{SVG}title"): text.text for text in texts if len(text)}
    assert legend.keys() == set(tree.target.levels)
    assert all(name[38:44] in label for name, label in legend.items())


def test_no_two_names_are_shortened_alike():
    names = [f"{'a' * 40}{x}{'b' * 40}{y}{'c' * 40}" for x in "12" for y in "12"]
    labels = clip_apart(names, 150)
    assert len(set(labels)) == 4
    assert max(map(text_width, labels)) <= 150


def test_a_notebook_shows_the_top_of_a_large_tree():
    small, large = model_of(plain_tree(5)), model_of(plain_tree(1000))
    assert small._repr_svg_() == small.plot()._repr_svg_() == str(small.plot())
    assert small._repr_svg_() in small._repr_html_()
    assert 50 < large._repr_svg_().count("<title>") <= 200
    assert "leaves not shown" in large._repr_svg_()


def test_svg_needs_no_matplotlib_and_png_says_that_it_does(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    picture = model_of(awkward_tree(1)).plot(tmp_path / "tree.SVG")
    assert (tmp_path / "tree.SVG").read_text(encoding="utf-8") == str(picture)
    with pytest.raises(UsageError, match="pip install matplotlib"):
        picture.save(tmp_path / "tree.png")
    with pytest.raises(UsageError, match=r"Use \.svg or \.png"):
        picture.save(tmp_path / "tree.pdf")
    assert [path.name for path in tmp_path.iterdir()] == ["tree.SVG"]


@pytest.mark.filterwarnings("ignore:matplotlib has no font")
def test_png_is_the_same_drawing_at_twice_the_size(tmp_path):
    image = pytest.importorskip("matplotlib.image")
    root = ElementTree.fromstring(str(model_of(awkward_tree(1)).plot(tmp_path / "tree.png")))
    size = struct.unpack(">II", (tmp_path / "tree.png").read_bytes()[16:24])
    assert size == (2 * int(root.get("width")), 2 * int(root.get("height")))
    pixels = image.imread(tmp_path / "tree.png")
    for card in root.findall(f"{SVG}g[{SVG}title]"):
        left, top = map(float, card.get("transform")[10:-1].split())
        bar = card.findall(f"{SVG}rect")[2]
        x, y = left + float(bar.get("x")) + 1, top + float(bar.get("y")) + 3
        colour = bytes(round(part * 255) for part in pixels[int(2 * y), int(2 * x), :3])
        assert f"#{colour.hex()}" == bar.get("fill")


def test_a_very_deep_tree_is_drawn_as_svg_and_refused_as_png(tmp_path):
    pytest.importorskip("matplotlib")
    picture = model_of(chain(1500)).plot()
    assert str(picture).count("<title>") == 3001
    with pytest.raises(UsageError, match="too large for PNG"):
        picture.save(tmp_path / "tree.png")


def test_importance_is_ranked():
    model = model_of(plain_tree(20))
    shown = words(model.plot(kind="importance"))[2:]
    ranked = model.importance.sort_values(ascending=False)
    assert shown[::2] == list(ranked.index)
    assert [float(share[:-1]) / 100 for share in shown[1::2]] == pytest.approx(ranked, abs=0.001)


def test_the_pruning_curve_marks_this_tree():
    picture = pruned_model().plot(kind="pruning")
    assert {"this tree: 5 leaves", "training risk", "validated Brier score ± SE"} < {
        *words(picture)
    }
    assert [len(line) for line in curves(picture)] == [5, 5]
    with pytest.raises(UsageError, match="no pruning sequence"):
        model_of(plain_tree(2)).plot(kind="pruning")
    with pytest.raises(UsageError, match="kind must be one of"):
        pruned_model().plot(kind="gain")


def test_impurity_curves_have_the_textbook_values():
    heights = []
    for line in curves(impurity_curves()):
        (left, floor), (right, _), peak = line[0], line[-1], min(y for _, y in line)
        _, y = min(line, key=lambda point: abs(point[0] - left - 0.2 * (right - left)))
        heights.append(0.5 * (floor - y) / (floor - peak))
    assert heights == pytest.approx([0.32, 0.361, 0.2], abs=0.002)


@pytest.mark.parametrize(
    ("thresholds", "best"),
    [
        ([1.5, 2.5, 9.0], "2.5"),
        ([-1.7e308, 1e-300, 1.7e308], "1e-300"),
        ([1.0, 1.0000000000000002, 1.0000000000000004], "1"),
        ([7.0, 7.0, float("inf")], "7"),
        ([date(2024, 1, 1), date(2024, 3, 9), date(2025, 1, 1)], "2024-03-09"),
    ],
)
def test_gain_curve_marks_the_best_threshold(thresholds, best):
    picture = gain_curve(gains(thresholds), "x")
    assert f"best: 0.4 at {best}" in words(picture)
    assert not any(word in str(picture) for word in ("nan", "inf"))


def test_timestamps_far_apart_get_whole_days_as_ticks():
    picture = gain_curve(gains([datetime(2024, 1, day, 9, 30) for day in (1, 2, 5)]), "x")
    assert {"2024-01-01", "2024-01-06", "best: 0.4 at 2024-01-02 09:30:00"} < {*words(picture)}


def test_gain_curve_of_real_splits():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "kind": list("pqpq"), "y": list("aabb")})
    splits = sqltree.splits(frame, "y", every=True)
    picture = sqltree.charts.gain_curve(splits, "x")
    assert any(word.endswith(" at 2.5") for word in words(picture))
    assert len(curves(picture)[0]) == 3
    with pytest.raises(UsageError, match="has no thresholds"):
        gain_curve(splits, "kind")
    with pytest.raises(UsageError, match="Did you mean 'kind'"):
        gain_curve(splits, "kinds")
