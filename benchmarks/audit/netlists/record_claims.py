"""Claims about the training designs and the record by host."""

import numpy as np

from benchmarks.audit.arithmetic import leads
from benchmarks.audit.figures import Figure
from benchmarks.audit.grammar import items
from benchmarks.audit.netlists.claims import claim, names
from benchmarks.audit.netlists.scene import GateScene
from benchmarks.audit.netlists.truth import GateRecord
from xai_engine.arrays import Mask

_UNSEEN = "Tested on host circuits that my voters had not been trained on"


def _rate_fits(part: Mask, whole: Mask, count: int, total: int, share: Figure | None) -> bool:
    counted = (count, total) == ((part & whole).sum(), whole.sum())
    return counted and (not share or share.fits(count / total))


@claim(
    f"[{_UNSEEN}][In tests on new circuits][Tested on <text> with voters that had not been trained "
    "on it], I missed <count> of <count> Trojan gates[ (<share>)], and [I flagged nothing]"
    "[<count> of <count> flagged gates were false alarms][ (<share>)]."
)
def errors(s: GateScene, host: str | None, *figures: int | Figure | None) -> bool:
    r = s.record
    among = r.hosts == host if host else np.ones(len(r.hosts), bool)
    false = (figures[3] or 0, figures[4] or 0, figures[5])
    return (
        among.any()
        and _rate_fits(~r.flagged, r.trojan & among, *figures[:3])
        and _rate_fits(~r.trojan, r.flagged & among, *false)
    )


@claim(
    f"{_UNSEEN}, I found <count> of <count> Trojan gates (a recall of <share>), and <count> of "
    "<count> flagged gates were Trojan gates (a precision of <share>), for an F1 score of <figure>."
)
def scores(s: GateScene, *figures: int | Figure) -> bool:
    r = s.record
    return (
        _rate_fits(r.flagged, r.trojan, *figures[:3])
        and _rate_fits(r.trojan, r.flagged, *figures[3:6])
        and figures[6].fits(r.f1(slice(None)))
    )


def _designs(r: GateRecord, infected: bool) -> list[Mask]:
    every = (r.designs == design.name for design in r.model.designs)
    return [own for own in every if r.trojan[own].any() == infected]


@claim(
    "In my tests, a Trojan gate was among the ten most suspicious in <count> of <count> infected "
    "designs, and at least one was flagged in <count> of <count>."
)
def designs(s: GateScene, *counts: int) -> bool:
    r, infected = s.record, _designs(s.record, True)
    standing = r.leanings(r.model.voters.held_out_scores) + 1000 * r.flagged
    top = sum(
        (standing[own & ~r.trojan] >= standing[own & r.trojan].max()).sum() < 10 for own in infected
    )
    found = sum((own & r.trojan & r.flagged).any() for own in infected)
    return counts == (top, len(infected), found, len(infected))


@claim(
    "In my tests, <count> of <count> Trojan-free designs raised an alarm, with <count> of <count> "
    "gates flagged[ (<figure> per 1,000)].",
    "I was tested on no Trojan-free design, so my false alarms on those are not known.",
)
def false_alarms(s: GateScene, *figures: int | Figure | None) -> bool:
    alarms = [s.record.flagged[own] for own in _designs(s.record, False)]
    if not figures:
        return not alarms
    gates = np.concatenate(alarms)
    counted = figures[:4] == (sum(map(np.any, alarms)), len(alarms), gates.sum(), len(gates))
    return counted and (not figures[4] or figures[4].fits(1000 * gates.mean()))


def _f1_by_host(r: GateRecord) -> dict[str, float]:
    return {host: r.f1(r.hosts == host) for host in set(r.hosts[r.trojan].tolist())}


@claim("My F1 score on a host runs from <figure> on <text> to <figure> on <text>.")
def host_range(s: GateScene, low: Figure, worst: str, high: Figure, best: str) -> bool:
    f1 = _f1_by_host(s.record)
    ends = leads([worst], f1, lowest=True) and leads([best], f1)
    return ends and low.fits(f1[worst]) and high.fits(f1[best])


@claim("From the worst host to the best, my F1 score is <text>[ and <count> others].")
def hosts(s: GateScene, listing: str, others: int | None) -> bool:
    f1, named = _f1_by_host(s.record), items("<figure> on <text>", listing)
    ordered = leads([host for _, host in named], f1, lowest=True)
    return (
        ordered and len(named) + (others or 0) == len(f1) and all(f.fits(f1[h]) for f, h in named)
    )


@claim(
    "I was trained on <count> design[s] built on <count> host circuits, with <count> Trojan gates "
    "and <count> normal gates in all."
)
def training(s: GateScene, *counts: int) -> bool:
    r = s.record
    return counts == (len(set(r.designs)), len(set(r.hosts)), r.trojan.sum(), (~r.trojan).sum())


@claim("My host circuits are <text>.")
def host_names(s: GateScene, listing: str) -> bool:
    return names(listing).fits(set(s.record.hosts.tolist()))


@claim(
    "This is the demo model, trained and tested only on synthetic circuits with made-up Trojans, "
    "so its figures say little about real designs."
)
def synthetic(s: GateScene) -> bool:
    return s.record.model.synthetic


@claim(
    "My voters also practised on made-up Trojans and hosts, which are never scored or shown as "
    "precedents."
)
def practised(s: GateScene) -> bool:
    return s.record.model.practised


@claim("Each is a set of boosted decision trees, and votes are weighted by <text>.")
def family(s: GateScene, metric: str) -> bool:
    return metric == s.record.metric


@claim("My <count> explainable voter[s] alone got <share> of the held-out gates right.")
def explainable_alone(s: GateScene, count: int, share: Figure) -> bool:
    opaque = frozenset(voter for voter, score in s.record.explainability.items() if not score)
    hits = s.record.hits_under(None, opaque)
    return count == len(s.record.voters) - len(opaque) and share.fits(hits / len(s.record.truth))
