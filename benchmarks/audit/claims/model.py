"""Claims about the training data and the voters."""

from benchmarks.audit.arithmetic import TINY, leads
from benchmarks.audit.claims.registry import claim
from benchmarks.audit.figures import Figure, Some
from benchmarks.audit.grammar import items
from benchmarks.audit.scene import Scene

_FAMILIES = {
    "a small convolutional neural network (CNN)": "cnn",
    "a multilayer perceptron (MLP), a simple neural network": "mlp",
    "a support vector machine (SVM)": "svm",
    "a ResNet50 neural network": "resnet50",
}


@claim("I had <count> examples to learn from, and <count> more were kept back to test me.")
def data_plainly(s: Scene, training: int, held_out: int) -> bool:
    return (training, held_out) == (len(s.record.model.training), len(s.record.truth))


@claim(
    "My training set has <count> samples in <count> classes; another <count> were held out to "
    "measure me."
)
def data(s: Scene, training: int, classes: int, held_out: int) -> bool:
    return classes == len(s.record.training.sizes) and bool(data_plainly(s, training, held_out))


@claim(
    "My training set has <count> <classes>; another <count> were held out to measure me.",
    "I had <count> <classes> to learn from.",
)
def class_size(s: Scene, training: int, label: str, held_out: int | None = None) -> bool:
    kept = int((s.record.truth == label).sum())
    return training == s.record.training.sizes[label] and held_out in (None, kept)


@claim("The name of my data set is “<text>”.")
def source(s: Scene, name: str) -> bool:
    return name == s.record.model.source


@claim("The classes I know are <text>[<and><count> others].")
def classes(s: Scene, listing: str, others: int | None) -> bool:
    named = [label.strip("“”") for (label,) in items("<text>", listing)]
    return Some(named, others or 0).fits(s.record.classes)


@claim("The classes are balanced, with <count> training samples each.")
def balanced(s: Scene, size: int) -> bool:
    return set(s.record.training.sizes.values()) == {size}


@claim(
    "The number of training samples in a class runs from <count> (for <text>) to <count> (for "
    "<text>)[, an imbalance ratio of <figure>]."
)
def balance(s: Scene, fewest: int, rare: str, most: int, common: str, ratio: Figure | None) -> bool:
    sizes = s.record.training.sizes

    def are_of_size(listing: str, size: int) -> bool:
        named = items("[<count> others][<class>]", listing)
        some = Some([label for _, label in named if label], named[-1][0] or 0)
        return some.fits([label for label in sizes if sizes[label] == size])

    return (
        (fewest, most) == (min(sizes.values()), max(sizes.values()))
        and are_of_size(rare, fewest)
        and are_of_size(common, most)
        and (not ratio or ratio.fits(most / fewest))
    )


@claim("I have <count> voter[s].")
def voter_count(s: Scene, count: int) -> bool:
    return count == len(s.record.voters)


@claim("Each is <text>, and votes are weighted by <text>.")
def family(s: Scene, kind: str, metric: str) -> bool:
    return (_FAMILIES[kind], metric) == (s.record.model.recipe.family, s.record.metric)


@claim("My voters look at these: <voters>.")
def voters(s: Scene, named: Some) -> bool:
    return named.fits(s.record.voters)


@claim("The <voter> voter [looks at <text>][was added by a user].")
def definition(s: Scene, voter: str, description: str | None) -> bool:
    s.voter = voter
    flow = s.record.model.voters.flows[s.record.voters.index(voter)]
    return flow.property.description == (description or "")


@claim("Its explainability is <figure> out of 1.")
def voter_explainability(s: Scene, figure: Figure) -> bool:
    return figure.fits(s.record.explainability[s.voter])


@claim(
    "The voter[s] that count[s] {most|least} [on average][for <classes>] {is|are} <text>"
    "[, by held-out effectiveness]."
)
def ranking(s: Scene, side: str, label: str | None, _: str, listing: str) -> bool:
    named = items("<voter>[ (<figure>)]", listing, s.record.voters)
    scores = s.record.effectiveness(label)
    return leads([voter for voter, _ in named], scores, side == "least") and all(
        figure.fits(scores[voter]) for voter, figure in named if figure
    )


@claim(
    "The <voter> voter has an effectiveness of <figure> [on average][for <classes>]; <count> of my "
    "<count> voters count[s] for more."
)
def standing(
    s: Scene, voter: str, figure: Figure, label: str | None, ahead: int, total: int
) -> bool:
    scores = s.record.effectiveness(label)
    above = sum(score > scores[voter] + TINY for score in scores.values())
    return figure.fits(scores[voter]) and (ahead, total) == (above, len(scores))


@claim("On its own, the <voter> voter got <count> of <count> held-out samples right (<share>).")
def alone(s: Scene, voter: str, count: int, total: int, figure: Figure) -> bool:
    right = s.record.votes[voter] == s.record.truth
    return (count, total) == (right.sum(), len(right)) and figure.fits(count / total)


@claim("My <count> fully explainable voter[s] alone got <share> of the held-out samples right.")
def explainable_alone(s: Scene, count: int, figure: Figure) -> bool:
    opaque = frozenset(voter for voter, score in s.record.explainability.items() if score < 1)
    hits = s.record.hits_under(None, opaque)
    return count == len(s.record.voters) - len(opaque) and figure.fits(hits / len(s.record.truth))
