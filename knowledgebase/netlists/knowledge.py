"""What netlists add to the knowledgebase."""

from collections.abc import Mapping, Sequence
from typing import Any

from knowledgebase.facts import Fact, Sheet
from knowledgebase.knowledge import Entry, Knowledge
from knowledgebase.library import FAMILY_ASKS
from knowledgebase.netlists import host_facts
from knowledgebase.netlists.words import GATES, spelled
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import amount
from xai_engine.explanation import Neighbour
from xai_engine.netlists.model import NetlistModel


class DomainKnowledge(Knowledge[NetlistModel]):
    topics = (
        "I can tell you which gates of a netlist look like a Trojan, why, why not another, how "
        "sure I am, which known gates they resemble, and how often I am wrong."
    )
    invitations = (
        "Give me a gate-level Verilog netlist, or ask me how I work.",
        "Ask me which gates are suspicious, or give me another netlist.",
    )
    words = GATES

    @property
    def glossaries(self) -> list[str]:
        return super().glossaries + ["netlists/classic.toml"] * self.model.classic

    def entries(self, kb: Knowledgebase) -> list[Entry]:
        voters = self.model.voters
        family = Fact(
            "family",
            f"I have {amount(len(voters.flows), 'voter')}. Each is a set of boosted decision "
            f"trees, and votes are weighted by {voters.panel().metric}.",
        )
        taken = {word.lower() for entry in self.glossary.values() for word in entry.terms}
        return [
            Entry(family, FAMILY_ASKS, ("neural network", "gnn", "decision tree", "architecture")),
            Entry(host_facts.training(kb, self.model), ("How much data did you learn from?",)),
            *(
                Entry(
                    Fact(
                        f"glossary:{m.name}", f"One of my measurements is “{m.title}”. {m.meaning}"
                    ),
                    (f"What does {m.title} mean?",),
                    (m.title,),
                )
                for m in self.model.measurements
                if m.title.lower() not in taken and m.unit != "flag"
            ),
        ]

    def shown_errors(self, errors: Sequence[Mapping[str, Any]]) -> tuple[Sheet, ...]:
        rows = tuple((e["id"], spelled(e["label"]), spelled(e["prediction"])) for e in errors)
        header = ("design and gate", "really", "my answer")
        return (Sheet("The mistakes that I was surest of", header, rows),) if rows else ()

    def shown_cases(self, cases: Sequence[Neighbour]) -> tuple[Sheet, ...]:
        found = ((*self.model.precedent(case.id, case.label), case) for case in cases)
        rows = tuple(
            (name, design.name, spelled(case.label), f"{case.count:,}", f"{case.distance:.1f}")
            for design, name, case in found
        )
        header = ("gate", "design", "class", "gates that measure alike", "distance")
        return (Sheet("The closest training gates", header, rows),)
