"""Writes made-up applications.csv, branches.csv and payments.csv, and tonight.csv to score.

Customers who fall into trouble pay late, and then default on what they borrow next.
"""

import numpy as np
import pandas as pd

CUSTOMERS, APPLICATIONS, PAYMENTS, DAYS = 1500, 4000, 30_000, 730
rng = np.random.default_rng(0)
trouble_starts = rng.uniform(0, 3 * DAYS, CUSTOMERS)


def in_trouble(customer, day):
    return (trouble_starts[customer] < day) & (day < trouble_starts[customer] + 300)


def as_dates(day):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")


def applications(day):
    customer, branch = rng.integers(0, CUSTOMERS, len(day)), rng.integers(0, 12, len(day))
    amount = rng.lognormal(8.5, 0.6, len(day)).round(-2).astype(int)
    return pd.DataFrame(
        {"customer_id": customer, "branch_id": branch, "applied_on": day, "amount": amount}
    )


branches = pd.DataFrame({"branch_id": range(12), "region": ["east", "north", "south"] * 4})
branches.to_csv("branches.csv", index=False)

payer, paid = rng.integers(0, CUSTOMERS, PAYMENTS), np.sort(rng.integers(0, DAYS, PAYMENTS))
is_late = in_trouble(payer, paid)
payments = {
    "customer_id": payer,
    "paid_on": as_dates(paid),
    "days_late": rng.poisson(np.where(is_late, 20, 2)),
    "channel": np.where(rng.random(PAYMENTS) < np.where(is_late, 0.4, 0.2), "cash", "debit"),
}
pd.DataFrame(payments).to_csv("payments.csv", index=False)

past = applications(np.sort(rng.integers(120, DAYS - 90, APPLICATIONS)))
is_northern = branches.region[past.branch_id].to_numpy() == "north"
risk = -3.4 + in_trouble(past.customer_id, past.applied_on) * (3.2 + 1.8 * is_northern)
past["defaulted"] = np.where(rng.random(APPLICATIONS) < 1 / (1 + np.exp(-risk)), "yes", "no")
for name, rows in ("applications", past), ("tonight", applications(np.full(25, DAYS))):
    rows.assign(applied_on=as_dates(rows.applied_on)).to_csv(f"{name}.csv", index=False)
