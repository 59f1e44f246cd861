import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_iris
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeClassifier

from xai_engine import CaseExplainer, InputError
from xai_engine.cases import neighbour_weights
from xai_engine.samples import case_numbers


def test_worked_example_of_a_trojan():
    distances, counts = np.array([0, 1, 1, 2**0.5]), np.array([[11, 0], [0, 34], [1, 204], [3, 0]])
    shares = neighbour_weights(distances, counts, np.array([263, 1])).sum(0)
    assert shares[0] == pytest.approx(0.981, abs=5e-4)
    assert shares[0] / shares[1] == pytest.approx(3094.1 / 59.5, rel=1e-4)


def test_identical_samples_are_one_case_and_k_counts_cases():
    rows, labels = [[0], [0], [0], [1], [5]], ["a", "a", "b", "b", "b"]
    (found,) = CaseExplainer(k=2).fit(rows, labels).explain([[0]], ["a"])
    assert [(n.id, n.label, n.count) for n in found.neighbours] == [
        ("train:0", "a", 2),
        ("train:0", "b", 1),
        ("train:3", "b", 1),
    ]
    assert found.correspondence == pytest.approx(2 * 1.5 / (2 * 1.5 + 1 + 1 / 4))


grids = arrays(np.uint8, st.tuples(st.integers(6, 30), st.just(3)), elements=st.integers(0, 3))
few_values = st.sampled_from([0.0, -0.0, 1.0, -1.0, 2.0])


@given(grids, st.integers(1, 6))
def test_neighbours_are_exact_and_ties_go_to_the_earlier_row(rows, k):
    distances, found = CaseExplainer(k).fit(rows, np.arange(len(rows)) % 2).kneighbors(rows[:3] + 1)
    every = np.linalg.norm(rows[:3, None] + 1.0 - rows, axis=2)
    assert (found == np.argsort(every, axis=1, kind="stable")[:, :k]).all()
    assert distances == pytest.approx(np.sort(every)[:, :k])


@given(grids, st.randoms())
def test_weights_sum_to_one_in_any_order_of_the_training_rows(rows, random):
    labels, order = np.arange(len(rows)) % 3, random.sample(range(len(rows)), len(rows))
    first, second = (
        CaseExplainer(k=64).fit(rows[at], labels[at]).explain([[1, 1, 1]], [0])[0]
        for at in (slice(None), order)
    )
    assert sum(n.weight for n in first.neighbours) == pytest.approx(1)
    assert first.correspondence == pytest.approx(second.correspondence)


def test_agrees_with_scikit_learn_far_from_the_origin():
    rows = np.random.default_rng(0).normal(1e4, 1, (500, 20))
    ours = CaseExplainer().fit(rows[20:], np.arange(480) % 2).kneighbors(rows[:20])
    theirs = (
        NearestNeighbors(n_neighbors=10, algorithm="kd_tree").fit(rows[20:]).kneighbors(rows[:20])
    )
    assert (ours[1] == theirs[1]).all()
    assert ours[0] == pytest.approx(theirs[0])


@pytest.mark.parametrize("queries", [[[np.nan]], [[np.inf]], [1.0], [["one"]], np.empty((0, 1))])
def test_queries_must_be_rows_of_finite_numbers(queries):
    with pytest.raises(ValueError, match=r"NaN|infinity|2D|string|0 sample"):
        CaseExplainer(1).fit([[0], [1]], [0, 1]).kneighbors(np.array(queries))


def test_a_fitted_explainer_can_be_pickled():
    rows, labels = load_iris(return_X_y=True)
    fitted = CaseExplainer().fit(rows, labels)
    assert np.array_equal(
        pickle.loads(pickle.dumps(fitted)).kneighbors(rows), fitted.kneighbors(rows)
    )


def test_explains_a_users_own_classifier():
    rows, labels = load_iris(return_X_y=True)
    tree, cases = DecisionTreeClassifier().fit(rows, labels), CaseExplainer().fit(rows, labels)
    for classifier in (tree, tree.predict):
        (found,) = cases.explain(rows[:1], classifier)
        assert (found.prediction, found.correspondence) == ("0", 1)
    with pytest.raises(InputError, match="training labels"):
        cases.explain(rows[:1], ["rose"])


@given(arrays(float, st.tuples(st.integers(0, 30), st.integers(1, 3)), elements=few_values))
def test_equal_samples_share_a_number_in_order_of_appearance(rows):
    numbers = {}
    expected = [numbers.setdefault(tuple(row), len(numbers)) for row in rows.tolist()]
    assert case_numbers(rows).tolist() == expected
    assert case_numbers(np.asfortranarray(rows, np.float32)).tolist() == expected
