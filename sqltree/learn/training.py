"""From a source and options to a fitted tree."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from sqltree.core.fit import Fit
from sqltree.core.options import Options, Resources
from sqltree.data.dataset import TrainingData
from sqltree.data.schema import labelled_data, training_data
from sqltree.data.sources import open_source
from sqltree.learn.groups import grouped_tree
from sqltree.learn.missing import with_missing_counts
from sqltree.learn.profile import profiles
from sqltree.learn.provenance import provenance
from sqltree.learn.prune.plan import default_rivals
from sqltree.learn.single import ValidationData, pose_with_plan, sized_tree
from sqltree.learn.work.table import work_table
from sqltree.learn.work.weights import weigh
from sqltree.system.progress import reporting


def fit_tree(
    source: object, target: str, options: Options, resources: Resources, validation: object = None
) -> Fit:
    with ExitStack() as stack:
        update = stack.enter_context(reporting(resources, "Training"))
        dataset = stack.enter_context(open_source(source, resources))
        holds_out = options.validates and validation is None
        data, options, summary = training_data(dataset, options, target, holds_out=holds_out)
        if options.rivals is None:
            options = replace(options, rivals=default_rivals(data.n_rows, len(data.features)))
            if not options.rivals:
                summary.append("To save time on this much data, no rival splits are kept (rivals).")
        held_out = stack.enter_context(validation_source(validation, data, options, resources))
        judged = held_out[0] if held_out else None
        if options.by is not None:
            fit = grouped_tree(data, options, held_out, update)
            work = work_table(data, weigh(data, options), may_bin=False)
            origin = provenance(source, data, options, work, validation=judged)
        else:
            problem, plan = pose_with_plan(data, options, held_out is not None)
            work = problem.work
            origin = provenance(source, data, options, work, validation=judged)
            update(0.2)
            fit = sized_tree(problem, plan, held_out, lambda done: update(0.2 + 0.75 * done))
        fit = replace(with_missing_counts(fit, data), profiles=profiles(work, options))
    return replace(fit, summary=(*summary, *fit.summary), provenance=origin, exposure=data.exposure)


@contextmanager
def validation_source(
    source: object,
    trained: TrainingData,
    options: Options,
    resources: Resources,
) -> Iterator[ValidationData | None]:
    """Checks the source at once, and gives its rows with the options that apply to them."""
    if source is None:
        yield None
        return
    features, target = trained.features, trained.target
    expected = [*features, target, *filter(None, [trained.exposure])]
    with open_source(source, resources, expected=expected) as dataset:

        def if_there(column: str | None) -> str | None:
            return column if column and dataset.has(column) else None

        own = replace(
            options.at_random,
            where=None,
            weight=if_there(options.weight),
            frequency=if_there(options.frequency),
        )
        yield labelled_data(dataset, features, target, own), own
