"""Claims about one gate."""

import math
import re
from collections import Counter
from itertools import combinations

import numpy as np

from benchmarks.audit.claims.changes import _how
from benchmarks.audit.figures import Figure, Some
from benchmarks.audit.grammar import items
from benchmarks.audit.netlists.claims import claim, names
from benchmarks.audit.netlists.design_claims import SLACK, numbered
from benchmarks.audit.netlists.scene import Gate, GateScene

_GATE = "<text> (<text>, line <count>)"
_IN_TRAINING = "in training, <share> of the normal gates and <share> of the Trojan gates"
_TIES = {
    "is part of": "part_of_condition",
    "reaches the outputs only through": "serves_condition",
    "waits on": "waits_on_condition",
    "takes in": "takes_condition",
}
_MOST_VOTERS_TRIED = 10


@claim(f"This is about {_GATE}.")
def introduced(s: GateScene, name: str, word: str, line: int) -> bool:
    n, gate = s.searched, s.turn_to(name)
    is_there = gate.name in re.split(r"[\s(\\]+", n.lines[line - 1]) or "/" in name
    return is_there and n.circuit.type_of(n.names.index(name)).word == word


@claim(f"I {{flag|do not flag}} {_GATE}: <class> got <share> of the vote.")
def verdict(
    s: GateScene, stance: str, name: str, word: str, line: int, label: str, share: Figure | None
) -> bool:
    return (
        introduced(s, name, word, line)
        and s.winner == label.lower() == ("trojan" if stance == "flag" else "normal")
        and (not share or share.fits(s.ballot.share(s.winner)))
    )


def _chose(s: GateScene, turnout: tuple[int, int], label: str) -> bool:
    return turnout == (len(s.ballot.backers(label.lower())), len(s.record.voters))


@claim(
    f"I {{flag|do not flag}} {_GATE}, because <turnout> chose <class>[, which is <share> of the "
    "vote by weight]."
)
def reason(s: GateScene, *parts: object) -> bool:
    *stance, turnout, label, share = parts
    return verdict(s, *stance, label, share) and _chose(s, turnout, label)


@claim(
    "To me, <text> looks like a {Trojan|normal} gate[: <turnout> chose <class>].",
    "Nothing needs to change: I already call <text> a {Trojan|normal} gate.",
)
def answer(
    s: GateScene, name: str, label: str, turnout: tuple[int, int] | None = None, chosen: str = ""
) -> bool:
    return s.turn_to(name).ballot.winner == label.lower() and (
        not turnout or _chose(s, turnout, chosen)
    )


@claim(
    "We agree: my answer is <class> too.",
    "My answer is still <class>.",
    "You may be right, but my answer stays <class>, because it comes from the vote.",
)
def unmoved(s: GateScene, label: str) -> bool:
    return s.winner == label.lower()


@claim("I have recorded that you say it is a {Trojan|normal} gate.")
def recorded(s: GateScene, label: str) -> bool:
    s.corrected |= {s.subject.name}
    return s.winner != label.lower()


@claim("I have dropped your earlier correction.")
def dropped(s: GateScene) -> bool:
    return s.subject.name in s.corrected


@claim(
    "In my ranking, <text> comes <ordinal> of <count>[, and its wiring puts it in the likely "
    "{trigger|payload} of group <count>]."
)
def place(s: GateScene, name: str, rank: int, total: int, part: str | None, number: int) -> bool:
    n = s.searched
    best = sorted(n.standing.values(), reverse=True)
    grouped = not part or (n.part(name) == part and any(name in g for g in numbered(n, number)))
    return (
        abs(best[rank - 1] - n.standing[s.turn_to(name).name]) < SLACK
        and total == len(best)
        and grouped
    )


@claim(f"Gate {_GATE} reads <text>; it feeds <text>.")
def wiring(s: GateScene, name: str, word: str, line: int, reads: str, feeds: str) -> bool:
    n, nets = s.searched, s.searched.circuit.net_names
    shown = [
        f"the output {nets[net]}" for net in n.drives[name] if net in n.circuit.primary_outputs
    ]
    return (
        introduced(s, name, word, line)
        and names(reads).fits({nets[net] for net in n.reads[name]} or {"nothing"})
        and names(feeds).fits([*shown, *n.fed_by(name)] or ["nothing"])
    )


def _column(s: GateScene, key: str) -> int:
    return [key in (m.name, m.title) for m in s.record.model.measurements].index(True)


def _shares_fit(s: GateScene, among: np.ndarray, normal: Figure, trojan: Figure) -> bool:
    return normal.fits(among[~s.record.trojan].mean()) and trojan.fits(
        among[s.record.trojan].mean()
    )


@claim(
    f"Gate <text> is tied to no condition of three or more signals[; {_IN_TRAINING} are like that]."
)
def untied(s: GateScene, name: str, normal: Figure | None, trojan: Figure) -> bool:
    terms = s.record.model.training.values[:, (column := _column(s, "terms"))]
    return not s.turn_to(name).pixels[column] and (
        not normal or _shares_fit(s, terms == 0, normal, trojan)
    )


@claim(
    f"Gate <text> {{{'|'.join(_TIES)}}} a condition that needs <count> signals to have the right "
    "values at once[; I estimate that it holds {about|at most} once in [{2^}]<text> random "
    "patterns]."
)
def condition(
    s: GateScene, name: str, tie: str, terms: int, how: str, power: str, odds: str
) -> bool:
    values = s.turn_to(name).pixels
    tied, count, bits = (
        values[_column(s, key)] for key in (_TIES[tie], "terms", "condition_rarity")
    )
    said = float(odds.replace(",", "")) if odds else 2**bits
    close = (
        abs(said - bits) <= 0.5
        if power
        else abs(said - 2**bits) <= 0.501 * 10 ** (math.floor(math.log10(said)) - 1)
    )
    return bool(tied) and count == terms and close


def _reads_as(words: str, value: float) -> bool:
    if words in ("yes", "no"):
        return (words == "yes") == bool(value)
    if not (number := re.search(r"\d[\d,.]*%?", words)):
        return words == "out of reach" and value >= 1e4
    scale = 100 if number[0].endswith("%") else 1
    slack = 0.5 if scale > 1 or "SCOAP" in words or " of 100" in words else 0.05
    return abs(float(re.sub("[,%]", "", number[0])) - scale * value) <= slack + 1e-4


@claim(
    f"For “<text>”, <text> measures <text>; {_IN_TRAINING} measure "
    "{that or more|that or less|the same}."
)
def measurement(
    s: GateScene, title: str, name: str, words: str, normal: Figure, trojan: Figure, bound: str
) -> bool:
    value = s.turn_to(name).pixels[column := _column(s, title)]
    compare = {"that or more": np.greater_equal, "that or less": np.less_equal}.get(bound, np.equal)
    among = compare(s.record.model.training.values[:, column], value)
    return _reads_as(words, value) and _shares_fit(s, among, normal, trojan)


def _precedent(s: GateScene, gate: Gate, name: str, design: str, label: str) -> tuple[int, float]:
    row = s.record.rows[f"{design}:{name}"]
    if s.record.truth[row] != label.lower():
        raise LookupError("it is of the other class")
    gap = s.record.points[row].astype(float) - s.record.model.points(gate.pixels[None])[0]
    return row, float(np.linalg.norm(gap))


@claim("The closest [{Trojan|normal} ]precedents include <text>.")
def origins(s: GateScene, kind: str | None, listing: str) -> bool:
    named = items("<text> in <text> ({Trojan|normal}, distance <figure>)", listing)
    members = s.record.training._labels
    among = [not kind or kind.lower() in labels for labels in members]
    furthest = np.sort(s.subject.distances[among])[: len(named)].max() + 1e-5
    return all(
        figure.fits(distance := _precedent(s, s.subject, name, design, label)[1])
        and distance <= furthest
        and kind in (None, label)
        for name, design, label, figure in named
    )


@claim(
    "The closest {Trojan|normal} training gate, <text> in <text>, differs from <text> in <text>."
)
def contrast(s: GateScene, label: str, other: str, design: str, name: str, listing: str) -> bool:
    row, distance = _precedent(s, gate := s.turn_to(name), other, design, label)
    return distance <= gate.distance_to(label.lower()) + 1e-5 and all(
        _reads_as(theirs, s.record.model.training.values[row, _column(s, title)])
        and _reads_as(its, gate.pixels[_column(s, title)])
        for title, theirs, its in items("“<text>” (<text> against <text>)", listing)
    )


@claim(
    "Of the <count> closest training gates, <text>.",
    "The <count> closest training gates are all <text>.",
)
def neighbours(s: GateScene, total: int, listing: str) -> bool:
    closest = Counter(c for c, _ in s.record.training.closest(s.subject.distances, total)[:total])
    named = items("[<count> {are|is a} ]{Trojan|normal} gate[s]", listing)
    return closest == {label.lower(): count or total for count, _, label in named}


@claim(
    "For me to call <text> a {Trojan|normal} gate, at least <count> of my <count> voters would "
    "have to change sides; <voters> would be enough."
)
def swing(s: GateScene, name: str, label: str, count: int, total: int, voters: Some) -> bool:
    ballot, label = s.turn_to(name).ballot, label.lower()

    def wins(changed: tuple[str, ...]) -> bool:
        return s.record.ballot({**ballot.choices, **dict.fromkeys(changed, label)}).winner == label

    both = s.record.effectiveness(None)
    backers = sorted(ballot.backers(ballot.winner), key=lambda voter: -both[voter])
    rest = [voter for voter in backers if voter not in voters.named][: voters.others]
    fewer = (
        combinations(backers, count - 1) if total <= _MOST_VOTERS_TRIED else [backers[: count - 1]]
    )
    counted = (count, total) == (len(voters.named) + voters.others, len(ballot.choices))
    return counted and wins((*voters.named, *rest)) and not any(map(wins, fewer))


@claim(
    "<text>, I [{still} ]call <text> a {Trojan|normal} gate[, with <share> of the vote]"
    "[ (it had <share>)]."
)
def outcome(
    s: GateScene,
    how: str,
    still: str,
    name: str,
    label: str,
    share: Figure | None,
    had: Figure | None,
) -> bool:
    before, (_, metric, without) = s.turn_to(name).ballot, _how(s, how)
    after = s.record.ballot(before.choices, metric, without)
    s.change = s.subject, after
    return (
        after.winner == label.lower()
        and (not still or before.winner == after.winner)
        and (not share or share.fits(after.share(after.winner)))
        and (not had or had.fits(before.share(before.winner)))
    )
