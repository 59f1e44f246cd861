"""Facts about the model as a whole: its data and its flows."""

from knowledgebase.facts import Exhibit, Fact
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import CHARACTERS, amount, listed, percent, some_of
from xai_engine.properties import RAW

_MOST_CLASSES_LISTED = 70


def training_data(kb: Knowledgebase) -> Fact:
    w = kb.words
    training, held_out = len(kb.model.training), len(kb.model.held_out)
    return Fact(
        "data",
        f"My training set has {training:,} {w.samples} in {len(kb.sizes)} classes; another "
        f"{held_out:,} were held out to measure me.",
        f"I had {training:,} examples to learn from, and {held_out:,} more were kept back to "
        "test me.",
        {"training": training, "held_out": held_out},
    )


def source(kb: Knowledgebase) -> Fact:
    return Fact("source", f"The name of my data set is “{kb.model.source}”.")


def classes(kb: Knowledgebase) -> Fact:
    w = kb.words
    labels = [label if len(label) == 1 and w is CHARACTERS else w.name(label) for label in kb.sizes]
    return Fact("classes", f"The classes I know are {some_of(labels, _MOST_CLASSES_LISTED)}.")


def class_size(kb: Knowledgebase, label: str, examples: tuple[Exhibit, ...] = ()) -> Fact:
    w = kb.words
    held_out = kb.error_rate("label = ?", label).total
    return Fact(
        f"data:{label}",
        f"My training set has {kb.sizes[label]:,} {w.plural(label)}; another {held_out:,} were "
        "held "
        "out to measure me.",
        f"I had {kb.sizes[label]:,} {w.plural(label)} to learn from.",
        {"training": kb.sizes[label], "held_out": held_out},
        examples,
    )


def balance(kb: Knowledgebase) -> Fact:
    w = kb.words
    most, fewest = max(kb.sizes.values()), min(kb.sizes.values())
    if most == fewest:
        return Fact(
            "balance", f"The classes are balanced, with {most:,} training {w.samples} each."
        )

    def of_size(size: int) -> str:
        labels = [w.name(label) for label, count in kb.sizes.items() if count == size]
        return f"{size:,} (for {some_of(labels, 2)})"

    text = (
        f"The number of training {w.samples} in a class runs from {of_size(fewest)} to "
        f"{of_size(most)}"
    )
    return Fact("balance", f"{text}, an imbalance ratio of {most / fewest:.2f}.", f"{text}.")


def properties(kb: Knowledgebase) -> Fact:
    w = kb.words
    names = [
        w.voter(row["property"]) for row in kb.rows("SELECT property FROM flows ORDER BY rowid")
    ]
    return Fact("properties", f"My voters look at these: {listed(names)}.")


def definition(kb: Knowledgebase, property: str) -> Fact:
    w = kb.words
    (row,) = kb.rows("SELECT * FROM flows WHERE property = ?", property)
    looks = f"looks at {row['description']}" if row["description"] else "was added by a user"
    text = f"The {w.voter(property)} voter {looks}."
    return Fact(
        f"definition:{property}",
        f"{text} Its explainability is {round(row['explainability'], 2):g} out of 1.",
        text,
    )


def _effectiveness(kb: Knowledgebase, label: str | None) -> dict[str, float]:
    sql = (
        "SELECT property, avg(effectiveness) AS mean FROM flow_counts "
        "WHERE label = coalesce(?, label) GROUP BY property ORDER BY mean DESC, property"
    )
    return {row["property"]: row["mean"] for row in kb.rows(sql, label)}


def _scope(kb: Knowledgebase, label: str | None) -> str:
    w = kb.words
    return f"for {w.plural(label)}" if label else "on average"


def ranking(kb: Knowledgebase, label: str | None, count: int, weakest: bool) -> Fact:
    w = kb.words
    ranked = list(_effectiveness(kb, label).items())[:: -1 if weakest else 1][:count]
    subject = "voters that count" if ranked[1:] else "voter that counts"
    opening = (
        f"The {subject} {'least' if weakest else 'most'} {_scope(kb, label)} "
        f"{'are' if ranked[1:] else 'is'}"
    )
    weights = listed(f"{w.voter(property)} ({figure:.2f})" for property, figure in ranked)
    return Fact(
        f"{'weakest' if weakest else 'strongest'}:{label}",
        f"{opening} {weights}, by held-out effectiveness.",
        f"{opening} {listed(w.voter(property) for property, _ in ranked)}.",
        dict(ranked),
    )


def flow_standing(kb: Knowledgebase, property: str, label: str | None) -> Fact:
    w = kb.words
    ranked = _effectiveness(kb, label)
    ahead = sum(figure > ranked[property] for figure in ranked.values())
    rank = (
        f"{ahead or 'none'} of my {len(ranked)} voters {'counts' if ahead < 2 else 'count'} for "
        "more"
    )
    return Fact(
        f"effectiveness:{property}:{label}",
        f"The {w.voter(property)} voter has an effectiveness of {ranked[property]:.2f} "
        f"{_scope(kb, label)}; {rank}.",
        values={"effectiveness": ranked[property]},
    )


def flow_accuracy(kb: Knowledgebase, property: str) -> Fact:
    w = kb.words
    sql = "SELECT sum(tp) AS hits, sum(tp + fn) AS total FROM flow_counts WHERE property = ?"
    (row,) = kb.rows(sql, property)
    return Fact(
        f"alone:{property}",
        f"On its own, the {w.voter(property)} voter got {row['hits']:,} of {row['total']:,} "
        "held-out "
        f"{w.samples} right ({percent(row['hits'] / row['total'], fine=True)}).",
        values=row,
    )


def explainable_alone(kb: Knowledgebase) -> Fact | None:
    w = kb.words
    voters = kb.model.voters
    opaque = voters.opaque
    if not 0 < len(opaque) < len(voters.flows):
        return None
    panel = voters.panel(without=opaque)
    figure = percent(panel.accuracy.count / panel.accuracy.total, fine=True)
    is_whole = all(explainability == 1 for explainability in panel.explainability)
    kind = "fully explainable voter" if is_whole else "explainable voter"
    return Fact(
        "explainable",
        f"My {amount(len(panel.members), kind)} alone got {figure} of the "
        f"held-out {w.samples} right.",
        values=panel.accuracy.model_dump(),
    )


def raw_alone(kb: Knowledgebase) -> Fact | None:
    return flow_accuracy(kb, RAW) if RAW in _effectiveness(kb, None) else None


def accuracy_under(
    kb: Knowledgebase, metric: str | None, without: tuple[str, ...], how: str
) -> Fact:
    w = kb.words
    changed, usual = (
        kb.model.voters.panel(metric, without).accuracy,
        kb.model.voters.panel().accuracy,
    )
    return Fact(
        f"accuracy:{how}",
        f"{how[0].upper()}{how[1:]}, I get {changed.count:,} of {changed.total:,} held-out "
        f"{w.samples} "
        f"right, against {usual.count:,} as I am.",
        values={"changed": changed.count, "usual": usual.count},
    )
