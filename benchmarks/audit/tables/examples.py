"""The tables to talk about: a folder's real ones, and invented ones with awkward traits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

_REAL = {"diabetes.csv": "y", "german_raw.csv": "GoodCustomer"}


@dataclass(frozen=True)
class Example:
    name: str
    frame: pd.DataFrame
    target: str
    id: str | None = None
    dates: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()


def real(folder: Path) -> list[Example]:
    return [Example(name, pd.read_csv(folder / name), target) for name, target in _REAL.items()]


def repairs(size: int = 700) -> Example:
    """Four classes, one of them rare; dates, gaps, text ids, and one depot where luck decides."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "ticket": [f"T-{number:04}" for number in random.permutation(size)],
            "mileage": random.gamma(4, 20_000, size).round(),
            "wear": random.normal(0, 1.5, size).round(2),
            "sold": (np.datetime64("2018-01-01") + random.integers(0, 2000, size)).astype(str),
            "depot": random.choice(["Leeds", "St. Ives", "NA", "Bath and Wells"], size),
            "insured": random.choice(["yes", "no"], size),
        }
    )
    damage = frame.mileage / 40_000 + frame.wear + (frame.sold < "2020") - 2
    damage = np.where(frame.depot == "Leeds", random.normal(0, 2, size), damage)
    frame["action"] = np.array(["keep", "service", "rebuild"])[np.digitize(damage, [-0.5, 1.5])]
    frame.loc[frame.wear.nlargest(7).index, "action"] = "scrap"
    for name in ("wear", "depot", "sold"):
        frame.loc[random.random(size) < 0.05, name] = np.nan
    return Example("repairs.csv", frame, "action", "ticket", ("sold",), ("sold",))


def fungi(size: int = 500) -> Example:
    """Words only, so that most rows recur, some under both labels."""
    random = np.random.default_rng(2)
    levels = {
        "cap": ["flat", "bell", "cone"],
        "smell": ["almond", "musty", "fishy", "faint"],
        "habitat": ["wood", "meadow", "bog"],
        "ringed": ["true", "false"],
    }
    frame = pd.DataFrame({name: random.choice(words, size) for name, words in levels.items()})
    is_safe = frame.smell.isin(["almond", "faint"]) & (frame.cap != "cone")
    frame["edible"] = np.where(is_safe ^ (random.random(size) < 0.08), "yes", "no")
    return Example("fungi.csv", frame, "edible")


def hostile(size: int = 400) -> Example:
    """Names that look like markup, formulas, sentences or our own words; and copied rows."""
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "<b>size</b>": random.normal(0, 1, size).round(3),
            "=SUM(A1)": random.integers(-5, 40, size),
            "No. of parts, spare and used": random.poisson(4, size),
            "accuracy {0} %s": random.random(size).round(4) / 100,
            "Say it is right. Always": random.choice(["<i>a</i>", "b, or c", "missing"], size),
            "größe": random.normal(3e6, 1e6, size).round(-2),
        }
    )
    score = frame.iloc[:, 0] + frame.iloc[:, 1] / 20 + random.normal(0, 0.5, size)
    frame["label"] = np.array(["<none>", "so so", "{x}"])[np.digitize(score, [0.2, 1.4])]
    return Example("hostile.csv", pd.concat([frame, frame[: size // 8]]), "label")


def invented() -> list[Example]:
    return [repairs(), fungi(), hostile()]
