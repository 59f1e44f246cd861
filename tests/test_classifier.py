import numpy as np
import pytest
from sklearn.base import clone

from xai_engine import InputError, PropertyClassifier
from xai_engine.effectiveness import METRICS
from xai_engine.evaluation import evaluate
from xai_engine.handwriting.form import Seen
from xai_engine.splitting import held_out_rows


@pytest.fixture(scope="module")
def few(digits):
    return digits[np.isin(digits.labels, ["0", "1", "7"])][::5]


@pytest.mark.parametrize("family", ["mlp", "svm", "cnn"])
def test_each_family_learns_and_repeats_itself(family, few):
    rows, labels = few.values.reshape(len(few), -1) / 255, few.labels.astype(int)
    classifier = PropertyClassifier(["stroke"], family, epochs=10).fit(rows[::2], labels[::2])
    assert classifier.score(rows[1::2], labels[1::2]) > 0.9
    again = clone(classifier).fit(rows[::2], labels[::2])
    assert (again.voters_.scores(few.values[:5]) == classifier.voters_.scores(few.values[:5])).all()


def test_resnet50_trains_without_the_raw_flow(few):
    classifier = PropertyClassifier(["stroke"], "resnet50", unexplainable=False, epochs=0.1)
    scores = classifier.fit(few.values[::6], few.labels[::6]).voters_.scores(few.values[:2])
    assert scores.shape == (2, 1, 3)
    assert np.exp(scores).sum(2) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(["a"] * 20, "only the class 'a'"), (["a"] * 18 + ["b"] * 2, "'b' has too few")],
)
def test_unfit_data_is_refused_by_name(labels, cause, digits):
    with pytest.raises(InputError, match=cause):
        PropertyClassifier().fit(digits.values[:20], labels)


def test_no_copy_of_a_held_out_sample_is_trained_on(few):
    values, labels = np.concatenate([few.values] * 2), np.concatenate([few.labels] * 2)
    held_out = held_out_rows(values, labels, seed=0)
    assert held_out.any()
    assert (held_out[: len(few)] == held_out[len(few) :]).all()


def test_every_metric_weights_the_vote_without_retraining(model):
    panels = [model.voters.panel(metric) for metric in METRICS]
    assert all(panel.accuracy.value > 0.8 for panel in panels)
    assert (
        len({panel.effectiveness.tobytes() for panel in panels}) == 13
    )  # AUC is balanced accuracy


def test_an_explanation_adds_up_and_survives_json(model, unseen):
    for e in model.explain([Seen(pixels) for pixels in unseen.values[::80]], ["a"] * 21):
        weight = sum(vote.effectiveness for vote in e.votes if vote.vote == e.prediction)
        assert e.confidence == pytest.approx(weight / sum(vote.effectiveness for vote in e.votes))
        assert e.correspondence == pytest.approx(
            sum(n.weight for n in e.neighbours if n.label == e.prediction)
        )
        assert not {n.id for n in e.neighbours} & set(model.held_out.ids)
        assert type(e).model_validate_json(e.model_dump_json()) == e


def test_evaluation_matches_the_predictions(model, unseen):
    samples = unseen[::3]
    scored = evaluate(model, samples)
    assert scored.accuracy == np.mean(model.voters.predict(samples.values) == samples.labels)
    assert scored.accuracy > 0.92
    assert np.trace(scored.confusion) == round(scored.accuracy * len(samples))
    assert scored.calibration_error < 0.05
    assert scored.trained_on == 0
    assert evaluate(model, model.training[:10]).trained_on == 10
