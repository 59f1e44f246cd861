"""How well Trojans were found, by design and by host."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel, computed_field

from xai_engine.arrays import Array, Mask
from xai_engine.rates import Rate

TOP = 10


class Outcome(BaseModel, frozen=True):
    """Of one design."""

    design: str
    host: str
    gates: int
    trojan_gates: int
    flagged: int
    found: int
    first_hit: int | None
    """The place in the ranking of the first Trojan gate, from 1. Ties count against it."""

    @classmethod
    def of(cls, design: str, host: str, trojan: Mask, flagged: Mask, suspicion: Array) -> Self:
        ahead = np.count_nonzero(suspicion[~trojan] >= suspicion[trojan].max(initial=0))
        return cls(
            design=design,
            host=host,
            gates=len(trojan),
            trojan_gates=int(trojan.sum()),
            flagged=int(flagged.sum()),
            found=int((flagged & trojan).sum()),
            first_hit=int(ahead) + 1 if trojan.any() else None,
        )


class Record(BaseModel, frozen=True):
    """Of several designs. Those on one host are near copies, so the intervals are too narrow."""

    designs: int
    gates: int
    precision: Rate
    recall: Rate
    top_ten: Rate
    """Infected designs with a Trojan gate among the ten most suspicious."""
    false_alarms: Rate
    """Flagged gates in Trojan-free designs."""
    clean_designs_flagged: Rate
    infected_designs_missed: Rate
    """Infected designs in which no Trojan gate was flagged."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def f1(self) -> float | None:
        both = self.precision.total + self.recall.total
        return 2 * self.recall.count / both if self.recall.total else None

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Self:
        infected = [o for o in outcomes if o.trojan_gates]
        clean = [o for o in outcomes if not o.trojan_gates]
        return cls(
            designs=len(outcomes),
            gates=sum(o.gates for o in outcomes),
            precision=_summed((o.found, o.flagged) for o in outcomes),
            recall=_summed((o.found, o.trojan_gates) for o in outcomes),
            top_ten=_summed((o.first_hit <= TOP, 1) for o in outcomes if o.first_hit),
            false_alarms=_summed((o.flagged, o.gates) for o in clean),
            clean_designs_flagged=_summed((o.flagged > 0, 1) for o in clean),
            infected_designs_missed=_summed((o.found == 0, 1) for o in infected),
        )


def _summed(pairs: Iterable[tuple[int, int]]) -> Rate:
    count, total = map(sum, zip((0, 0), *pairs, strict=True))
    return Rate(count=count, total=total)


def by_host(outcomes: Sequence[Outcome]) -> dict[str, Record]:
    hosts = sorted({outcome.host for outcome in outcomes})
    return {host: Record.of([o for o in outcomes if o.host == host]) for host in hosts}
