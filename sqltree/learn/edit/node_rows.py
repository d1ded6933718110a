"""A node of a finished tree, together with the rows of a source that reach it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral

from sqltree.core.errors import DataError, UsageError, notice
from sqltree.core.fit import Fit
from sqltree.core.options import Options, Resources
from sqltree.core.tree import Draft, Tree, thaw
from sqltree.data.dataset import TrainingData
from sqltree.data.schema import labelled_data
from sqltree.data.sources import open_source
from sqltree.learn.growth.frontier import OpenNode
from sqltree.learn.growth.limits import UNBOUNDED
from sqltree.learn.growth.monotone import child_bounds
from sqltree.learn.growth.trees import Origin, open_roots
from sqltree.learn.problem import Problem
from sqltree.learn.work.partition import Partition, partition_of
from sqltree.learn.work.replay import recount, send_down


def checked_node(tree: Tree, node_id: object) -> int:
    if (
        not isinstance(node_id, Integral)
        or isinstance(node_id, bool)
        or not 0 <= int(node_id) < len(tree.nodes)
    ):
        raise UsageError(
            f"There is no node {node_id!r}: this tree's nodes are 0 to {len(tree.nodes) - 1}. "
            "Print the model to see them; every edit renumbers them."
        )
    return int(node_id)


def unreached(node_id: int) -> DataError:
    return DataError(f"No row of the source reaches node {node_id}. Choose another node.")


@contextmanager
def rows_for(
    fit: Fit,
    source: object,
    options: Options,
    resources: Resources,
    only: Sequence[int] | None = None,
) -> Iterator[TrainingData]:
    """A source read as the tree's columns. With `only`, the other features need not be there."""
    tree = fit.tree
    needed = range(len(tree.features)) if only is None else only
    columns = [tree.features[position] for position in needed]
    expected = [*tree.features, tree.target, *filter(None, [fit.exposure])]
    with open_source(source, resources, expected=expected) as dataset:
        if only is not None:  # so few columns are cheap to copy, and the source is scanned once
            dataset.slow_to_scan = True
        data = labelled_data(dataset, columns, tree.target, options)
        if only is not None:
            rows = data.engine.render("learn/work/renumber", data=data, positions=only)
            single = frozenset(only[place] for place in data.single_precision)
            data = replace(data, rows=rows, features=tree.features, single_precision=single)
        yield data


@dataclass(frozen=True)
class NodeRows:
    root: Draft  # an editable copy of the tree
    node: Draft
    problem: Problem  # on the node's rows
    origin: Origin
    is_training_data: bool  # as far as the counts along the path can tell

    @classmethod
    def find(
        cls, tree: Tree, drafts: Sequence[Draft], node_id: int, problem: Problem
    ) -> NodeRows | None:
        """None if no row reaches the node. `drafts` are the editable copies of the tree's nodes."""
        ids = [node_id]
        while (parent := tree.nodes[ids[-1]].parent) is not None:
            ids.append(parent)
        path = [Draft(drafts[node_id].stats)]
        for child_id, parent_id in itertools.pairwise(ids):
            parent_node = tree.nodes[parent_id]
            children = [
                path[-1] if child == child_id else Draft(drafts[child].stats)
                for child in parent_node.children
            ]
            path.append(Draft(parent_node.stats, parent_node.split, children))
        partition = partition_of(problem.work, keeps_parts=True)
        arrivals = send_down(partition, problem.statistics, [path[-1]])
        reached = arrivals.reached
        if path[0] not in reached or not reached[path[0]].n_stored:
            partition.release()
            return None
        work = partition.work_table_of(arrivals.numbers[path[0]], reached[path[0]].n_stored)
        partition.release()
        bounds = UNBOUNDED
        for step, below in zip(path[:0:-1], path[-2::-1], strict=True):
            assert step.split is not None
            stats = [reached[child].stats for child in step.children]
            inherited = child_bounds(bounds, step.split, stats, problem.rules)
            bounds = inherited[step.children.index(below)]
        origin = Origin(problem, reached[path[-1]], len(path) - 1, bounds)
        is_same = all(reached[step].stats == step.stats for step in path)
        return cls(drafts[0], drafts[node_id], problem.on(work), origin, is_same)

    @classmethod
    def at(cls, tree: Tree, node_id: int, problem: Problem) -> NodeRows:
        found = cls.find(tree, thaw(tree.nodes), node_id, problem)
        if found is None:
            raise unreached(node_id)
        return found

    def opened(self) -> tuple[Partition, OpenNode]:
        """The node, ready to be searched and split."""
        partition = partition_of(self.problem.work)
        (node,) = open_roots(self.problem, partition, origin=self.origin)
        node.tree.root = node.draft = self.node
        return partition, node

    def make_counts_agree(self) -> None:
        """After an edit on other rows than training's, count the whole tree on those rows."""
        if self.is_training_data:
            return
        before, now = self.root.stats.n, self.origin.whole.stats.n
        if round(before) != round(now):
            notice(
                f"The source has {now:,.0f} rows where the model had {before:,.0f}, "
                "so all counts and predictions now come from the source."
            )
        recount(self.origin.problem.work, self.problem.statistics, self.root)
