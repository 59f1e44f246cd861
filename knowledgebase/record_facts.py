"""The track record: facts from the held-out samples, which no flow was trained on."""

from knowledgebase.facts import Exhibit, Fact
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import Words, amount, capitalised, listed, percent, times, with_interval
from xai_engine.rates import Rate

_MOST_SHOWN = 8
_LOOK_ALIKE_SHARE = 0.05


def _errors(kb: Knowledgebase, where: str = "true", *values: object) -> tuple[Exhibit, ...]:
    sql = f"SELECT * FROM errors WHERE {where} ORDER BY chance_right DESC LIMIT {_MOST_SHOWN}"
    return kb.knowledge.shown_errors(kb.rows(sql, *values))


def hits(errors: Rate) -> Rate:
    return Rate(count=errors.total - errors.count, total=errors.total)


def _class_errors(kb: Knowledgebase) -> dict[str, Rate]:
    rates = {label: kb.error_rate("label = ?", label) for label in kb.sizes}
    return {label: rate for label, rate in rates.items() if rate.total}


def untested(kb: Knowledgebase, label: str) -> Fact | None:
    """A class can be too small to spare any of its samples."""
    if kb.error_rate("label = ?", label).total:
        return None
    does = "I do" if kb.model.votes else f"{kb.words.who} does"
    text = f"No {kb.words.plural(label)} were held out, so how well {does} on them is not known."
    return Fact(f"errors:{label}", text)


def _tested(w: Words, rate: Rate, side: str) -> str:
    return (
        f"In a test on {rate.total:,} {w.samples} that {w.who} had not learned from, {w.again} "
        f"got {rate.count:,} {side}."
    )


def error_rate(kb: Knowledgebase) -> Fact:
    w = kb.words
    rate = kb.error_rate()
    return Fact(
        "errors",
        f"{w.opener} {w.misread} {f'{rate.count:,}' if rate.count else 'none'} of {rate.total:,} "
        f"held-out {w.samples} ({with_interval(rate)}).",
        _tested(w, rate, "wrong"),
        rate.model_dump(),
        _errors(kb),
    )


def accuracy(kb: Knowledgebase) -> Fact:
    w = kb.words
    rate = hits(kb.error_rate())
    return Fact(
        "accuracy",
        f"{w.opener} got {rate.count:,} of {rate.total:,} held-out {w.samples} right: an accuracy "
        f"of {with_interval(rate)}.",
        _tested(w, rate, "right"),
        rate.model_dump(),
    )


def conditions(kb: Knowledgebase, label: str | None = None) -> list[Fact]:
    """Where errors gather: only conditions whose interval lies wholly above that of the rest."""
    w = kb.words
    found = []
    split = {"confidence < 0.7": "the winner gets less than 70% of the vote"}
    opposed = f"the closest training {w.samples} favour another class"
    every = {**split, "precedents_favour != prediction": opposed, **kb.knowledge.conditions}
    for number, (condition, wording) in enumerate(every.items()):
        inside, outside = (
            kb.error_rate(f"{negation} ({condition}) AND label = coalesce(?, label)", label)
            for negation in ("", "NOT")
        )
        if inside.interval and outside.interval and inside.interval[0] > outside.interval[1]:
            opening = f"Errors {f'on {w.plural(label)} ' if label else ''}gather where {wording}"
            found.append(
                Fact(
                    f"conditions:{number}:{label}",
                    f"{opening}: {inside.count:,} wrong in "
                    f"{amount(inside.total, 'such held-out case')}, "
                    f"against {outside.count:,} in the other {outside.total:,}.",
                    f"{opening}.",
                    {"inside": inside.model_dump(), "outside": outside.model_dump()},
                )
            )
    return found


def commonest_confusions(kb: Knowledgebase, most: int = 3) -> Fact | None:
    w = kb.words
    pairs = list(kb.confusions.items())[:most]
    if not pairs:
        return None
    parts = listed(
        f"{w.a(truth)} {w.read} as {w.name(answer)} ({times(n)})" for (truth, answer), n in pairs
    )
    counts = list(kb.confusions.values())
    is_cut_in_a_tie = len(counts) > most and counts[most] == counts[most - 1]
    whose = capitalised(w.whose)
    opening = f"{whose} commonest held-out mistakes {'include' if is_cut_in_a_tie else 'were'}"
    if most == 1:
        opening = opening.replace("mistakes were", "mistake was")
    if counts[0] == 1:
        opening = f"No mix-up happened more than once on held-out {w.samples}; they include"
    if len(counts) == 1:
        opening = f"{whose} only kind of held-out mistake was"
    return Fact("confusions", f"{opening} {parts}.", values={"counts": counts[:most]})


def misses(kb: Knowledgebase, label: str) -> Fact:
    w = kb.words
    if unknown := untested(kb, label):
        return unknown
    rate = kb.error_rate("label = ?", label)
    answers = {answer: n for (truth, answer), n in kb.confusions.items() if truth == label}
    count, taken = f"{rate.count:,}" if rate.count else "none", ""
    if answers and len(kb.sizes) > 2:
        taken = f"; {w.again} took {'them' if rate.count > 1 else 'it'} for {w.tallied(answers)}"
    opening = f"{w.opener} {w.misread} {count} of {rate.total:,} held-out {w.plural(label)}"
    return Fact(
        f"errors:{label}",
        f"{opening} ({with_interval(rate)}){taken}.",
        f"In a test on {rate.total:,} {w.plural(label)}, {w.who} got {count} wrong{taken}.",
        rate.model_dump(),
        _errors(kb, "label = ?", label),
    )


def recall(kb: Knowledgebase, label: str) -> Fact:
    w = kb.words
    if unknown := untested(kb, label):
        return unknown
    rate = hits(kb.error_rate("label = ?", label))
    return Fact(
        f"accuracy:{label}",
        f"{w.opener} got {rate.count:,} of {rate.total:,} held-out {w.plural(label)} right: a "
        f"recall of {with_interval(rate)}.",
        f"In a test on {rate.total:,} {w.plural(label)}, {w.who} got {rate.count:,} right.",
        rate.model_dump(),
    )


def recalls(kb: Knowledgebase, most: int = 10) -> Fact:
    w = kb.words
    rates = {label: hits(rate) for label, rate in _class_errors(kb).items()}
    lowest = sorted(rates, key=lambda label: rates[label].value or 0)[:most]
    parts = listed(
        f"{rates[c].count:,} of {rates[c].total:,} {w.plural(c)}" for c in rates if c in lowest
    )
    scope = "Class by class" if len(rates) <= most else f"In {w.whose} {most} weakest classes"
    return Fact(
        "accuracy:classes", f"{scope}, {w.who} got these held-out {w.samples} right: {parts}."
    )


def precision(kb: Knowledgebase, label: str) -> Fact | None:
    w = kb.words
    rate = hits(kb.error_rate("prediction = ?", label))
    if rate.value is None:
        return None
    score = 2 * rate.count / (rate.total + kb.error_rate("label = ?", label).total)
    opening = (
        f"When {w.who} answered {w.name(label)} on held-out {w.samples}, {w.again} was right "
        f"{rate.count:,} of {amount(rate.total, 'time')}"
    )
    return Fact(
        f"precision:{label}",
        f"{opening}: a precision of {percent(rate.value, fine=True)} and an F1 score of "
        f"{score:.2f}.",
        f"{opening}.",
        rate.model_dump(),
    )


def _gave(w: Words, label: str, count: int) -> str:
    its = "my" if w.who == "I" else "its"
    return f"In a test, {w.who} gave {w.name(label)} as {its} answer {times(count)}"


def false_discoveries(kb: Knowledgebase, label: str, in_full: bool = False) -> Fact:
    w = kb.words
    rate = kb.error_rate("prediction = ?", label)
    if rate.value is None:
        return Fact(
            f"record:{label}",
            f"{w.opener} never answered {w.name(label)} on held-out {w.samples}, so how often "
            "that answer is wrong is not known.",
        )
    truths = {truth: n for (truth, answer), n in kb.confusions.items() if answer == label}
    really = f"; it was really {w.tallied(truths)}" if truths and len(kb.sizes) > 2 else ""
    figure = with_interval(rate) if in_full else percent(rate.value, fine=True)
    opening = f"{w.opener} answered {w.name(label)} on {amount(rate.total, f'held-out {w.sample}')}"
    wrong = f"was wrong {times(rate.count)}" if rate.count else "was right every time"
    rated = f" (a false discovery rate of {figure})" if in_full or rate.count else ""
    return Fact(
        f"record:{label}",
        f"{opening} and {wrong}{rated}{really}.",
        f"{_gave(w, label, rate.total)} and {wrong}.",
        rate.model_dump(),
        _errors(kb, "prediction = ?", label) if in_full else (),
    )


def confusion_behind(kb: Knowledgebase, answer: str, truth: str) -> Fact:
    """How often an answer turned out to be another class."""
    w = kb.words
    total, count = (
        kb.error_rate("prediction = ?", answer).total,
        kb.confusions.get((truth, answer), 0),
    )
    if not total:
        return false_discoveries(kb, answer)
    really = f"really {w.a(truth)} {times(count)}" if count else f"never really {w.a(truth)}"
    return Fact(
        f"record:{answer}:{truth}",
        f"{w.opener} answered {w.name(answer)} on {amount(total, f'held-out {w.sample}')}, and it "
        f"was {really}.",
        f"{_gave(w, answer, total)}, and it was {really}.",
        {"count": count, "total": total},
    )


def confusion_between(kb: Knowledgebase, first: str, second: str) -> Fact:
    w = kb.words
    parts, rates = [], []
    for truth, answer in ((first, second), (second, first)):
        total = kb.error_rate("label = ?", truth).total
        rates.append(rate := Rate(count=kb.confusions.get((truth, answer), 0), total=total))
        parts.append(
            f"{rate.count or 'none'} of {total:,} held-out {w.plural(truth)} as {w.name(answer)}"
        )
    return Fact(
        f"confusions:{first}:{second}",
        f"{w.opener} {w.read} {parts[0]} ({with_interval(rates[0])}), and {parts[1]} "
        f"({with_interval(rates[1])}).",
        f"{w.opener} {w.read} {parts[0]}, and {parts[1]}.",
        {"rates": [rate.model_dump() for rate in rates]},
        _errors(kb, "label IN (?1, ?2) AND prediction IN (?1, ?2)", first, second),
    )


def look_alikes(kb: Knowledgebase, label: str) -> Fact | None:
    """The classes that a class is mixed up with, in either direction, in 5% of cases or more."""
    w = kb.words
    least = max(3, _LOOK_ALIKE_SHARE * kb.error_rate("label = ?", label).total)
    mixed = {
        other: kb.confusions.get((label, other), 0) + kb.confusions.get((other, label), 0)
        for other in kb.sizes
    }
    alike = sorted((other for other in mixed if mixed[other] >= least), key=lambda o: -mixed[o])[:3]
    if not alike:
        return None
    parts = listed(f"{w.name(other)} ({times(mixed[other])})" for other in alike)
    return Fact(
        f"lookalikes:{label}",
        f"{w.subject(label)} has look-alikes: on held-out {w.samples} I mixed it up with {parts}.",
        f"{w.subject(label)} is easy to mix up with {listed(map(w.name, alike))}.",
        {other: mixed[other] for other in alike},
    )


def extreme_class(kb: Knowledgebase, hardest: bool) -> Fact:
    w = kb.words
    rates = _class_errors(kb)
    extreme = (max if hardest else min)(rate.value or 0 for rate in rates.values())
    labels = [label for label, rate in rates.items() if rate.value == extreme]
    if len(labels) == len(rates):
        text = f"On held-out {w.samples} {w.who} did equally well on every class."
    else:
        shown = [w.plural(label) for label in labels[:5]]
        shown += [f"{len(labels) - 5} more"] * (len(labels) > 5)
        rate = rates[labels[0]]
        result = f"{rate.count or 'none'} of {rate.total:,} {w.misread}"
        if labels[1:]:
            result = f"{percent(extreme, fine=True) if extreme else 'none'} {w.misread} in each"
        text = (
            f"On held-out {w.samples} {w.who} did {'worst' if hardest else 'best'} on "
            f"{listed(shown)}, with {result}."
        )
    return Fact("hardest" if hardest else "easiest", text, values={"labels": labels})


def calibration(kb: Knowledgebase) -> Fact | None:
    """Split at the highest bar that some chances reach and some do not."""
    w = kb.words
    for bar in (0.99, 0.9, 0.8, 0.7):
        sure, unsure = (hits(kb.error_rate(f"chance_right {op} ?", bar)) for op in (">=", "<"))
        if sure.total and unsure.total:
            return Fact(
                "calibration",
                f"Where I put the chance of being right at {bar:.0%} or more, {w.who} was right on "
                f"{sure.count:,} of {sure.total:,} held-out {w.samples}; below that, on "
                f"{unsure.count:,} of {unsure.total:,}.",
            )
    return None
