"""A rate keeps its counts, so that it can be given with an interval or as "not known"."""

import math

from pydantic import BaseModel, computed_field

_Z_95 = 1.959964


class Rate(BaseModel, frozen=True):
    count: int
    total: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval, which stays sound at counts of 0."""
        if not self.total:
            return None
        spread = _Z_95 * math.sqrt(self.count * (1 - self.count / self.total) + _Z_95**2 / 4)
        middle, below = self.count + _Z_95**2 / 2, self.total + _Z_95**2
        return (
            (middle - spread) / below if self.count else 0.0,
            (middle + spread) / below if self.count < self.total else 1.0,
        )
