"""A trained model: both engines, their cases and their held-out record."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from xai_engine.arrays import Array, Pixels
from xai_engine.cases import CaseExplainer
from xai_engine.classifier import PropertyClassifier
from xai_engine.errors import InputError
from xai_engine.explanation import Candidate, Explanation, Precedents, Vote
from xai_engine.flows import pictures_of
from xai_engine.handwriting import marks
from xai_engine.handwriting.familiarity import Familiarity
from xai_engine.handwriting.form import Form, Seen
from xai_engine.handwriting.ink import Ink
from xai_engine.handwriting.pictures import read_picture
from xai_engine.handwriting.shapes import shapes_of
from xai_engine.handwriting.styles import with_other_styles
from xai_engine.panel import Decisions, Panel
from xai_engine.samples import Dataset, Samples
from xai_engine.training import Plan


@dataclass
class Model:
    source: str
    form: Form
    classifier: PropertyClassifier
    familiarity: Familiarity
    training: Samples
    held_out: Samples
    k: int = 10

    @classmethod
    def train(cls, data: Dataset, classifier: PropertyClassifier | None = None) -> Self:
        if data.train is None:
            raise InputError("holds only a test split, and nothing is fitted on that")
        classifier = (classifier or PropertyClassifier()).fit(data.train.values, data.train.labels)
        training, held_out = data.train[~classifier.held_out_], data.train[classifier.held_out_]
        form, seed = (
            Form() if data.from_pictures else Form.of(training.values),
            classifier.random_state,
        )
        numbers = np.searchsorted(classifier.classes_, training.labels)
        taught, _ = with_other_styles(training.values, numbers, classifier.classes_, seed)
        plan = Plan.for_size(len(training), classifier.epochs)
        familiarity = Familiarity.fit(taught, held_out.values, form, plan, seed, classifier.verbose)
        return cls(data.name, form, classifier, familiarity, training, held_out)

    @cached_property
    def classes(self) -> list[str]:
        return [str(label) for label in self.classifier.classes_]

    @cached_property
    def cases(self) -> CaseExplainer:
        training = self.training
        explainer = CaseExplainer(self.k, unit=255)
        return explainer.fit(training.values, training.labels, training.ids.tolist())

    def pixels_of(self, id: str) -> Pixels:
        """A training or held-out sample, by the id that explanations give."""
        for samples in (self.training, self.held_out):
            if len(rows := np.flatnonzero(samples.ids == id)):
                return np.asarray(samples.values[rows[0]])
        raise KeyError(id)

    def read(self, path: str | Path) -> Seen:
        """A picture file as the model sees it."""
        return self.see(read_picture(Path(path)))

    def see(self, grey: Array) -> Seen:
        seen = self.form.see(grey)
        if not seen.cluttered and self.familiarity.holds_several(seen.pixels):
            raise marks.several()
        return seen

    def pictures(self, pixels: Pixels) -> dict[str, Array]:
        """What each flow is given for one sample."""
        ink = Ink(pixels[None])
        return {f.property.name: pictures_of(f.property, ink)[0] for f in self.classifier.flows_}

    def explain(
        self,
        seen: Sequence[Seen],
        names: Sequence[str],
        panel: Panel | None = None,
        k: int | None = None,
    ) -> list[Explanation]:
        panel = panel or self.classifier.panel()
        ink = Ink(np.stack([one.pixels for one in seen]))
        decisions = panel.decide(self.classifier.flow_scores(ink.pixels))
        winners = self.classifier.classes_[decisions.tally.winner]
        unfamiliar = self.familiarity.is_unfamiliar(ink.pixels)
        votes, shapes = self._votes(ink, panel, decisions), shapes_of(ink)
        explanations = []
        for at, precedents in enumerate(self.cases.explain(ink.pixels, winners, k)):
            candidates = self._candidates(at, panel, decisions, votes[at], precedents)
            explanations.append(
                Explanation(
                    sample=names[at],
                    prediction=precedents.prediction,
                    neighbours=precedents.neighbours,
                    confidence=candidates[0].confidence,
                    explainability=candidates[0].explainability,
                    fdr=candidates[0].fdr.value,
                    chance_right=min(round(decisions.chance_right[at].item(), 4), 0.9999),
                    unfamiliar=seen[at].cluttered or unfamiliar[at].item(),
                    metric=panel.metric,
                    votes=votes[at],
                    candidates=candidates,
                    shape=shapes[at],
                )
            )
        return explanations

    def _votes(self, ink: Ink, panel: Panel, decisions: Decisions) -> list[list[Vote]]:
        votes: list[list[Vote]] = [[] for _ in range(len(ink))]
        for column, member in enumerate(panel.members):
            flow = self.classifier.flows_[member]
            measure, pictures = flow.property.measure, pictures_of(flow.property, ink)
            for cast, chosen, picture in zip(
                votes, decisions.votes[:, column], pictures, strict=True
            ):
                cast.append(
                    Vote(
                        property=flow.property.name,
                        vote=self.classes[chosen],
                        effectiveness=panel.effectiveness[column, chosen].item(),
                        explainability=flow.explainability,
                        shows=measure(picture) if measure else "",
                    )
                )
        return votes

    def _candidates(
        self, at: int, panel: Panel, decisions: Decisions, votes: list[Vote], precedents: Precedents
    ) -> list[Candidate]:
        tally, strongest_first = decisions.tally, sorted(votes, key=lambda v: -v.effectiveness)
        return [
            Candidate(
                label=(label := self.classes[number]),
                weight=tally.weight[at, number].item(),
                confidence=tally.confidence[at, number].item(),
                explainability=tally.explainability[at, number].item(),
                correspondence=precedents.correspondence_of(label),
                properties=[vote.property for vote in strongest_first if vote.vote == label],
                fdr=panel.fdr(number),
                mistaken=commonest(panel.confusion[:, number], self.classes, but=number),
            )
            for number in tally.ranking[at]
            if number in decisions.votes[at]
        ]


def commonest(counts: Array, classes: Sequence[str], but: int) -> dict[str, int]:
    order = np.argsort(-counts, kind="stable")
    return {classes[other]: int(counts[other]) for other in order if other != but and counts[other]}
