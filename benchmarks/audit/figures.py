"""Figures and lists as they were printed. Each knows which exact values it may stand for."""

from collections.abc import Collection
from dataclasses import dataclass

from benchmarks.audit.arithmetic import TINY, wilson


@dataclass(frozen=True)
class Figure:
    """Such as "87%", "over 99.9%" or "0.96"."""

    text: str

    def fits(self, value: float) -> bool:
        if self.text == "under 0.1%":
            return 0 < value < 0.001
        if self.text == "over 99.9%":
            return 0.999 < value <= 1 + TINY
        digits = self.text.removesuffix("%").replace("none", "0")
        shown, decimals = float(digits), len(digits.partition(".")[2])
        if self.text.endswith("%"):
            # "All" and "none" are claims of their own, which rounding may not make.
            value, is_exact = 100 * value, shown in (0, 100)
        else:
            is_exact = not decimals
        return abs(value - shown) <= (0 if is_exact else 0.5 / 10**decimals) + 100 * TINY


@dataclass(frozen=True)
class Rate:
    """A percentage with or without its interval, or no figure at all for "not known"."""

    figures: tuple[Figure, ...]

    def fits(self, count: int, total: int) -> bool:
        if not (total and self.figures):
            return not total and not self.figures
        values = count / total, *wilson(count, total)
        return all(f.fits(value) for f, value in zip(self.figures, values, strict=False))


@dataclass(frozen=True)
class Some:
    """A list that may end in "and 3 others"."""

    named: list[str]
    others: int = 0

    def fits(self, whole: Collection[str]) -> bool:
        named = set(self.named)
        return named <= set(whole) and len(named) == len(self.named) == len(whole) - self.others
