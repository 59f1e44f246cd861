import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from xai_engine.voting import tally


def counted(cast, classes):
    """`cast` holds a class number, an effectiveness and an X for each flow."""
    votes, weights, explainability = map(np.array, zip(*cast, strict=True))
    return tally(votes[None], np.tile(weights[:, None], classes), explainability)


def test_worked_example_of_a_four():
    fours = [(4, e, 1.0) for e in (1.0, 0.974, 0.826, 0.538)] + [(4, 1.0, 0.0)]
    zeros = [(0, e, 1.0) for e in (0.039, 0.018, 0.004, 0.069, 0.021)]
    result = counted([*fours, (9, 0.496, 1.0), *zeros], 10)
    assert result.ranking[0, :3].tolist() == [4, 9, 0]
    assert result.confidence[0, [4, 9, 0]] == pytest.approx([0.870, 0.0995, 0.030], abs=6e-4)
    assert result.explainability[0, [4, 9, 0]] == pytest.approx([0.769, 1, 1], abs=6e-4)


def test_worked_example_of_a_c():
    cs = [(0, e, 1.0) for e in (0.964, 0.114, 0.056, 0.131, 0.574, 0.603, 0.369)]
    result = counted([*cs, (0, 0.989, 0.0), (1, 0.009, 1.0), (2, 0.244, 1.0), (3, 0.005, 1.0)], 4)
    assert result.confidence[0, 0] == pytest.approx(0.936, abs=6e-4)
    assert result.explainability[0, 0] == pytest.approx(0.740, abs=6e-4)


@st.composite
def ballots(draw):
    flows, classes = draw(st.integers(1, 12)), draw(st.integers(2, 6))
    shares = st.one_of(st.sampled_from([0.0, 0.5, 1.0]), st.floats(1e-6, 1))
    return (
        draw(arrays(int, (3, flows), elements=st.integers(0, classes - 1))),
        draw(arrays(float, (flows, classes), elements=shares)),
        draw(arrays(float, flows, elements=shares)),
    )


@given(ballots())
def test_shares_sum_to_one_and_the_largest_wins(ballot):
    result = tally(*ballot)
    assert result.confidence.sum(1) == pytest.approx(1)
    assert (result.confidence[range(3), result.winner] == result.confidence.max(1)).all()
    assert ((result.explainability >= 0) & (result.explainability <= 1 + 1e-12)).all()


@given(ballots(), st.randoms())
def test_the_order_of_the_flows_does_not_matter(ballot, random):
    votes, effectiveness, explainability = ballot
    order = random.sample(range(len(explainability)), len(explainability))
    first, second = (
        tally(*ballot),
        tally(votes[:, order], effectiveness[order], explainability[order]),
    )
    assert (first.ranking == second.ranking).all()
    assert (first.confidence == second.confidence).all()


@given(st.permutations(range(4)), st.floats(0.01, 1))
def test_a_dead_heat_goes_to_the_class_listed_first(order, weight):
    assert counted([(label + 1, weight, 1.0) for label in order], 5).winner == [1]


def test_a_tie_in_weight_goes_to_the_class_with_more_votes():
    assert counted([(0, 0.5, 1.0), (1, 0.25, 1.0), (1, 0.25, 1.0)], 2).winner == [1]
