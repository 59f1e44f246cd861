import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from xai_engine import InputError
from xai_engine.effectiveness import METRICS, confusion_matrix, effectiveness, metric_named
from xai_engine.rates import Rate


def test_all_fourteen_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=300)
    answers = np.where(random.random(300) < 0.7, truth, random.integers(3, size=300))
    both = truth == 1, answers == 1
    p, r, a = (
        f(*both) for f in (metrics.precision_score, metrics.recall_score, metrics.accuracy_score)
    )
    s = metrics.recall_score(truth != 1, answers != 1)
    wanted = [p * a * r * s, p * r * s, p * r, p * s, s * r, p, r, s, a]
    named = "balanced_accuracy_score f1_score cohen_kappa_score matthews_corrcoef roc_auc_score"
    wanted += [getattr(metrics, name)(*both) for name in named.split()]
    confusion = confusion_matrix(truth, answers, 3)
    assert [effectiveness(confusion, metric)[1] for metric in METRICS] == pytest.approx(wanted)


@pytest.mark.parametrize("metric", METRICS)
def test_a_class_that_never_occurs_gets_a_number(metric):
    assert np.isfinite(effectiveness(np.array([[5, 0], [0, 0]]), metric)).all()


def test_metrics_are_known_by_any_spelling():
    assert list(map(metric_named, ["e-pars", "P·R·S", "f1"])) == ["E_PARS", "PRS", "F1"]
    with pytest.raises(InputError, match="choose from"):
        metric_named("luck")


@given(st.integers(0, 500), st.integers(1, 500))
def test_intervals_are_wilsons(count, others):
    wanted = binomtest(count, count + others).proportion_ci(method="wilson")
    assert Rate(count=count, total=count + others).interval == pytest.approx(wanted, abs=1e-6)


def test_nothing_under_the_line_is_not_known():
    assert (Rate(count=0, total=0).value, Rate(count=0, total=0).interval) == (None, None)
