"""Made-up customers and orders, and what sqltree chooses for them."""

import numpy as np
import pandas as pd

from sqltree.core.options import resolve
from sqltree.data.schema.roles import apply_options
from sqltree.data.sources import open_source

START = pd.Timestamp("2023-01-01")


def customers(n=300, n_keys=100, seed=0):
    """Each has a time in the last third of a year."""
    rng = np.random.default_rng(seed)
    at = START + pd.to_timedelta(rng.integers(240, 360, n) * 24 + 9, "h")
    return pd.DataFrame({"id": np.arange(n) % n_keys, "at": at, "y": rng.random(n) < 0.5})


def orders(n=4000, n_keys=100, seed=1, **columns):
    rng = np.random.default_rng(seed)
    placed = START + pd.to_timedelta(rng.integers(0, 360 * 86400, n), "s")
    amount = rng.integers(100, 9000, n) / 100
    made = {name: make(rng, n) for name, make in columns.items()}
    return pd.DataFrame(
        {"id": rng.integers(0, n_keys, n), "placed": placed, "amount": amount} | made
    )


def noise(count):
    return {f"x{place}": lambda rng, n: rng.normal(size=n) for place in range(count)}


def with_outcome(subjects, events, column, days):
    """The outcome mostly follows the mean of the column in the last days."""
    pairs = subjects.reset_index().merge(events[["id", "placed", column]])
    age = pairs["at"] - pairs["placed"]
    recent = pairs[(age > pd.Timedelta(0)) & (age <= pd.Timedelta(days=days))]
    mean = recent.groupby("index")[column].mean().reindex(subjects.index)
    is_flipped = np.random.default_rng(2).random(len(subjects)) < 0.1
    return subjects.assign(y=(mean > 0) ^ is_flipped)


def chosen(source, **options):
    """The definition of each feature from a related table, by name and in order."""
    with open_source(source) as dataset:
        apply_options(dataset, resolve(options), "y")
        return {c.name: c.derivation for c in dataset.columns(dataset.names) if c.derivation}
