"""Every kind of sentence that the audit can read. Importing a module registers its claims."""

from benchmarks.audit.claims import changes, comparisons, evidence, model, record, talk, vote
from benchmarks.audit.claims.fixed import fixed_sentences
from benchmarks.audit.claims.registry import CLAIMS

__all__ = [
    "CLAIMS",
    "changes",
    "comparisons",
    "evidence",
    "fixed_sentences",
    "model",
    "record",
    "talk",
    "vote",
]
