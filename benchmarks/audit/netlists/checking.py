"""Every sentence that is known about netlists: their own, those shared, and the fixed ones."""

from benchmarks.audit.checking import Checker
from benchmarks.audit.claims import changes, evidence, model, record, talk, vote
from benchmarks.audit.claims.fixed import fixed_sentences, glossary_texts
from benchmarks.audit.claims.registry import Claims
from benchmarks.audit.grammar import sentences
from benchmarks.audit.netlists import design_claims, gate_claims, record_claims, suspect_claims
from benchmarks.audit.netlists.claims import OWN
from xai_engine.netlists.measurements import MEASUREMENTS

__all__ = ["NETLISTS", "design_claims", "gate_claims", "record_claims", "suspect_claims"]

_TEXTS = (
    "Give me a gate-level Verilog netlist, or ask me how I work.",
    "Ask me which gates are suspicious, or give me another netlist.",
    "I can tell you which gates of a netlist look like a Trojan, why, why not another, how sure I "
    "am, which known gates they resemble, and how often I am wrong.",
    "Give me a gate-level Verilog file first. Give me its name.",
    "Finding nothing does not prove that a design is clean: I know only the kinds of Trojan that I "
    "was trained on.",
    "Download the findings beside the chat, or use /export findings.csv or /export findings.json "
    "in a terminal.",
    "I can leave out a voter, weight the votes by another metric, or look up another number of "
    "neighbours. To try a change to the circuit, edit the file and open it again.",
    "That is what the wiring allows, scan chains included; I do not know what the signals mean.",
    "The weights of my votes come from those same tests, so these figures are a little kind.",
    "Accuracy flatters any Trojan detector, because calling every gate normal is nearly always "
    "right.",
)
_SHARED = {
    changes: "accuracy_under other_k other_k_after_a_change",
    evidence: "neighbour correspondence disagreement disagreement_plainly",
    model: "source classes balanced balance voter_count voters definition voter_explainability "
    "ranking standing alone",
    record: "errors accuracy tested conditions never_answered false_discoveries calibration",
    talk: "unfamiliar no_voter asks_back",
    vote: "share shares heads heaviest one_vote roll_call picture_shows decisive no_vote standing "
    "tie chance no_chance explainability explainability_plainly",
}


def _fixed() -> frozenset[str]:
    entries = glossary_texts("glossary.toml", "netlists/glossary.toml")
    entries += glossary_texts("netlists/classic.toml")
    entries += [
        f"One of my measurements is “{m.title}”. {m.meaning}" for m in MEASUREMENTS.values()
    ]
    own = (sentence for text in (*_TEXTS, *entries) for sentence in sentences(text))
    return fixed_sentences().union(own)


_claims = Claims(OWN)
_claims.adopt([getattr(home, name) for home, some in _SHARED.items() for name in some.split()], {})
NETLISTS = Checker(_claims, _fixed())
