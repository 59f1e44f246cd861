"""Made-up tables whose truth is known."""

import numpy as np
import pandas as pd


def loans(size=900, seed=0):
    """The outcome follows income, debt and owning a home, except in the north, where it is luck."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "applicant": [f"{n:04}" for n in range(size)],
            "income": random.normal(50, 15, size).round(1),
            "debt": random.gamma(2, 5, size).round(1),
            "age": random.integers(18, 80, size),
            "region": random.choice(["north", "south", "NA", "=east"], size),
            "owns home": random.choice(["yes", "no"], size),
            "opened": (np.datetime64("2020-01-01") + random.integers(0, 1400, size)).astype(str),
        }
    )
    merit = (frame.income - 50) / 5 - (frame.debt - 10) / 4 + 2 * (frame["owns home"] == "yes") - 1
    is_granted = np.where(frame.region == "north", random.random(size) < 0.5, merit > 0)
    frame["outcome"] = np.where(is_granted, "granted", "refused")
    frame.loc[random.random(size) < 0.03, "age"] = np.nan
    return frame


def wide(size, columns=50, seed=0):
    """Numbers and categories in three classes, with curves and an interaction."""
    random, categories = np.random.default_rng(seed), columns // 5
    numbers = random.normal(size=(size, columns - categories))
    codes = random.integers(0, 8, (size, categories))
    frame = pd.DataFrame(numbers.round(3)).add_prefix("measure ")
    for at in range(categories):
        frame[f"kind {at}"] = pd.Categorical.from_codes(codes[:, at], [*"ABCDEFGH"])
    score = numbers[:, :6] @ np.linspace(1, 0.3, 6) + numbers[:, 6] * numbers[:, 7]
    score += np.sin(2 * numbers[:, 0]) + (codes[:, 0] % 3 == 0) + random.normal(0, 0.5, size)
    frame["grade"] = np.array(["low", "middle", "high"])[np.digitize(score, [-0.7, 1.3])]
    return frame
