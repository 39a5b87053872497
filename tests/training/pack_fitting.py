"""Fits weights to the choice of a commit's true items among its candidates."""

import numpy as np

RIDGE = 1.0
MAX_STEPS = 25
_SETTLED = 0.02


def fit(data, start=None):
    """Newton's method. Each example is a table of evidence, and how much each row is wanted."""
    data = [(table, wanted) for table, wanted in data if wanted.any()]
    table, wanted = (np.concatenate(each) for each in zip(*data, strict=True))
    sizes = [len(rows) for rows, _ in data]
    firsts = np.cumsum([0, *sizes[:-1]])
    worth = np.add.reduceat(wanted, firsts)
    fitted = np.zeros(table.shape[1]) if start is None else start
    for _ in range(MAX_STEPS):
        odds = table @ fitted
        shares = np.exp(odds - np.maximum.reduceat(odds, firsts).repeat(sizes))
        shares *= (worth / np.add.reduceat(shares, firsts)).repeat(sizes)
        expected = table * shares[:, None]
        totals = np.add.reduceat(expected, firsts)
        gradient = (shares - wanted) @ table + RIDGE * fitted
        hessian = expected.T @ table - (totals.T / worth) @ totals + RIDGE * np.eye(len(fitted))
        step = np.linalg.solve(hessian, gradient)
        fitted = fitted - step / max(1.0, np.linalg.norm(step) / 2)
        if np.abs(step).max() < _SETTLED:
            break
    return fitted


def table_of(rows, names):
    return np.array([[row.get(name, 0.0) for name in names] for row in rows]).reshape(
        -1, len(names)
    )
