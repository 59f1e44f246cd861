"""The training designs, and the record on hosts that the flows had not seen."""

from knowledgebase.facts import Fact, Sheet
from knowledgebase.netlists.words import NORMAL, TROJAN
from knowledgebase.record_facts import hits
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import amount, percent, some_of
from xai_engine.netlists.model import NetlistModel
from xai_engine.netlists.record import Record, by_host
from xai_engine.rates import Rate

_UNSEEN = "Tested on host circuits that my voters had not been trained on"

KIND = Fact(
    "meaning:record",
    "The weights of my votes come from those same tests, so these figures are a little kind.",
)
ACCURACY_FLATTERS = Fact(
    "meaning:accuracy",
    "Accuracy flatters any Trojan detector, because calling every gate normal is nearly always "
    "right.",
)


def _of(rate: Rate) -> str:
    return f"{rate.count:,} of {rate.total:,}"


def _share(rate: Rate) -> str:
    return f" ({percent(rate.value)})" if rate.value else ""


def errors(model: NetlistModel, host: str | None = None) -> Fact:
    record = by_host(model.outcomes)[host] if host else Record.of(model.outcomes)
    missed, false = hits(record.recall), hits(record.precision)
    opening = f"Tested on {host} with voters that had not been trained on it" if host else _UNSEEN
    alarms = f"{_of(false)} flagged gates were false alarms" if false.total else "I flagged nothing"
    return Fact(
        f"errors:hosts:{host}",
        f"{opening}, I missed {_of(missed)} Trojan gates{_share(missed)}, and {alarms}"
        f"{_share(false)}.",
        None
        if host
        else f"In tests on new circuits, I missed {_of(missed)} Trojan gates, and {alarms}.",
    )


def scores(model: NetlistModel) -> Fact:
    record = Record.of(model.outcomes)
    found, right = record.recall, record.precision
    if right.value is None or found.value is None:
        return errors(model)
    return Fact(
        "precision:hosts",
        f"{_UNSEEN}, I found {_of(found)} Trojan gates (a recall of {percent(found.value)}), and "
        f"{_of(right)} flagged gates were Trojan gates (a precision of {percent(right.value)}), "
        f"for an F1 score of {record.f1:.2f}.",
        errors(model).plain,
    )


def designs(model: NetlistModel) -> Fact:
    record = Record.of(model.outcomes)
    return Fact(
        "record:designs",
        f"In my tests, a Trojan gate was among the ten most suspicious in {_of(record.top_ten)} "
        f"infected designs, and at least one was flagged in "
        f"{_of(hits(record.infected_designs_missed))}.",
    )


def false_alarms(model: NetlistModel) -> Fact:
    record = Record.of(model.outcomes)
    if (rate := record.false_alarms).value is None:
        text = "I was tested on no Trojan-free design, so my false alarms on those are not known."
        return Fact("record:clean", text)
    each = f" ({1000 * rate.value:.2f} per 1,000)" * bool(rate.count)
    return Fact(
        "record:clean",
        f"In my tests, {_of(record.clean_designs_flagged)} Trojan-free designs raised an alarm, "
        f"with {_of(rate)} gates flagged{each}.",
    )


def hosts(model: NetlistModel, each: bool = False) -> Fact:
    """The range of F1 scores, or each host's."""
    records = by_host(model.outcomes)
    rows = tuple(
        (
            host,
            str(r.designs),
            _of(r.recall),
            _of(r.precision),
            "" if r.f1 is None else f"{r.f1:.2f}",
        )
        for host, r in records.items()
    )
    header = ("host", "designs", "Trojan gates found", "flags that were right", "F1")
    ranked = sorted((r.f1, host) for host, r in records.items() if r.f1 is not None)
    figures = [f"{f1:.2f} on {host}" for f1, host in ranked]
    text = f"My F1 score on a host runs from {figures[0]} to {figures[-1]}."
    if each:
        text = f"From the worst host to the best, my F1 score is {some_of(figures, 20)}."
    sheet = Sheet("Each host, scored by voters that had not seen it", header, rows)
    return Fact("hardest:hosts", text, exhibits=(sheet,))


def training(kb: Knowledgebase, model: NetlistModel) -> Fact:
    count = len({design.host for design in model.designs})
    return Fact(
        "data",
        f"I was trained on {amount(len(model.designs), 'design')} built on {count:,} host "
        f"circuits, with {kb.sizes[TROJAN]:,} Trojan gates and "
        f"{kb.sizes[NORMAL]:,} normal gates in all.",
    )


def host_names(model: NetlistModel) -> Fact:
    names = list(dict.fromkeys(design.host for design in model.designs))
    return Fact("source:hosts", f"My host circuits are {some_of(names, 12)}.")


def practice(model: NetlistModel) -> Fact | None:
    text = (
        "My voters also practised on made-up Trojans and hosts, which are never scored or shown as "
        "precedents."
    )
    return Fact("source:practice", text) if model.practised else None
