import html
import re
import unicodedata

import pytest
from drawn_trees import as_shown, awkward_tree, chain, class_stats, fit_of

from sqltree.core.columns import Column
from sqltree.core.errors import UsageError
from sqltree.core.figures import percent, visible
from sqltree.core.tree import Draft, Split, Stats, Tree, freeze
from sqltree.core.tree import Test as SplitTest
from sqltree.display import graphs
from sqltree.display.text import to_text as fit_to_text


def to_text(tree, max_depth=None):
    return fit_to_text(fit_of(tree), max_depth)


def to_dot(tree, max_depth=None):
    return graphs.to_dot(fit_of(tree), max_depth)


def to_mermaid(tree, max_depth=None):
    return graphs.to_mermaid(fit_of(tree), max_depth)


def weather():
    humidity = Split(SplitTest(1, 77.5), 1, manual=True)
    sunny = Draft(class_stats(3, 2), humidity, [Draft(class_stats(0, 2)), Draft(class_stats(3, 0))])
    outlook = Split(SplitTest(0, groups=((0,), (1,), (2,))), "stop")
    root = Draft(
        class_stats(3, 6), outlook, [Draft(class_stats(0, 4)), Draft(class_stats(0, 0)), sunny]
    )
    features = Column("outlook", "text", ("overcast", "rainy", "sunny")), Column("humid", "number")
    return Tree(features, Column("play", "text", ("no", "yes")), freeze(root))


def test_text_gives_ids_counts_and_shares_without_empty_branches():
    assert to_text(weather()).splitlines() == [
        "Shares of play                          rows      no     yes",
        "[0] all rows                               9   33.3%   66.7%",
        "├─ [1] outlook = overcast → yes            4    0%    100%",
        "└─ [3] outlook = sunny (split by hand)     5   60%     40%",
        "   ├─ [4] humid <= 77.5 → yes              2    0%    100%",
        "   └─ [5] humid > 77.5 → no                3  100%      0%",
    ]


@pytest.mark.parametrize("display", [to_text, to_dot, to_mermaid])
def test_max_depth_says_what_it_hides(display):
    shown = display(weather(), 1)
    assert "2 leaves not shown" in shown
    assert "humid" not in shown
    with pytest.raises(UsageError, match="max_depth"):
        display(weather(), -1)


def test_means_stay_apart_when_the_target_is_far_from_zero():
    low, high = (Draft(Stats(1, 1, 0, mean=1e9 + shift)) for shift in (0.25, 0.75))
    stats = Stats(2, 2, 0.0625, mean=1e9 + 0.5, variance=0.0625)
    root = Draft(stats, Split(SplitTest(0, 1.0), 0), [low, high])
    text = to_text(Tree((Column("x", "number"),), Column("y", "number"), freeze(root)))
    assert "→ 1,000,000,000.25 " in text
    assert "→ 1,000,000,000.75 " in text


def test_a_rare_class_does_not_round_away():
    tree = Tree((), Column("y", "text", ("a", "b")), freeze(Draft(class_stats(99_999, 1))))
    assert to_text(tree).split()[-3:] == ["100,000", "99.999%", "0.001%"]


def test_a_share_keeps_two_digits_of_what_is_rare():
    shares = [0, 1e-10, 0.0001, 0.0004, 0.00123, 0.0125001, 0.1, 0.9996, 1 - 1e-10, 1 - 1e-15]
    assert list(map(percent, shares)) == [
        *("0%", "<0.000001%", "0.01%", "0.04%", "0.12%", "1.3%", "10%"),
        *("99.96%", ">99.999999%", "100%"),
    ]


def test_many_classes_and_categories_are_counted_rather_than_listed():
    halves = tuple(range(500)), tuple(range(500, 1000))
    children = [Draft(class_stats(*[1] * 200)) for _ in halves]
    root = Draft(class_stats(*[2] * 200), Split(SplitTest(0, groups=halves), 0), children)
    zips = Column("zip", "text", tuple(f"z{i:03}" for i in range(1000)))
    tree = Tree((zips,), Column("y", "integer", tuple(range(200))), freeze(root))
    line = to_text(tree)
    assert "zip in (z000, z001," in line
    assert "… 480 more)" in line
    assert "200  → 0 0.5%, 1 0.5%," in line
    assert "197 other classes 98.5%" in to_dot(tree).replace("\\n", " ")


def test_a_very_deep_tree_prints_every_node_on_a_short_line():
    tree = chain(1500)
    text = to_text(tree)
    assert {int(found) for found in re.findall(r"\[(\d+)\]", text)} == set(range(3001))
    assert max(map(len, text.splitlines())) <= 100
    assert to_dot(tree).count("->") == to_mermaid(tree).count("-->") == 3000


def test_control_characters_are_spelled_out_and_other_scripts_are_kept():
    assert visible("\x1b[2J\r\n\x9b\u202e\ud800") == r"\x1b[2J\r\n\x9b\u202e\ud800"
    assert visible("Zürich 北京 50%\\ می\u200cخواهم") == "Zürich 北京 50%\\ می\u200cخواهم"


def squeezed(text):
    return "".join(text.split())


def assert_edges_read_as_conditions(tree, edges):
    assert set(edges) == set(range(1, len(tree.nodes)))
    for node_id, label in edges.items():
        whole = squeezed(as_shown(tree, node_id))
        assert whole.startswith(squeezed(label).split("…")[0])
        assert "…" in label or squeezed(label) == whole


@pytest.mark.parametrize("seed", range(40))
def test_awkward_names_stay_text(seed):
    tree = awkward_tree(seed)
    for output in (to_text(tree), to_dot(tree), to_mermaid(tree)):
        assert not any(unicodedata.category(c) in ("Cc", "Zl") for c in output.replace("\n", ""))

    edges = {}
    for line in to_dot(tree).splitlines()[3:-1]:
        statement = r'  n\d+(?: -> n(\d+))? \[label="((?:[^"\\]|\\["\\n])*)"(, fillcolor="#\w+")?];'
        child, label, _ = re.fullmatch(statement, line).groups()
        if child:
            plain = re.sub(r"\\(.)", lambda found: found[1].replace("n", " "), label)
            edges[int(child)] = html.unescape(plain)
    assert_edges_read_as_conditions(tree, edges)

    edges = {}
    words = r'"((?:[\w ,.=()-]|#\d+;|<br/>)+)"'
    for line in to_mermaid(tree).splitlines()[1:]:
        if edge := re.fullmatch(rf"  n\d+ -->\|{words}\| n(\d+)", line):
            label = edge[1].replace("<br/>", " ")
            edges[int(edge[2])] = re.sub(r"#(\d+);", lambda found: chr(int(found[1])), label)
        else:
            assert re.fullmatch(rf"  n\d+\[{words}]|  style n\d+ [\w:#,]+", line)
    assert_edges_read_as_conditions(tree, edges)
