"""Claims about what a change would do. The picture that the answer shows is run again."""

from benchmarks.audit import likeness
from benchmarks.audit.claims.registry import claim
from benchmarks.audit.figures import Figure
from benchmarks.audit.grammar import read
from benchmarks.audit.scene import Scene

_HOW = (
    "[after <text>][<and>][{without|with only} the <voters> vote[s]][<and>]"
    "[with the votes weighted by <text>]"
)


def _how(s: Scene, text: str) -> tuple[str | None, str | None, frozenset[str]]:
    """The steps that change the picture, the metric, and the voters that are left out."""
    steps, side, voters, metric = read(_HOW, text[0].lower() + text[1:], s.record.voters)
    named = frozenset(voters.named if voters else ())
    return steps, metric, frozenset(s.record.voters) - named if side == "with only" else named


def _wins(s: Scene, how: str, label: str, figure: Figure | None) -> bool:
    steps, metric, without = _how(s, how)
    after = s.next_changed_picture() if steps else s.subject
    ballot = s.record.ballot(after.ballot.choices, metric, without)
    s.change = after, ballot
    return (
        ballot.winner == label
        and (not figure or figure.fits(ballot.share(label)))
        and (not steps or likeness.shows(steps, s.subject.pixels, after.pixels))
    )


@claim("<text>, I still read it as <class>[, with <share> of the vote (it had <share>)].")
def unmoved(s: Scene, how: str, label: str, figure: Figure | None, had: Figure | None) -> bool:
    before = label == s.winner and (not had or had.fits(s.ballot.share(label)))
    return _wins(s, how, label, figure) and before


@claim("<text>, I read it as <class> instead of <class>[, with <share> of the vote].")
def moved(s: Scene, how: str, label: str, before: str, figure: Figure | None) -> bool:
    return _wins(s, how, label, figure) and label != before == s.winner


@claim("<text>, I get <count> of <count> held-out samples right, against <count> as I am.")
def accuracy_under(s: Scene, how: str, count: int, total: int, usual: int) -> bool:
    steps, metric, without = _how(s, how)
    as_it_is = (usual, total) == s.record.hits()
    return not steps and as_it_is and count == s.record.hits_under(metric, without)


@claim("The changed picture is unlike my training samples, so do not rely on that reading.")
def unfamiliar(s: Scene) -> bool:
    # The warning may stand before the sentence that describes the change, or after it.
    is_ahead = s.changed_pictures and any(text.startswith("After ") for text in s.ahead)
    return (s.changed_pictures if is_ahead else s.changed)[0].explanation.unfamiliar


@claim("With that change, <class> gets [no vote][<share> of the vote].")
def rival(s: Scene, label: str, figure: Figure | None) -> bool:
    _, ballot = s.changed
    return figure.fits(ballot.share(label)) if figure else not ballot.backers(label)


@claim("With that change, the answer's explainability is <share> (it was <share>).")
def explainability(s: Scene, figure: Figure, was: Figure) -> bool:
    after, before = (b.explainability(s.record.explainability) for b in (s.changed[1], s.ballot))
    return figure.fits(after) and was.fits(before)


@claim("With k = <count>, the correspondence of <class> is <share>.")
def other_k_after_a_change(s: Scene, k: int, label: str, figure: Figure) -> bool:
    return figure.fits(s.changed[0].correspondence(k)[label])


@claim(
    "With k = <count>, the correspondence of <class> is <share> (it was <share>); the answer stays "
    "<class>, because precedents take no part in the vote."
)
def other_k(s: Scene, k: int, label: str, figure: Figure, was: Figure, answer: str) -> bool:
    after, before = (s.subject.correspondence(n)[label] for n in (k, None))
    return answer == s.winner and figure.fits(after) and was.fits(before)


@claim(
    "<text> makes it <class>: I ran that change, and <class> won with <share> of the vote.",
    "<text> makes me read it as <class>.",
)
def flip(
    s: Scene, steps: str, label: str, winner: str | None = None, figure: Figure | None = None
) -> bool:
    return (
        _wins(s, f"after {steps}", label, figure) and label != s.winner and winner in (None, label)
    )


@claim("I tried it.")
def tried(s: Scene) -> bool:
    return s.changed[0] is not s.subject


@claim("I found no small change that makes it [anything else][<class>].")
def no_flip(s: Scene, label: str | None) -> bool:
    """It reports a search, and does not say that there is no such change."""
    return label != s.winner and all(p.ballot.winner != label for p in s.changed_pictures)
