"""Everything that an open question can be answered with."""

from knowledgebase import model_facts, record_facts
from knowledgebase.knowledge import Entry
from knowledgebase.store import Knowledgebase

FAMILY_ASKS = (
    "What kind of model is this?",
    "Is it a neural network?",
    "How many voters are there?",
)


def entries(kb: Knowledgebase) -> dict[str, Entry]:
    """The glossary and the model's own facts, by fact id."""
    found = [*kb.knowledge.glossary.values(), *kb.knowledge.entries(kb)]
    found.append(Entry(model_facts.source(kb), ("Where does your training data come from?",)))
    if len(kb.model.held_out):
        found.append(Entry(record_facts.accuracy(kb), ("How accurate are you?",)))
    if kb.model.votes:
        asks = ("List all the properties", "Which features do you use?", "What flows are there?")
        found.append(Entry(model_facts.properties(kb), asks))
        found += [
            Entry(
                model_facts.definition(kb, property.name),
                (f"What is the {kb.words.voter(property.name)} property?",),
                (property.name, *property.aliases),
            )
            for property in (flow.property for flow in kb.model.voters.flows)
        ]
    return {entry.fact.id: entry for entry in found}
