"""What handwriting adds to the knowledgebase: the counts of loops, ends and crossings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from knowledgebase import model_facts
from knowledgebase.facts import Fact, Picture
from knowledgebase.handwriting.shape_facts import typical_shape
from knowledgebase.knowledge import Entry, Knowledge, Rows
from knowledgebase.library import FAMILY_ASKS
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import CHARACTERS, a, amount, name
from xai_engine.explanation import Neighbour
from xai_engine.handwriting.ink import Ink
from xai_engine.handwriting.model import HandwritingModel
from xai_engine.handwriting.shapes import shapes_of

_BATCH = 2000
_FAMILIES = {
    "cnn": "a small convolutional neural network (CNN)",
    "mlp": "a multilayer perceptron (MLP), a simple neural network",
    "svm": "a support vector machine (SVM)",
    "resnet50": "a ResNet50 neural network",
}
_UNUSUAL = (
    "{0} != (SELECT value FROM shapes WHERE shapes.label = held_out.label AND feature = '{0}' "
    "ORDER BY count DESC, value LIMIT 1)"
)


class DomainKnowledge(Knowledge[HandwritingModel]):
    schema = """
        CREATE TABLE shapes (
            label TEXT NOT NULL REFERENCES classes,
            feature TEXT NOT NULL,
            value INTEGER NOT NULL,
            count INTEGER NOT NULL,
            PRIMARY KEY (label, feature, value)
        );
        ALTER TABLE held_out ADD loops INTEGER;
        ALTER TABLE held_out ADD ends INTEGER;
        ALTER TABLE held_out ADD crossings INTEGER;
    """
    conditions: ClassVar = {
        _UNUSUAL.format("loops"): "a character has an unusual number of loops for its class",
        _UNUSUAL.format("ends"): "a character has an unusual number of stroke ends for its class",
    }
    topics = (
        "I can tell you what a handwritten character is, why, why not another, how sure I am, what "
        "would change my answer, when I fail, and what I was trained on."
    )
    invitations = (
        "Give me a handwritten character, or ask me how I work.",
        "Ask me about your picture, or give me another.",
    )
    words = CHARACTERS

    def entries(self, kb: Knowledgebase) -> list[Entry]:
        voters = self.model.voters
        family = Fact(
            "family",
            f"I have {amount(len(voters.flows), 'voter')}. Each is "
            f"{_FAMILIES[self.model.recipe.family]}, and votes are weighted by "
            f"{voters.panel().metric}.",
        )
        kinds = ("cnn", "svm", "mlp", "resnet", "neural network", "neural net", "architecture")
        return [
            Entry(family, FAMILY_ASKS, kinds),
            Entry(
                model_facts.classes(kb), ("Which characters can you read?", "Can you read letters?")
            ),
            Entry(model_facts.training_data(kb), ("How much data did you learn from?",)),
            *(
                Entry(typical_shape(kb, label), (f"What does a typical {name(label)} look like?",))
                for label in kb.sizes
            ),
        ]

    def tables(self) -> dict[str, Rows]:
        seen: Counter[tuple[str, str, int]] = Counter()
        for start in range(0, len(self.model.training), _BATCH):
            part = self.model.training[start : start + _BATCH]
            for label, shape in zip(part.labels.tolist(), shapes_of(Ink(part.values)), strict=True):
                seen.update((label, *measured) for measured in shape.items())
        return {"shapes": [(*key, count) for key, count in sorted(seen.items())]}

    def held_out_extras(self) -> Rows:
        return [list(shape.values()) for shape in shapes_of(Ink(self.model.held_out.values))]

    def shown_errors(self, errors: Sequence[Mapping[str, Any]]) -> tuple[Picture, ...]:
        return tuple(
            Picture(
                f"{a(row['label'])} read as {name(row['prediction'])}",
                self.model.values_of(row["id"]),
            )
            for row in errors
        )

    def shown_cases(self, cases: Sequence[Neighbour]) -> tuple[Picture, ...]:
        return tuple(
            Picture(
                f"training {name(case.label)}, distance {case.distance:.1f}",
                self.model.values_of(case.id),
            )
            for case in cases
        )
