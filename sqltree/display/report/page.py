"""A model as one HTML page that loads nothing."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import jinja2

from sqltree.core.decisions import with_positive
from sqltree.core.errors import UsageError
from sqltree.core.figures import counted, visible
from sqltree.core.fit import AnyFit, EnsembleFit, Fit
from sqltree.core.members import check_predicts_target
from sqltree.core.scorecard import Card, card_of
from sqltree.display import charts
from sqltree.display.dependence import by_importance, dependence_chart
from sqltree.display.outline import count_leaves
from sqltree.display.report import drift, leaves, scores
from sqltree.display.report.explorer import explore_ensemble, explore_tree
from sqltree.display.report.gathering import Measurements, Survey
from sqltree.display.report.parts import Cell, Section
from sqltree.display.report.verdict import judge
from sqltree.display.scorecard import Sheet
from sqltree.display.wording import Wording
from sqltree.drawing.shapes import FAINT, INK, MUTED, PAPER, RULE
from sqltree.system.files import whole_or_absent
from sqltree.system.origin import Origin

_ALGORITHMS = {"cart": "CART", "c45": "C4.5", "id3": "ID3"}
_INKS = {"ink": INK, "muted": MUTED, "rule": RULE, "faint": FAINT, "paper": PAPER}
_DEPENDENCE_CHARTS = 6


def write_report(
    fit: AnyFit, path: Path, source: Any, by: str | None, where: str | None, positive: Any
) -> None:
    if source is None and by is not None:
        raise UsageError("by names a column of the source. Give a source too.")
    if source is None and where is not None:
        raise UsageError("where picks rows of the source. Give a source too.")
    if source is not None:
        check_predicts_target(fit)
    shown = with_positive(fit, positive)
    survey = None if source is None else Survey(fit, source, where)
    measured = [survey.origin] if survey else []
    with whole_or_absent(path, Origin.of_training(fit.provenance), *measured) as temporary:
        found = survey.measure(by, where, positive) if survey else None
        temporary.write_text(_page(shown, found), encoding="utf-8")


def _page(fit: AnyFit, found: Measurements | None) -> str:
    if card := card_of(fit):
        own = _of_card(card)
    else:
        own = _of_tree(fit, found) if isinstance(fit, Fit) else _of_ensemble(fit)
    if found and found.scores:
        own["before"].insert(0, scores.comparison(found.scores))
        own["after"] += scores.details(found.scores.here)
    if found:
        own["after"].append(drift.section(fit, found))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sqltree.display.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    template = environment.get_template("report.html")
    return template.render(own, verdict=judge(fit, found), inks=_INKS)


def _of_tree(fit: Fit, found: Measurements | None) -> dict[str, Any]:
    """The title and facts, the explorer, and the sections before and after it."""
    say = Wording(fit)
    after = [leaves.overview(say)]
    if found and found.leaf_checks is not None:
        after.append(leaves.validation(say, found.leaf_checks))
    pruning = [] if fit.pruning is None else [charts.pruning_curve(fit)]
    title = "Importance and pruning" if pruning else "Importance"
    after.append(Section("charts", title, charts=[charts.importance(fit), *pruning]))
    return {
        "title": say.title,
        "facts": [
            f"{_ALGORITHMS[fit.options.algorithm]} {_task(fit)}",
            counted(fit.n_rows, "training row", "training rows"),
            counted(count_leaves(fit.tree), "leaf", "leaves"),
            f"depth {fit.tree.depth}",
        ],
        "before": [],
        "explorer": explore_tree(say),
        "after": after,
    }


def _of_ensemble(fit: EnsembleFit) -> dict[str, Any]:
    predictor = fit.predictor
    curve = [charts.learning_curve(fit)] if charts.has_losses(fit) else []
    title = "Importance and learning" if curve else "Importance"
    before = [Section("charts", title, charts=[charts.importance(fit), *curve])]
    if features := by_importance(predictor)[:_DEPENDENCE_CHARTS]:
        note = (
            "The prediction as one of the most important features is set to each of its values, "
            "averaged over the training rows. It describes the model, and not what changing the "
            "feature would cause."
        )
        if fit.profiles:
            note += " Grey bars show where the rows lie: where they are few, the line says little."
        drawn = [dependence_chart(fit, feature) for feature in features]
        before.append(Section("dependence", "Partial dependence", [note], drawn))
    kind = "Random forest" if predictor.combine == "mean" else "Boosted trees"
    return {
        "title": f"{kind} for {visible(predictor.target.name)}",
        "facts": [
            _task(fit).capitalize(),
            counted(fit.n_rows, "training row", "training rows"),
            counted(len(predictor.trees), "tree", "trees"),
            f"depth up to {max(tree.depth for tree in predictor.trees)}",
        ],
        "before": before,
        "explorer": explore_ensemble(fit),
        "after": [],
    }


def _of_card(card: Card) -> dict[str, Any]:
    """Its table is the whole model, so it needs no trees and no charts of dependence."""
    sheet, fit = Sheet(card), card.fit
    return {
        "title": sheet.title,
        "facts": [
            _task(fit).capitalize(),
            counted(fit.n_rows, "training row", "training rows"),
            *card.size_in_words,
        ],
        "sheet": sheet,
        "cell": Cell,
        "before": [],
        "explorer": None,
        "after": [Section("charts", "Importance", charts=[charts.importance(fit)])],
    }


def _task(fit: AnyFit) -> str:
    return "regression" if fit.predictor.is_regression else "classification"
