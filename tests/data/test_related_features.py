"""Features of histories are those of a plain loop, and know nothing of the future."""

import numpy as np
import pandas as pd
import pytest
from naive_histories import CASES, RANDOM_TABLES, check_features, random_tables, shown, worked_out

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")


@pytest.mark.parametrize("name", CASES)
def test_the_features_are_a_naive_loops_whatever_the_order_of_rows(name):
    model, found, expected = worked_out(name)
    check_features(found, expected)

    no_history = found[found["count(e)"] == 0]
    assert 0 < len(no_history) < len(found) / 2
    assert (no_history["sum(e.amount)"] == 0).all()
    assert no_history["mean(e.amount)"].isna().all()

    shuffled = (frame.sample(frac=1, random_state=0) for frame in RANDOM_TABLES)
    again = shown(model, CASES[name].source(*shuffled))
    pd.testing.assert_frame_equal(again, found, check_exact=True)


def test_a_small_window_keeps_its_digits_after_huge_values():
    subjects, found = RANDOM_TABLES[0], worked_out("years")[1]
    late = found[(found["sum(e.wide)"] >= 1e15) & (subjects["year"] > 4)]
    assert late["count(e, last 4)"].sum() > 100
    assert late["sum(e.wide, last 4)"].tolist() == (late["count(e, last 4)"] / 100).tolist()


@pytest.mark.parametrize("name", ["timestamps", "timestamp-against-dates", "fractions"])
def test_no_event_at_or_after_a_subjects_time_changes_its_features_or_prediction(name):
    case, (subjects, events) = CASES[name], random_tables(seed=len(name) + 100)
    rng, names = np.random.default_rng(0), list(case.features(subjects[:1], events))
    source = case.source(subjects, events)
    model = sqltree.train(source, "y", features=names, max_depth=3, prune="none")
    before = model.explain(source, keep=names)

    # Each subject gets events of its own, so that each has another future.
    subjects = subjects.dropna(subset=["who"])
    own = subjects[["who", case.ours]].set_axis(["who", "now"], axis=1).reset_index(names="subject")
    mine, others = events.merge(own, on="who"), random_tables(seed=1)[1].merge(own, on="who")

    def is_future(rows):
        if case.ours in ("day", "moment"):
            return pd.to_datetime(rows[case.theirs]) >= pd.to_datetime(rows["now"])
        return rows[case.theirs] >= rows["now"]

    fate = rng.choice(["deleted", "changed"], len(mine))
    changed = mine[is_future(mine) & (fate == "changed")].assign(amount=1e9, way="web", wide=-1.0)
    added = others[is_future(others)]
    altered = pd.concat([mine[~is_future(mine)], changed, added])
    assert min(len(changed), len(added)) > 100
    altered = altered.assign(who=altered["subject"])[list(events)]
    after = model.explain(case.source(subjects.assign(who=subjects.index), altered), keep=names)
    pd.testing.assert_frame_equal(after, before.loc[subjects.index], check_exact=True)
    assert after["prediction"].nunique() == 2
