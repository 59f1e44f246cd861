"""Claims about the held-out record."""

from collections import Counter

import numpy as np

from benchmarks.audit.arithmetic import leads
from benchmarks.audit.claims.registry import claim
from benchmarks.audit.figures import Figure, Rate, Some
from benchmarks.audit.grammar import items, read
from benchmarks.audit.scene import Scene
from xai_engine.arrays import Array

_CONDITION = (
    "[the winner gets less than <count>% of the vote]"
    "[the closest training [samples][rows] {favour} another class]"
    "[a character has an unusual number of {loops|stroke ends} for its class]"
)
# Two fits of one curve agree only this closely.
_CHANCE_SLACK = 1e-5


def _of_class(s: Scene, label: str | None) -> Array:
    return s.record.truth == label if label else np.ones(len(s.record.truth), bool)


def _tally_fits(listing: str | None, counts: Counter[str]) -> bool:
    """As in "a 9 (3 times), a 7 (once) or something else (twice)"."""
    if listing is None:
        return True
    named = items("[<class>][something else][ (<times>)]", listing)
    adds_up = sum(n or 1 for _, n in named) == counts.total()
    return adds_up and all(counts[label] == (n or 1) for label, n in named if label)


def _taken_for(s: Scene, label: str | None) -> Counter[str]:
    return Counter(s.record.answers[s.record.wrong & _of_class(s, label)].tolist())


@claim(
    "I misread <count> of <count> held-out [samples][<classes>] (<rate>)"
    "[; I took {it|them} for <text>]."
)
def errors(
    s: Scene, count: int, total: int, label: str | None, rate: Rate, _: str, taken: str | None
) -> bool:
    counted = (count, total) == s.record.errors(_of_class(s, label))
    return counted and rate.fits(count, total) and _tally_fits(taken, _taken_for(s, label))


@claim(
    "I got <count> of <count> held-out [samples right: an accuracy][<classes> right: a recall] of "
    "<rate>."
)
def accuracy(s: Scene, count: int, total: int, label: str | None, rate: Rate) -> bool:
    return (count, total) == s.record.hits(_of_class(s, label)) and rate.fits(count, total)


@claim(
    "In a test on <count> [samples that I had not learned from][<classes>], I got <count> "
    "{right|wrong}[; I took {it|them} for <text>]."
)
def tested(
    s: Scene, total: int, label: str | None, count: int, side: str, _: str, taken: str | None
) -> bool:
    counted = (s.record.hits if side == "right" else s.record.errors)(_of_class(s, label))
    return (count, total) == counted and _tally_fits(taken, _taken_for(s, label))


@claim(
    "Errors [on <classes> ]gather where <text>[: <count> wrong in <count> such held-out case[s], "
    "against <count> in the other <count>]."
)
def conditions(s: Scene, label: str | None, condition: str, *counts: int | None) -> bool:
    least, precedents, feature = read(_CONDITION, condition)
    if feature:
        meets = s.record.unusual[feature.split()[-1]]
    else:
        meets = s.record.precedents_disagree if precedents else s.record.shares < least / 100
    inside, outside = (s.record.errors(side & _of_class(s, label)) for side in (meets, ~meets))
    gather = inside[0] / inside[1] > outside[0] / outside[1]
    return gather and counts in [(None,) * 4, (*inside, *outside)]


@claim(
    "{My commonest held-out mistakes include|My commonest held-out mistakes were|"
    "My commonest held-out mistake was|My only kind of held-out mistake was|"
    "No mix-up happened more than once on held-out samples; they include} <text>."
)
def commonest(s: Scene, opening: str, listing: str) -> bool:
    found = s.record.mix_ups
    pattern = "<class> [read][classed] as <class> (<times>)"
    named = [((a, b), n) for a, b, n in items(pattern, listing)]
    rest = [n for pair, n in found.items() if pair not in dict(named)]
    return (
        all(found[pair] == n for pair, n in named)
        and leads([pair for pair, _ in named], found)
        and (opening.endswith("include") or named[-1][1] not in rest)
        and ("only" not in opening or not rest)
        and ("No mix-up" not in opening or max(found.values()) == 1)
    )


def _error_rates(s: Scene) -> dict[str, float]:
    counts = {label: s.record.errors(_of_class(s, label)) for label in s.record.classes}
    return {label: wrong / total for label, (wrong, total) in counts.items() if total}


@claim(
    "[Class by class][In my <count> weakest classes], I got these held-out samples right: <text>."
)
def recalls(s: Scene, weakest: int | None, listing: str) -> bool:
    named, rates = items("<count> of <count> <classes>", listing), _error_rates(s)
    labels = sorted((label for *_, label in named), key=lambda label: -rates[label])
    return (
        len(labels) == (weakest or len(rates))
        and leads(labels, rates)
        and all((n, total) == s.record.hits(_of_class(s, label)) for n, total, label in named)
    )


@claim(
    "When I answered <class> on held-out samples, I was right <count> of <count> time[s][: a "
    "precision of <share> and an F1 score of <figure>]."
)
def precision(s: Scene, label: str, count: int, total: int, p: Figure | None, f1: Figure) -> bool:
    score = 2 * count / (total + _of_class(s, label).sum())
    counted = (count, total) == s.record.hits(s.record.answers == label)
    return counted and (not p or (p.fits(count / total) and f1.fits(score)))


@claim(
    "I never answered <class> on held-out samples, so how often that answer is wrong is not known."
)
def never_answered(s: Scene, label: str) -> bool:
    return label not in s.record.answers


@claim(
    "I answered <class> on <count> held-out sample[s] and was [right every time][wrong <times>]"
    "[ (a false discovery rate of <rate>)][; it was really <text>].",
    "In a test, I gave <class> as my answer <times> and was [right every time][wrong <times>].",
)
def false_discoveries(
    s: Scene,
    label: str,
    total: int,
    count: int | None,
    rate: Rate | None = None,
    really: str | None = None,
) -> bool:
    answered = s.record.answers == label
    return (
        (count or 0, total) == s.record.errors(answered)
        and (not rate or rate.fits(count or 0, total))
        and _tally_fits(really, Counter(s.record.truth[answered & s.record.wrong].tolist()))
    )


@claim(
    "I answered <class> on <count> held-out sample[s], and it was [{never} ]really <class>"
    "[ <times>].",
    "In a test, I gave <class> as my answer <times>, and it was [{never} ]really <class>[ "
    "<times>].",
)
def behind(s: Scene, label: str, total: int, never: str, truth: str, count: int | None) -> bool:
    truths = s.record.truth[s.record.answers == label].tolist()
    return (len(truths), truths.count(truth)) == (total, 0 if never and not count else count)


@claim("I read <count> of <count> held-out <text>.")
def between(s: Scene, count: int, total: int, rest: str) -> bool:
    pattern = "<count> of <count> held-out <classes> as <class>[ (<rate>)]"
    for n, of, truth, answer, rate in items(pattern, f"{count} of {total} held-out {rest}"):
        answers = s.record.answers[_of_class(s, truth)].tolist()
        if (n, of) != (answers.count(answer), len(answers)) or (rate and not rate.fits(n, of)):
            return False
    return True


@claim(
    "<class> has look-alikes: on held-out samples I mixed it up with <text>.",
    "<class> is easy to mix up with <text>.",
)
def look_alikes(s: Scene, label: str, listing: str) -> bool:
    found, named = s.record.mix_ups, items("<class>[ (<times>)]", listing)
    mixed = {c: found[label, c] + found[c, label] for c in s.record.classes}
    return all(mixed[other] > 1 and n in (None, mixed[other]) for other, n in named)


@claim("On held-out samples I did equally well on every class.")
def no_extreme(s: Scene) -> bool:
    return len(set(_error_rates(s).values())) == 1


@claim(
    "On held-out samples I did {worst|best} on <text>[<and><count> more], with [<count> of <count> "
    "misread][<share> misread in each]."
)
def extreme(
    s: Scene, side: str, listing: str, more: int | None, count: int, total: int, each: Figure | None
) -> bool:
    labels, rates = [label for (label,) in items("<classes>", listing)], _error_rates(s)
    rate = (max if side == "worst" else min)(rates.values())
    counted = (
        each.fits(rate) if each else (count, total) == s.record.errors(_of_class(s, labels[0]))
    )
    return counted and Some(labels, more or 0).fits([c for c in rates if rates[c] == rate])


@claim(
    "Where I put the chance of being right at <count>% or more, I was right on <count> of <count> "
    "held-out samples; below that, on <count> of <count>."
)
def calibration(s: Scene, least: int, *counts: int) -> bool:
    chances, bar = s.record.chances, least / 100
    bars = [bar, bar + _CHANCE_SLACK, *chances[abs(chances - bar) < _CHANCE_SLACK]]
    return counts in [(*s.record.hits(chances >= b), *s.record.hits(chances < b)) for b in bars]
