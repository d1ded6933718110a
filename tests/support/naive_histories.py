"""Seeded tables of subjects and events, and their features by a plain loop over each subject."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache

import numpy as np
import pandas as pd

import sqltree

START, DAY, HOUR = datetime(2021, 3, 1), timedelta(days=1), timedelta(hours=1)
KEYS = ["who", "shop"]


def random_tables(seed, n_subjects=60, n_events=500):
    """Times lie on coarse grids, so that many tie with each other, a cut-off or a window's edge."""
    rng = np.random.default_rng(seed)

    def table(n, n_keys):
        frame = pd.DataFrame(
            {
                "who": pd.array(np.minimum(rng.integers(0, n_keys, n), rng.integers(0, 20, n))),
                "shop": rng.choice(["a", "A", "b'é"], n, p=[0.7, 0.15, 0.15]),
                "day": [(START + int(days) * DAY).date() for days in rng.integers(0, 30, n)],
                "moment": (START + pd.to_timedelta(rng.integers(0, 120, n) * 6, "h")).as_unit("us"),
                "year": rng.integers(-5, 15, n),
                "clock": rng.integers(-10, 30, n) / 10,
            }
        )
        return frame.assign(**{key: frame[key].mask(rng.random(n) < 0.04) for key in KEYS})

    subjects, events = table(n_subjects, 9), table(n_events, 8)
    subjects = subjects.assign(id=subjects.index, y=rng.random(n_subjects) < 0.5)
    amounts = np.round(rng.normal(5, 40, n_events), 2)
    odd = rng.choice([np.nan, np.inf, -np.inf, 0.0], n_events)
    events["amount"] = np.where(rng.random(n_events) < 0.15, odd, amounts)
    events["way"] = pd.Series(rng.choice(["web", "Web", "post"], n_events)).mask(amounts > 60)
    is_early = (events["year"] < 0) & (rng.random(n_events) < 0.5)
    events["wide"] = np.where(is_early, 1e15, 0.01)
    return subjects, events


@dataclass(frozen=True)
class Case:
    ours: str | None  # the subjects' time
    theirs: str | None
    windows: dict  # by their words in a name
    delay: object = None
    on: tuple = ("who",)
    columns: tuple = ("amount", "way")

    def source(self, subjects, events):
        spans = {"windows": [*self.windows.values()], "delay": self.delay} if self.ours else {}
        past = sqltree.history(events, self.on, self.theirs, columns=self.columns, **spans)
        return sqltree.related(subjects, time=self.ours, e=past)

    def features(self, subjects, events):
        records = _records(events)
        rows = [self._of(row, records) for row in _records(subjects)]
        return pd.DataFrame(rows, subjects.index)

    def cutoff(self, subject):
        """In the events' own terms. Of dated events, only an earlier day's are surely earlier."""
        time = subject[self.ours]
        if not isinstance(time, date):
            return time - (self.delay or 0)
        time = pd.Timestamp(time) - (self.delay or timedelta())
        return time.date() if self.theirs == "day" else time

    def is_of(self, subject, event):
        return all(subject[key] is not None and subject[key] == event[key] for key in self.on)

    def _of(self, subject, events):
        past = [event for event in events if self.is_of(subject, event)]
        if not self.ours:
            return self._summaries(past, "")
        time, cutoff = self.theirs, self.cutoff(subject)
        past = [event for event in past if event[time] is not None and event[time] < cutoff]
        found = self._summaries(past, "")
        for words, span in self.windows.items():
            found |= self._summaries(
                [e for e in past if e[time] >= cutoff - span], f", last {words}"
            )
        times = [event[time] for event in past]
        for word, pick in ("last", max), ("first", min):
            if isinstance(cutoff, date):
                since = times and (cutoff - pick(times) + (self.delay or timedelta())) / DAY
                found[f"days since {word}(e)"] = since if times else None
            else:
                since = times and subject[self.ours] - pick(times)
                found[f"time since {word}(e)"] = since if times else None
        for column in self.columns:
            last = _present([event for event in past if event[time] == max(times)], column)
            is_unclear = column == "way" and len(set(last)) > 1
            found[f"last(e.{column})"] = None if is_unclear else max(last, default=None)
        return found

    def _summaries(self, events, window):
        found = {f"count(e{window})": len(events)}
        if self.ours:
            found[f"distinct times(e{window})"] = len({event[self.theirs] for event in events})
        for column in self.columns:
            values = _present(events, column)
            if column == "way":
                share = values.count("web") / len(events) if events else None
                found[f"share(e.way = web{window})"] = share
                continue
            total = math.fsum(values)
            found[f"sum(e.{column}{window})"] = total
            found[f"mean(e.{column}{window})"] = total / len(values) if values else None
            found[f"max(e.{column}{window})"] = max(values, default=None)
            found[f"min(e.{column}{window})"] = min(values, default=None)
        return found


CASES = {
    "dates": Case("day", "day", {"day": DAY, "7 days": 7 * DAY}),
    "timestamps": Case("moment", "moment", {"12 hours": 12 * HOUR}, 6 * HOUR, on=tuple(KEYS)),
    "date-against-timestamps": Case("day", "moment", {"3 days": 3 * DAY}, DAY),
    "timestamp-against-dates": Case("moment", "day", {"2 days": 2 * DAY}, 2 * DAY),
    "years": Case("year", "year", {"1": 1, "4": 4}, 1, columns=("amount", "way", "wide")),
    "fractions": Case("clock", "clock", {"0.3": 0.3, "0.7": 0.7}, 0.1),
    "no-time": Case(None, None, {}, on=tuple(KEYS)),
}


RANDOM_TABLES = random_tables(seed=7)


@cache
def worked_out(name):
    """A leaf that knows every summary of a case, what it shows on DuckDB, and the loop's values."""
    source, expected = CASES[name].source(*RANDOM_TABLES), CASES[name].features(*RANDOM_TABLES)
    model = sqltree.train(source, "y", features=list(expected), max_depth=0, prune="none")
    return model, shown(model, source), expected


def shown(model, source):
    """The features as the product works them out, in the order of the ids."""
    kept = model.explain(source, keep=["id", *model.features])
    return kept.sort_values("id", ignore_index=True)[model.features]


def check_features(found, expected):
    assert sorted(found) == sorted(expected)
    for name in expected:
        if name == "last(e.way)":
            assert found[name].fillna("").tolist() == expected[name].fillna("").tolist()
        else:
            values = (frame[name].astype(float) for frame in (found, expected))
            np.testing.assert_allclose(*values, rtol=1e-14, atol=1e-12, err_msg=name)


def _records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _present(events, column):
    values = (event[column] for event in events)
    return [v for v in values if isinstance(v, str) or (v is not None and math.isfinite(v))]
