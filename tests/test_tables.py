import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact
from sklearn import datasets
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from tests.tables import loans
from xai_engine import InputError, PropertyClassifier
from xai_engine.rates import Rate
from xai_engine.tables.attribution import attributions
from xai_engine.tables.counterfactuals import find_flips
from xai_engine.tables.encoding import Encoding
from xai_engine.tables.frames import table_of
from xai_engine.tables.leaks import telling_columns
from xai_engine.tables.learners import Trees
from xai_engine.tables.selecting import edited, matching
from xai_engine.tables.weak_spots import fluke_chance, weak_spots

FEW = loans(60)


@pytest.fixture(scope="module")
def model(loan_assistant):
    return loan_assistant.kb.model


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("ours", "theirs", "settings"),
    [
        (Trees.boosted, HistGradientBoostingClassifier, {"max_iter": 10}),
        (Trees.forest, ExtraTreesClassifier, {"n_estimators": 10}),
    ],
)
def test_stored_trees_answer_as_scikit_learn_does(ours, theirs, settings, classes):
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(400, 4)).astype("f4"), random.integers(classes, size=400)
    rows[random.random(rows.shape) < 0.1] = np.nan
    wanted = theirs(random_state=0, **settings).fit(rows[:300], labels[:300]).predict_proba(rows)
    found = ours(rows[:300], labels[:300], classes, **settings).probabilities(rows)
    assert found == pytest.approx(wanted, abs=1e-5)


def test_the_estimator_takes_arrays_of_many_classes_and_repeats_itself():
    rows, labels = datasets.load_iris(return_X_y=True)
    first, second = (PropertyClassifier().fit(rows[::2], labels[::2]) for _ in range(2))
    assert first.score(rows[1::2], labels[1::2]) > 0.9
    assert (first.decision_function(rows) == second.decision_function(rows)).all()


def test_the_users_properties_see_only_their_columns_and_get_the_published_x():
    frame = loans(200).drop(columns="applicant")
    groups = {"means": ["Income", "debt"], "home": ["owns_home"]}
    fitted = PropertyClassifier(groups).fit(frame.drop(columns="outcome"), frame.outcome)
    assert {f.property.name: f.explainability for f in fitted.flows_} == {
        "means": 0.8,
        "home": 1,
        "raw": 0,
    }
    rows = table_of(frame, like=fitted._like)
    before, after = (fitted.voters_.scores(t) for t in (rows, edited(rows, [("income", "add", 9)])))
    assert (before != after).any((0, 2)).tolist() == [True, False, True]
    with pytest.raises(InputError, match='no column in use is called "wage"'):
        PropertyClassifier({"a": ["wage"]}).fit(frame, frame.outcome)


def test_a_table_of_words_alone_is_learned_with_a_class_of_one_row():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.choice(["a", "b", "c"], 240) for name in "xyz"})
    labels = np.where(frame.x == frame.y, "same", "different")
    labels[0] = "odd"
    assert PropertyClassifier().fit(frame, labels).score(frame, labels) > 0.97


def test_labels_of_pure_chance_are_not_reported_as_learned():
    random = np.random.default_rng(0)
    fitted = PropertyClassifier().fit(random.normal(size=(400, 6)), random.integers(2, size=400))
    assert fitted.voters_.panel().accuracy.interval[0] < 0.5


@given(st.floats(1e-6, 1e6), st.floats(-1e3, 1e3))
def test_distances_do_not_depend_on_a_columns_unit(factor, offset):
    frame = FEW[["income", "region", "owns home"]]
    tables = [table_of(frame), table_of(frame.assign(income=(frame.income + offset) * factor))]
    one, other = (Encoding.fit(t, np.arange(60) % 2).points(t.values) for t in tables)
    assert one == pytest.approx(other, abs=1e-3)


def test_another_category_counts_as_much_as_yes_for_no(model):
    row = edited(model.table[:1], [("region", "set", "north"), ("owns home", "set", 0)])
    for edit in (("region", "set", "NA"), ("owns home", "set", 1)):
        gap = model.points(edited(row, [edit])) - model.points(row)
        assert np.linalg.norm(gap) == pytest.approx(1)


@given(st.integers(10, 90), st.sampled_from(["<", "<=", "==", "!=", ">", ">="]))
def test_filters_pick_the_rows_that_pandas_picks(age, way):
    frame = FEW[["age", "region"]]
    found = matching(table_of(frame), [[("age", way, age)], [("region", "==", "NA")]])
    assert found.tolist() == frame.eval(f"(age {way} {age} and age > 0) or region == 'NA'").tolist()


def test_every_counterfactual_flips_within_seen_values_and_spares_fixed_columns(model):
    found = 0
    for at in range(40):
        row = model.table[at : at + 1]
        for version in find_flips(model, row, None, ["income"]):
            found += 1
            assert model.explain(version)[0].prediction != model.explain(row)[0].prediction
            changed = np.flatnonzero(~np.isclose(version.values, row.values, equal_nan=True))
            assert 0 < len(changed) <= 4
            assert "income" not in [row.names[column] for column in changed]
            assert all(version.values[0, c] in model.table.values[:, c] for c in changed)
    assert found >= 30


def test_shap_values_add_up_and_leave_the_global_generator_alone(model):
    before, rows = np.random.get_state()[1].copy(), model.table[:4]
    _, values = attributions(model, rows)
    usual = model.shares(rows) - values.sum(1)
    assert usual == pytest.approx(np.tile(model.shares(model.table).mean(0), (4, 1)), abs=0.06)
    assert (np.random.get_state()[1] == before).all()
    assert (attributions(model, rows)[1] == values).all()


@given(st.lists(st.integers(0, 60), min_size=4, max_size=4).filter(any))
def test_the_chance_of_a_fluke_is_fishers(counts):
    a, b, c, d = counts
    wanted = fisher_exact([[a, b], [c, d]], "greater").pvalue
    found = fluke_chance(Rate(count=a, total=a + b), Rate(count=c, total=c + d))
    assert found == pytest.approx(wanted)


def test_errors_that_fall_at_random_have_no_weak_spot():
    table = table_of(loans(1000).drop(columns=["applicant", "outcome"]))
    for seed in range(20):
        wrong = np.random.default_rng(seed).random(1000) < 0.2
        assert weak_spots(table[:500], wrong[:500], table[500:], wrong[500:]) == []


def test_a_column_that_gives_the_target_away_is_found_even_by_its_gaps():
    frame = loans(300)
    is_granted = (frame.pop("outcome") == "granted").to_numpy()
    frame["paid out"] = np.where(is_granted, frame.debt, np.nan)
    frame["letter"] = np.where(is_granted, "welcome", "sorry")
    assert list(telling_columns(table_of(frame), is_granted)) == ["paid out", "letter"]
