"""The rules of the verdict, which are the same for every model. docs/evaluating.md sums them up.

A difference counts only if it is both beyond chance and large enough to matter. The `verdicts`
case of the benchmarks measures how often each rule holds where it should, and where it should not.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist

from sqltree.assess.evidence import Estimate, Level
from sqltree.assess.results import named
from sqltree.core.figures import number, percent, visible
from sqltree.core.fit import AnyFit
from sqltree.core.values import labels
from sqltree.display.report.gathering import Scores
from sqltree.display.report.parts import Tone

_FEWEST_ROWS = 30
_SURE_LEAD, _SURE_FAULT = 2, 3  # standard errors; several faults are looked for, so they need more
_RISE_OF_LOSS, _RISE_OF_LEAD = 0.1, 0.2  # a loss is worse by this share of either
_ODDS_OF_CLASS, _ODDS_OF_TAIL, _RATIO_OF_MEANS, _BIAS_OF_RMSE = 1.2, 1.5, 1.1, 0.2
_SLOPE = 1.5
_LEAD_OVERFITTED = 1 / 3  # of its lead on the training rows, a model that overfits loses more
# A leaf fits as much noise as about so many free numbers, since its cuts were searched for too.
_FREEDOM_OF_A_LEAF = 8
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Rule:
    words: str  # for the headline
    tone: Tone
    # Whether it holds: true, or else a sentence with the figures.
    test: Callable[[AnyFit, Scores], str | bool]


def _has_seen_the_rows(fit: AnyFit, scores: Scores) -> str | bool:
    if seen := scores.overlap:
        some = "These rows" if seen.share > 0.95 else f"About {seen.share:.0%} of these rows"
        return (
            f"{some} equal the model's {seen.role} rows, in every feature and the target. They "
            "flatter it, and so do the scores below. Give other rows, or pick them with where."
        )
    # A model of the first releases has no provenance.
    training, loss = scores.reference.training, scores.evidence.loss.value
    is_alike = training is not None and math.isclose(loss, training, rel_tol=1e-6)
    return not fit.provenance and scores.here.n == fit.n_rows and is_alike


def _never_varies(_: AnyFit, scores: Scores) -> bool:
    return scores.here.auc is None and scores.here.r2 is None


def _has_no_loss(_: AnyFit, scores: Scores) -> bool:
    return scores.here.loss is None


def _is_no_better(_: AnyFit, scores: Scores) -> bool:
    has_rows, lead = scores.here.n >= _FEWEST_ROWS, scores.evidence.lead.value
    return has_rows and lead <= _ROUNDING * scores.constant["loss"] and not _ranks(scores)


def _has_too_few_rows(_: AnyFit, scores: Scores) -> bool:
    lead = scores.evidence.lead
    leads = lead.value > _SURE_LEAD * lead.error or _ranks(scores)
    return scores.here.n < _FEWEST_ROWS or not leads


def _only_ranks(_: AnyFit, scores: Scores) -> bool:
    """A few rows in pure leaves can sway the log loss, so the Brier score has a say."""
    return scores.evidence.lead.value <= 0 and scores.here["brier"] >= scores.constant["brier"]


def _ranks(scores: Scores) -> bool:
    """Whether AUC is beyond what chance gives (Mann and Whitney)."""
    here, n = scores.here, scores.evidence.n
    if here.auc is None:
        return False
    totals = here["confusion"].sum(axis=1)
    share = (totals.max() if here.positive is None else totals[here.positive]) / totals.sum()
    return bool(here.auc - 0.5 > _SURE_LEAD * math.sqrt((n + 1) / (12 * share * (1 - share))) / n)


def _overfits_unchecked(fit: AnyFit, scores: Scores) -> str | bool:
    """Nothing was held out, and its leaves explain most of the rise."""
    reference = scores.reference
    if reference.held_out is not None or reference.training is None:
        return False
    leaves = sum(len(tree.leaves) for tree in fit.predictor.trees) / fit.predictor.turns
    fitted = _FREEDOM_OF_A_LEAF * leaves / fit.n_rows
    explained = reference.training * 2 * fitted / (1 - fitted) if fitted < 1 else math.inf
    rise = scores.evidence.loss.value - reference.training
    if explained < rise / 2 or not _has_risen(scores, reference.training, fit.n_rows):
        return False
    return f"{_overfitting(scores)} A smaller model, or one sized by validation, may do better."


def overfitting(fit: AnyFit, scores: Scores) -> str | None:
    """Of a model whose validation knew as much. That is worth saying, but nothing has changed."""
    training, evidence = scores.reference.training, scores.evidence
    if training is None or scores.reference.held_out is None or _is_weaker(fit, scores):
        return None
    lost = evidence.loss.value - training > _LEAD_OVERFITTED * (evidence.constant_loss - training)
    if not (lost and _has_risen(scores, training, fit.n_rows)):
        return None
    return f"{_overfitting(scores)} Validation foresaw that."


def _overfitting(scores: Scores) -> str:
    reference = scores.reference
    return (
        f"It overfits: its {reference.measure.words} is {number(reference.training or 0, 3)} on "
        f"the rows that it learned from, and {number(scores.evidence.loss.value, 3)} here."
    )


def _is_weaker(fit: AnyFit, scores: Scores) -> str | bool:
    reference, loss = scores.reference, scores.evidence.loss.value
    before = reference.expected
    if before is None or not _has_risen(scores, before, reference.n):
        return False
    rise = f", a rise of {loss / before - 1:.0%}" if before else ""
    return not _overfits_unchecked(fit, scores) and (
        f"Its {reference.measure.words} was {number(before, 3)} {reference.setting}, and is "
        f"{number(loss, 3)} here{rise}."
    )


def _has_risen(scores: Scores, before: float, n_before: float) -> bool:
    evidence, loss = scores.evidence, scores.evidence.loss
    if loss.value <= before + _ROUNDING * evidence.constant_loss:
        return False
    # The earlier rows are taken to have scattered as these do, in proportion to their loss.
    error = loss.error * math.hypot(1, before / loss.value * math.sqrt(evidence.n / n_before))
    least = min(_RISE_OF_LOSS * before, _RISE_OF_LEAD * abs(evidence.constant_loss - before))
    return loss.value - before > max(_SURE_FAULT * error, least)


def _is_off(fit: AnyFit, scores: Scores) -> str | bool:
    levels, slopes = scores.evidence.levels, scores.evidence.slopes
    sure = _sure_of_one_in(len(levels))
    off = [
        level
        for level in levels
        if abs(level.observed - level.predicted) > sure * level.error and _matters(fit, level)
    ]
    sentences = [
        *dict.fromkeys(_level_in_words(fit, scores, level) for level in off),
        *_slopes_in_words([s for s in slopes if abs(s.value - 1) > sure * s.error]),
    ]
    lead = scores.evidence.lead
    if not sentences and _ranks(scores) and -lead.value > _SURE_FAULT * lead.error:
        return "It is too sure of some rows, which makes its log loss worse than the constant's."
    return " ".join(sentences)


def _sure_of_one_in(n_tests: int) -> float:
    """The standard errors that chance passes as seldom in any of so many tests as in one."""
    return -NormalDist().inv_cdf(NormalDist().cdf(-_SURE_FAULT) / n_tests)


def _matters(fit: AnyFit, level: Level) -> bool:
    low, high = sorted((level.observed, level.predicted))
    if fit.predictor.n_classes or fit.loss.quantiles:
        odds = _ODDS_OF_TAIL if fit.loss.quantiles else _ODDS_OF_CLASS
        return high * (1 - low) > odds * low * (1 - high)
    if fit.loss.power:
        return high > _RATIO_OF_MEANS * low
    return high - low > max(_BIAS_OF_RMSE * level.spread, _ROUNDING * abs(high))


def _level_in_words(fit: AnyFit, scores: Scores, level: Level) -> str:
    predictor = fit.predictor
    if fit.loss.quantiles:
        quantile = fit.loss.quantiles[level.place]
        covered = percent(scores.here._coverages()[quantile])
        return f"Its {quantile!r} quantile covers {covered} of the rows, not {percent(quantile)}."
    if predictor.n_classes:
        label = visible(named(labels(predictor.target)[level.place]))
        found = f"{percent(level.predicted)} {label}, where {percent(level.observed)} are"
        return f"It predicts {found}."
    what = "rate" if predictor.exposure else "mean"
    return (
        f"It predicts a {what} of {number(level.predicted)}, where it is {number(level.observed)}."
    )


def _slopes_in_words(slopes: list[Estimate]) -> Iterator[str]:
    values = [slope.value for slope in slopes]
    if min(values, default=1) < 1 / _SLOPE:
        kept = max(min(values), 0)
        yield f"Its predictions are too extreme: the outcomes differ {kept:.0%} as much as they do."
    elif max(values, default=1) > _SLOPE:
        yield f"Its predictions are too timid: the outcomes differ {max(values):.1f} times as much."


# The first that holds is the whole headline.
NO_VERDICT = (
    Rule("No verdict: these seem to be the {role} rows", "doubt", _has_seen_the_rows),
    Rule("No verdict: the outcome never varies in these rows", "doubt", _never_varies),
    Rule("No verdict: its loss is undefined for some of these rows", "doubt", _has_no_loss),
)
# Else the first that holds opens it,
STANDINGS = (
    Rule("No better than a constant guess on these rows", "alert", _is_no_better),
    Rule("Too few rows to tell if it beats a constant guess", "doubt", _has_too_few_rows),
    Rule("Ranks better than a constant guess", "good", _only_ranks),
    Rule("Better than a constant guess", "good", lambda *_: True),
)
# and each of these that holds is added.
FAULTS = (
    Rule("weaker than {setting}", "doubt", _is_weaker),
    Rule("it overfits", "doubt", _overfits_unchecked),
    Rule("its {outputs} are off", "doubt", _is_off),
)
