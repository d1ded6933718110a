"""A model as a Python module of plain if and else, which needs only the standard library."""

from __future__ import annotations

import ast
import inspect
import math
from collections.abc import Iterator
from types import ModuleType

from sqltree.core import cell_reader, runtime
from sqltree.core.conditions import placed
from sqltree.core.predictor import Predictor
from sqltree.core.tree import Split, Test, Tree
from sqltree.export import branches

_HEADING = '''"""A model of decision trees, exported by sqltree.

It has predict(row), predict_proba(row) and, for a single tree, apply(row), which gives a node's id.
A row maps the names in FEATURES to values. An absent key, None, NaN and infinities are missing.
{}"""'''
_DERIVED = """
Those in DERIVED come from related tables, which this module does not read: a row must hold them
by name, already worked out. The SELECT of to_sql(table=...) starts from the raw tables.
"""
_DEEPEST = 30  # Python allows 100 indents, so deeper nodes go on in a function of their own
_LONGEST_ELIF = 10  # each elif nests too


def to_python(predictor: Predictor) -> str:
    """Users' names and values appear only as literals, written by `repr`."""
    ends, spreading, functions, roots = {}, {}, [], [0]
    for tree in predictor.trees:
        root, starts = roots[-1], [0]
        roots.append(root + len(tree.nodes))
        functions += [_function(tree, root, start, starts) for start in starts]
        for node_id, node in enumerate(tree.nodes):
            if node.split is None or node.split.missing == "stop":
                ends[root + node_id] = repr(tree.values(node_id))
            elif node.split.missing == "spread":
                spreading[node_id] = _shared_out(tree, node_id)
    exposure, features = predictor.exposure, predictor.inputs
    derived = [column.name for column in features if column.derivation]
    constants = [
        f"_RECIPE = {predictor.recipe!r}",
        "CLASSES, QUANTILES = _RECIPE.classes, list(_RECIPE.quantiles)",
        f"EXPOSURE = {exposure and exposure.name!r}  # the key that multiplies the value",
        f"_TREES = [{', '.join(f'_node_{root}' for root in roots[:-1])}]",
        _mapping("FEATURES", {column.name: repr(column.kind) for column in features}),
        f"DERIVED = {derived!r}  # the features that come from related tables",
        _mapping("_READERS", {column.name: repr(column.reader) for column in features}),
        "# Per node in which a row can end: the class probabilities, or the value.",
        _mapping("_ENDS", ends),
        "# Per node that shares out a row which it cannot place: each way on, and its share.",
        _mapping("_SPREAD", spreading),
        "_MODEL = Branches(_RECIPE, _TREES, _ENDS, _SPREAD, _READERS, EXPOSURE, DERIVED)",
        "predict, predict_proba = _MODEL.predict, _MODEL.predict_proba",
        *["apply = _MODEL.apply"] * bool(predictor.only_tree),
    ]
    copied = _copied(cell_reader, runtime, branches)
    heading = _HEADING.format(_DERIVED if derived else "")
    return "\n\n\n".join([heading, *copied, *functions, "\n".join(constants)]) + "\n"


def _copied(*modules: ModuleType) -> list[str]:
    """What the modules import from elsewhere, and then the rest of each one's source."""
    imports, bodies = [], []
    for module in modules:
        source = inspect.getsource(module)
        found = [n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom)]
        imports += [line for line in map(ast.unparse, found) if "sqltree" not in line]
        bodies.append("\n".join(source.split("\n")[found[-1].end_lineno :]).strip())
    return ["\n".join(dict.fromkeys(imports)), *bodies]


def _mapping(name: str, entries: dict[int, str] | dict[str, str]) -> str:
    lines = "".join(f"\n    {key!r}: {source}," for key, source in entries.items())
    return f"{name} = {{{lines}\n}}" if lines else f"{name} = {{}}"


def _shared_out(tree: Tree, node_id: int) -> str:
    parts = zip(tree.branch_shares(node_id), tree.nodes[node_id].children, strict=True)
    listed = (f"({_goal(tree, 0, child)}, {share!r})" for share, child in parts if share)
    return f"[{', '.join(listed)}]"


def _goal(tree: Tree, root: int, node_id: int) -> str:
    """Nodes are numbered through all trees, so this tree's start at `root`."""
    return str(root + node_id) if tree.nodes[node_id].is_leaf else f"_node_{root + node_id}"


def _function(tree: Tree, root: int, start: int, starts: list[int]) -> str:
    """A function that returns a node id, or the function to go on with, added to `starts`."""

    def lines(node_id: int, level: int, apart: bool = False) -> Iterator[str]:
        node, indent = tree.nodes[node_id], "    " * level
        split = node.split
        if split is None or apart or level > _DEEPEST:
            starts.extend([node_id] if split else [])
            yield f"{indent}return {_goal(tree, root, node_id)}"
            return
        if split.surrogates:
            yield f"{indent}branch = {_chosen_branch(tree, split)}"
        tested = [branch for branch in range(len(node.children)) if branch != split.missing]
        for place, branch in enumerate(tested):
            test = f"branch == {branch}" if split.surrogates else _test(tree, split.test, branch)
            keyword = "elif" if place and len(tested) <= _LONGEST_ELIF else "if"
            yield f"{indent}{keyword} {test}:"
            yield from lines(node.children[branch], level + 1, apart=split.missing == "spread")
        yield indent + ("else:" if tested else "if True:")
        if isinstance(split.missing, int):
            yield from lines(node.children[split.missing], level + 1)
        else:
            yield f"{indent}    return {root + node_id}"

    return "\n".join([f"def _node_{root + start}(x):", *lines(start, 1)])


def _chosen_branch(tree: Tree, split: Split) -> str:
    arms = (
        f"{branch} if {_test(tree, test, branch)} else "
        for test in split.tests
        for branch in range(test.n_branches)
    )
    return "".join(arms) + "None"


def _test(tree: Tree, test: Test, branch: int) -> str:
    """A missing number is NaN, which fails every comparison."""
    column, span = tree.features[test.feature], placed(test, branch)
    value = f"x[{column.name!r}]"
    if not span.has_values:
        return "False"
    if span.codes is not None:
        levels = [repr((column.levels or ())[code]) for code in sorted(span.codes)]
        return f"{value} in {{{', '.join(levels)}}}" if levels[1:] else f"{value} == {levels[0]}"
    if span.lower > -math.inf:
        return f"{value} > {span.lower!r}"
    return f"{value} <= {span.upper!r}" if span.upper < math.inf else f"not math.isnan({value})"
