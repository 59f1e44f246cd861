"""What is so about a model and a netlist, worked out again from scores and wiring."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from benchmarks.audit.arithmetic import TINY
from benchmarks.audit.record import HeldOut
from benchmarks.audit.training import Training
from xai_engine.arrays import Array
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.model import NetlistModel


class Precedents(Training):
    """By brute force. `k` counts cases, each of which may hold thousands of gates."""

    def __init__(self, points: Array, labels: Array) -> None:
        self.sizes = Counter(labels.tolist())
        cases: dict[bytes, list[str]] = defaultdict(list)
        for point, label in zip(points, labels.tolist(), strict=True):
            cases[point.tobytes()].append(label)
        self._labels = list(cases.values())
        self._counts = [Counter(members) for members in self._labels]
        self._rows = np.frombuffer(b"".join(cases), points.dtype).reshape(len(cases), -1)

    def distances(self, points: Array) -> Iterator[Array]:
        rows = self._rows.astype(float)
        return (np.sqrt(np.einsum("ij,ij->i", gap := rows - point, gap)) for point in points)

    def correspondence(self, distances: Array, k: int) -> dict[str, float]:
        weights = dict.fromkeys(self.sizes, 0.0)
        near = np.flatnonzero(
            distances <= np.partition(distances, min(k, len(distances)) - 1)[:k].max()
        )
        for case in near[np.argsort(distances[near], kind="stable")][:k]:
            for label, count in self._counts[case].items():
                weights[label] += count / self.sizes[label] / (distances[case] + 1) ** 2
        return {label: weight / sum(weights.values()) for label, weight in weights.items()}


class GateRecord(HeldOut):
    def __init__(self, model: NetlistModel) -> None:
        voters, self.model = model.voters, model
        explainability = {flow.property.name: flow.explainability for flow in voters.flows}
        labels, scores = model.training.labels, voters.held_out_scores
        super().__init__(model.classes, explainability, voters.metric, labels, scores)
        self.points = model.points(model.training.values)
        self.training = Precedents(self.points, self.truth)
        sizes = [design.gates for design in model.designs]
        self.designs = np.repeat([design.name for design in model.designs], sizes)
        self.hosts = np.repeat([design.host for design in model.designs], sizes)
        self.trojan, self.flagged = self.truth == "trojan", self.answers == "trojan"
        self.rows = {id: row for row, id in enumerate(model.training.ids.tolist())}

    def leanings(self, scores: Array) -> Array:
        """How far the pooled voters lean to a Trojan."""
        trust = np.array(list(self.effectiveness(None, "E_PARS").values())) ** 4 + TINY
        return np.average(scores[:, :, 1].astype(float) - scores[:, :, 0], axis=1, weights=trust)

    def f1(self, among: Array) -> float:
        both = self.trojan[among].sum() + self.flagged[among].sum()
        return 2 * (self.trojan & self.flagged)[among].sum() / both

    @cached_property
    def precedents_disagree(self) -> Array:
        disagree = np.zeros(len(self.truth), bool)
        for own in (self.hosts == host for host in set(self.hosts)):
            others = Precedents(self.points[~own], self.truth[~own])
            points, alike = np.unique(self.points[own], axis=0, return_inverse=True)
            trojan = [
                others.correspondence(d, self.model.k)["trojan"] for d in others.distances(points)
            ]
            lead = np.array(trojan)[alike] - 0.5
            disagree[own] = np.where(self.flagged[own], -lead, lead) > TINY
        return disagree


class Searched:
    """A netlist. The measurements are taken as they are; all that follows from them is not."""

    def __init__(self, record: GateRecord, name: str, circuit: Circuit, lines: list[str]) -> None:
        self.record, self.name, self.circuit, self.lines = record, name, circuit, lines
        self.assessment = record.model.assess(circuit)
        self.values, self.names = self.assessment.values, list(circuit.cell_names)
        scores = record.model.voters.scores(self.values)
        votes = np.array(record.classes)[scores.argmax(2)].tolist()
        self.ballots = [record.ballot(dict(zip(record.voters, v, strict=True))) for v in votes]
        self.flagged = {
            n for n, b in zip(self.names, self.ballots, strict=True) if b.winner == "trojan"
        }
        leanings = zip(self.names, record.leanings(scores).tolist(), strict=True)
        self.standing = {name: lean + 1000 * (name in self.flagged) for name, lean in leanings}
        self.reads, self.drives = (
            {name: nets_of(cell).tolist() for cell, name in enumerate(self.names)}
            for nets_of in (circuit.inputs_of, circuit.outputs_of)
        )
        self.readers, self.drivers = defaultdict(list), defaultdict(list)
        for by_net, by_cell in ((self.readers, self.reads), (self.drivers, self.drives)):
            for name, nets in by_cell.items():
                for net in nets:
                    by_net[net].append(name)
        self.storing = {n for cell, n in enumerate(self.names) if circuit.type_of(cell).storage}

    def fed_by(self, name: str) -> set[str]:
        return {reader for net in self.drives[name] for reader in self.readers[net]}

    def reached(self, start: str, among: set[str]) -> set[str]:
        found, waiting = set(), [start]
        while waiting:
            waiting += (new := self.fed_by(waiting.pop()) & among - found)
            found |= new
        return found

    @cached_property
    def loops(self) -> set[frozenset[str]]:
        left = set(self.names) - self.storing
        while ends := {name for name in left if left.isdisjoint(self.fed_by(name))}:
            left -= ends
        reach = {name: self.reached(name, left) for name in left}
        return {frozenset(b for b in reach[a] if a in reach[b]) for a in left if a in reach[a]}

    @cached_property
    def groups(self) -> list[set[str]]:
        groups: list[set[str]] = []
        for name in self.flagged:
            near = {name} | self.fed_by(name) & self.flagged
            joined = near.union(*(group for group in groups if group & near))
            groups = [group for group in groups if not group & near] + [joined]
        return sorted(groups, key=lambda group: -max(map(self.standing.get, group)))

    def part(self, name: str) -> str:
        suspect = [net for net in self.reads[name] if self.flagged.intersection(self.drivers[net])]
        mixes = len(suspect) == 1 and len(self.reads[name]) in (2, 3) and name not in self.storing
        outputs = set(self.drives[name]) & set(self.circuit.primary_outputs.tolist())
        leaves = outputs or self.fed_by(name) - self.flagged
        looped = any(name in loop for loop in self.loops)
        return "payload" if (mixes and leaves) or looped else "trigger"
