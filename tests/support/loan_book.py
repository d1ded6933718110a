"""Loans with their branches and earlier payments, and the same as one table joined by pandas."""

import numpy as np
import pandas as pd

import sqltree

LARGEST, COUNT = "max(pay.amount, last 30 days)", "count(pay)"
FEATURES = ["v1", "branch.region", "branch.opened", COUNT, LARGEST]


def loan_book(n_loans=300, n_payments=2000):
    """The loans, with an index of their own, then the branches and the payments."""
    rng, start = np.random.default_rng(0), pd.Timestamp("2020-01-01")

    def times(n):
        return (start + pd.to_timedelta(rng.integers(0, 300, n), "D")).as_unit("us")

    def customers(n):
        return rng.integers(0, 50, n)

    loans = pd.DataFrame({"customer": customers(n_loans), "applied": times(n_loans)})
    loans = loans.assign(b=rng.integers(0, 13, n_loans), v1=rng.random(n_loans).round(3))
    branches = pd.DataFrame({"b": range(12), "region": [*"nsw"] * 4, "opened": times(12).date})
    payments = pd.DataFrame({"customer": customers(n_payments), "paid": times(n_payments)})
    payments["amount"] = rng.normal(10, 20, n_payments).round(2)
    flat = joined(loans, branches, payments)
    loans["y"] = (flat[LARGEST] > 35) | ((flat["branch.region"] == "n") & (flat["v1"] > 0.3))
    return loans.set_axis(7 * np.arange(n_loans, 0, -1)), branches, payments


def joined(loans, branches, payments):
    pairs = loans.reset_index(names="loan").merge(payments, on="customer")
    earlier = pairs[pairs["paid"] < pairs["applied"]]
    recent = earlier[earlier["paid"] >= earlier["applied"] - pd.Timedelta(days=30)]
    flat = loans.join(branches.set_index("b").add_prefix("branch."), on="b")
    flat[COUNT] = earlier.groupby("loan").size().reindex(loans.index, fill_value=0)
    flat[LARGEST] = recent.groupby("loan")["amount"].max()
    return flat


def declared(loans, branches, payments):
    pay = sqltree.history(payments, "customer", "paid", windows="30d")
    return sqltree.related(loans, time="applied", branch=sqltree.lookup(branches, "b"), pay=pay)


def named(loans, branches, payments):
    """As a model needs them."""
    return sqltree.related(loans, branch=branches, pay=payments)
