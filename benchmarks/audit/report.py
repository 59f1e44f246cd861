"""The audit's counts, as lines to print."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from benchmarks.audit.checking import Status
from benchmarks.audit.claims import CLAIMS
from benchmarks.audit.conversations import Turn
from benchmarks.audit.faults import Planted
from knowledgebase import Intent


def on_answers(turns: Sequence[Turn], claims: Collection[str] = CLAIMS) -> Iterator[str]:
    found = [verdict for turn in turns for verdict in turn.verdicts]
    statuses, kinds = Counter(v.status for v in found), Counter(turn.kind for turn in turns)
    intents = {query.intent for turn in turns for query in turn.answer.queries}
    patterns = {verdict.pattern for verdict in found if verdict.pattern}
    yield f"{len(turns):,} answers: " + ", ".join(f"{n:,} {kind}" for kind, n in kinds.items())
    yield (
        f"  {sum(turn.is_hostile for turn in turns):,} to hostile turns; {len(intents)} of "
        f"{len(Intent)} intents; {len(patterns)} of {len(claims)} sentence patterns"
    )
    yield f"{len(found):,} sentences: " + ", ".join(f"{statuses[s]:,} {s}" for s in Status)
    yield f"{sum(verdict.failed for verdict in found):,} false statements"
    for turn in turns:
        for verdict in turn.verdicts:
            if verdict.failed:
                yield f"  {verdict.status}: {verdict.sentence}"
                yield f"    asked ({turn.kind}): {turn.answer.question}"
                yield f"    answered: {turn.answer.text}"


def on_faults(faults: Sequence[Planted]) -> Iterator[str]:
    yield f"{sum(f.verdict.failed for f in faults):,} of {len(faults):,} planted faults caught"
    for kind in dict.fromkeys(fault.kind for fault in faults):
        statuses = Counter(fault.verdict.status for fault in faults if fault.kind == kind)
        yield (
            f"  {kind}: {statuses[Status.FALSE]:,} by recomputing and {statuses[Status.UNKNOWN]:,} "
            f"by their wording, of {statuses.total():,}"
        )
    yield from (
        f"  missed ({f.kind}): {f.verdict.sentence}" for f in faults if not f.verdict.failed
    )


def printed(turns: Sequence[Turn], claims: Collection[str], planting: Iterable[Planted]) -> int:
    """The exit status: 1 if a statement is false or a planted fault was missed."""
    print(*on_answers(turns, claims), sep="\n", flush=True)
    planted = list(planting)
    print(*on_faults(planted), sep="\n")
    is_false = any(verdict.failed for turn in turns for verdict in turn.verdicts)
    return int(is_false or not all(fault.verdict.failed for fault in planted))
