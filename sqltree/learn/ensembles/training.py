"""From a source and options to a fitted forest, boosted model or scorecard."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from sqltree.core.fit import EnsembleFit
from sqltree.core.options import Options, Resources
from sqltree.data.schema import training_data
from sqltree.data.sources import open_source
from sqltree.engines.base import Engine
from sqltree.learn.methods.boosting import boost_trees
from sqltree.learn.methods.random_forest import grow_forest
from sqltree.learn.methods.scorecard import fit_scorecard
from sqltree.learn.provenance import provenance
from sqltree.learn.training import validation_source
from sqltree.sql import Sql
from sqltree.system.progress import reporting


def fit_ensemble(
    source: object,
    target: str,
    options: Options,
    resources: Resources,
    validation: object,
    assess: Callable[[EnsembleFit, Engine, Sql, Sql | None], EnsembleFit],
) -> EnsembleFit:
    """`assess` is given scored training rows, and any out of bag, while they are in the engine."""
    deadline = time.monotonic() + (options.time_limit or math.inf)
    with ExitStack() as stack:
        update = stack.enter_context(reporting(resources, "Training"))
        dataset = stack.enter_context(open_source(source, resources))
        holds_out = options.validates and validation is None
        data, options, summary = training_data(dataset, options, target, holds_out=holds_out)
        held_out = None
        if options.ensemble == "forest":
            fit, scored, left_out = grow_forest(data, options, deadline, update)
        else:
            held_out = stack.enter_context(validation_source(validation, data, options, resources))
            if options.ensemble == "scorecard":
                fit, scored = fit_scorecard(data, options, held_out, update)
            else:
                fit, scored = boost_trees(data, options, held_out, deadline, update)
            left_out = None
        origin = provenance(source, data, options, validation=held_out[0] if held_out else None)
        fit = replace(fit, summary=(*summary, *fit.summary), provenance=origin)
        fit = replace(fit, predictor=replace(fit.predictor, exposure=data.exposure))
        return assess(fit, data.engine, scored, left_out)
