"""The query that scores rows: by nested CASE for a small model, by lookups for a large one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from sqltree.core.columns import Column
from sqltree.core.options import Resources
from sqltree.core.predictor import Predictor
from sqltree.core.scorecard import Card
from sqltree.core.tree import Tree
from sqltree.data.dataset import Dataset
from sqltree.data.exposure import check_exposure
from sqltree.data.sources import open_source
from sqltree.engines.connect import DEFAULT_RESOURCES
from sqltree.predict.answers import InColumns, with_columns
from sqltree.predict.formulas import Formulas, is_slow_as_case
from sqltree.predict.points import POINTS, with_points
from sqltree.sql import Dialect, Sql, capabilities, identifier, render
from sqltree.sql.rendering import Macros

_NODE_ID = Sql("node_id")
_NESTED_DEPTH = 40
_SMALL_TREE = 255  # CASE is slow to plan, but scores such trees three times as fast as lookups do


@contextmanager
def opened_for(
    predictor: Predictor, source: object, resources: Resources = DEFAULT_RESOURCES
) -> Iterator[Dataset]:
    """A source whose every row is to get a prediction."""
    expected = (*predictor.features, *predictor.inputs)
    with open_source(source, resources, expected=expected) as dataset:
        check_exposure(dataset, predictor.exposure)
        yield dataset


def scored(
    dataset: Dataset,
    predictor: Predictor,
    extra: Sequence[Column] = (),
    with_inputs: bool = False,
    where: str | None = None,
    card: Card | None = None,
) -> Sql:
    """The `scoring_query` of a dataset, with the columns of `feature_rows` and a card's points."""
    rows, carried = feature_rows(dataset, predictor, extra, where, with_inputs)
    engine, in_bulk = dataset.engine, False
    if card:
        rows, carried = with_points(card, engine.dialect, rows), [*carried, POINTS]
    many_rows = capabilities(engine.dialect).case_pays_from_rows
    if many_rows and not _can_nest(predictor, engine.dialect, copies=1):
        small = all(
            len(t.nodes) <= _SMALL_TREE and t.depth <= _NESTED_DEPTH for t in predictor.trees
        )
        in_bulk = small and bool(engine.run("predict/beyond", rows=rows, count=many_rows))
    return scoring_query(predictor, engine.dialect, rows, carried, in_bulk)


def feature_rows(
    dataset: Dataset,
    predictor: Predictor,
    extra: Sequence[Column],
    where: str | None,
    with_inputs: bool = False,
) -> tuple[Sql, list[Sql]]:
    """The rows to score, and their other columns: `extra` as `e0`, ..., the inputs as `i0`, ..."""
    dialect = dataset.engine.dialect
    rows = dataset.read([*predictor.inputs, *extra], where=where, with_inputs=with_inputs)
    extras = [f"e{place}" for place in range(len(extra))]
    inputs = [f"i{place}" for place in range(len(dataset.names)) if with_inputs]
    names = [*input_names(predictor), *extras]
    columns = {name: Sql(f"v{place}") for place, name in enumerate(names)}
    rows = with_columns(dialect, rows, {**columns, "present": 1}, list(map(Sql, inputs)))
    return rows, [identifier(name, dialect) for name in (*extras, *inputs)]


def input_names(predictor: Predictor) -> list[str]:
    """What `scoring_query` calls the predictor's `inputs`."""
    features = [f"v{feature}" for feature in predictor.used_features]
    return [*features, "exposure"] if predictor.exposure else features


def scoring_query(
    predictor: Predictor, dialect: Dialect, rows: Sql, carried: Sequence[Sql], in_bulk: bool = False
) -> Sql:
    """One row per row of `rows`, in order: `carried`, `node_id`, `predicted` and `p0`, `p1`, ...

    `rows` holds the `input_names`. `predicted` is a class code or the value: the central quantile,
    or the rate `p0` times the exposure. `node_id` is 0 for an ensemble.
    """
    kept = [*carried, Sql("exposure")] if predictor.exposure else carried
    tree = predictor.only_tree
    rows = _routed(predictor, dialect, rows) if tree else rows
    if not tree or tree.spreads:
        rows = with_outputs(predictor, dialect, rows, kept, in_bulk)
        return with_predicted(predictor, dialect, rows, carried)
    write, kept = Macros("predict/expressions", dialect), [*kept, _NODE_ID]
    columns = {f"p{at}": write.value_by_node(v) for at, v in enumerate(_values_by_node(tree))}
    if tree.is_regression:
        rows = with_columns(dialect, rows, columns, kept)
        return with_predicted(predictor, dialect, rows, carried)
    codes = [tree.predicted_class(node_id) for node_id in range(len(tree.nodes))]
    return with_columns(dialect, rows, columns | {"predicted": write.class_by_node(codes)}, kept)


def with_outputs(
    predictor: Predictor, dialect: Dialect, rows: Sql, carried: Sequence[Sql], in_bulk: bool = False
) -> Sql:
    """The `carried` columns, `node_id`, and what the link makes of the scores: `p0`, `p1`, ..."""
    rows = _with_scores(predictor, dialect, rows, carried, in_bulk)
    answers = InColumns(predictor, dialect, predictor.link, rows, "s")
    outputs = {f"p{place}": answers.output(place) for place in range(predictor.n_outputs)}
    return answers.query(carried, {"node_id": _NODE_ID if predictor.only_tree else 0, **outputs})


def with_predicted(
    predictor: Predictor, dialect: Dialect, rows: Sql, carried: Sequence[Sql]
) -> Sql:
    """Adds `predicted` to rows with `node_id`, `p0`, `p1`, ... and any `exposure`."""
    answers = InColumns(predictor, dialect, "identity", rows, "p")
    places = range(predictor.n_outputs)
    output = answers.quantile if predictor.is_regression else answers.score
    columns = {f"p{place}": output(place) for place in places}
    predicted = output(predictor.central) if predictor.is_regression else answers.chosen(places)
    if predictor.exposure:
        predicted = answers.write.exposed(predicted, Sql("exposure"))
    return answers.query([*carried, _NODE_ID], columns | {"predicted": predicted})


def in_shares(
    dataset: Dataset, predictor: Predictor, extra: Sequence[Column], where: str | None
) -> Sql:
    """One row per input row and node of a single tree in which a `share` of it ends."""
    dialect = dataset.engine.dialect
    rows, carried = feature_rows(dataset, predictor, extra, where=where)
    return _parts(predictor, dialect, _routed(predictor, dialect, rows), carried)


def _routed(predictor: Predictor, dialect: Dialect, rows: Sql) -> Sql:
    """Adds `node_id`: the deepest node of a single tree that the row reaches whole."""
    if not _can_nest(predictor, dialect, copies=1):
        return render("predict/stepped", dialect, rows=rows, predictor=predictor, scores=False)
    node_id = Formulas(predictor, dialect, "prepared").by_node(int)
    return with_columns(dialect, rows, {"node_id": node_id})


def _with_scores(
    predictor: Predictor, dialect: Dialect, rows: Sql, carried: Sequence[Sql], in_bulk: bool
) -> Sql:
    """Adds the scores `s0`, `s1`, ..."""
    copies = predictor.width + predictor.spreads
    if _can_nest(predictor, dialect, copies) or (in_bulk and copies == 1):
        formulas, places = Formulas(predictor, dialect, "prepared"), range(len(predictor.baseline))
        return with_columns(dialect, rows, {f"s{place}": formulas.score(place) for place in places})
    if not predictor.spreads:
        return render("predict/stepped", dialect, rows=rows, predictor=predictor, scores=True)
    numbered = render("engine/table", dialect, parts=[Sql("sqltree_numbered")])
    features = [identifier(f"v{feature}", dialect) for feature in predictor.used_features]
    return render(
        "predict/pooled",
        dialect,
        routed=rows,
        kept=[*carried, *features, _NODE_ID],
        parts=_parts(predictor, dialect, numbered, [Sql("row_id")]),
        values=_values_by_node(predictor.trees[0]),
    )


def _parts(predictor: Predictor, dialect: Dialect, routed: Sql, carried: Sequence[Sql]) -> Sql:
    steps = predictor.steps
    spreads = [(step, *part) for step, parts in steps.spreading.items() for part in parts]
    counts = (len(steps.spreading.get(step, ())) for step in range(len(steps.column)))
    return render(
        "predict/parts",
        dialect,
        routed=routed,
        predictor=predictor,
        carried=carried,
        spreads=list(zip(*spreads, strict=True)),
        starts=list(accumulate(counts, initial=0)),
        is_last=[
            int(column == steps.n_columns and step not in steps.spreading)
            for step, column in enumerate(steps.column)
        ],
    )


def _values_by_node(tree: Tree) -> list[tuple[float, ...]]:
    return list(zip(*map(tree.values, range(len(tree.nodes))), strict=True))


def _can_nest(predictor: Predictor, dialect: Dialect, copies: int) -> bool:
    nodes = sum(len(tree.nodes) - 1 for tree in predictor.trees)
    depth = max(tree.depth for tree in predictor.trees)
    is_small = depth <= _NESTED_DEPTH and nodes * copies <= capabilities(dialect).most_nodes_as_case
    return is_small and not is_slow_as_case(predictor, dialect)
