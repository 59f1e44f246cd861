"""Everything that an open question can be answered with, and the phrases that lead to each."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from knowledgebase import evidence_facts, model_facts, record_facts
from knowledgebase.facts import Fact
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import name, voter


@dataclass(frozen=True)
class Entry:
    fact: Fact
    asks: tuple[str, ...]
    terms: tuple[str, ...] = ()


@cache
def glossary() -> dict[str, Entry]:
    source = tomllib.loads((files("knowledgebase") / "glossary.toml").read_text("utf-8"))
    return {
        key: Entry(
            Fact(f"glossary:{key}", entry["text"], entry.get("plain")),
            (*entry.get("asks", ()), f"What does {entry['terms'][0]} mean?"),
            tuple(entry["terms"]),
        )
        for key, entry in source.items()
    }


def entries(kb: Knowledgebase) -> dict[str, Entry]:
    """The glossary and the model's own facts, by fact id."""
    found = [
        *glossary().values(),
        Entry(
            model_facts.family(kb),
            (
                "What kind of model is this?",
                "Is it a neural network?",
                "How many voters are there?",
            ),
            ("cnn", "svm", "mlp", "resnet", "neural network", "neural net", "architecture"),
        ),
        Entry(
            model_facts.properties(kb),
            ("List all the properties", "Which features do you use?", "What flows are there?"),
        ),
        Entry(model_facts.classes(kb), ("Which characters can you read?", "Can you read letters?")),
        Entry(model_facts.training_data(kb), ("How much data did you learn from?",)),
        Entry(model_facts.source(kb), ("Where does your training data come from?",)),
        Entry(record_facts.accuracy(kb), ("How accurate are you?",)),
    ]
    for flow in kb.model.classifier.flows_:
        property = flow.property
        asks = (f"What is the {voter(property.name)} property?",)
        found.append(
            Entry(
                model_facts.definition(kb, property.name), asks, (property.name, *property.aliases)
            )
        )
    for label in kb.sizes:
        asks = (f"What does a typical {name(label)} look like?",)
        found.append(Entry(evidence_facts.typical_shape(kb, label), asks))
    return {entry.fact.id: entry for entry in found}
