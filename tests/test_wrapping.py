import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from xai_engine.errors import InputError
from xai_engine.tables.frames import table_of
from xai_engine.tables.reading import read_all, read_table
from xai_engine.tables.wrapping import Wrapped

NUMBERS = ["height", "visits"]
GRADES = ["low", "mid", "high"]


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "height": random.normal(size=240).round(2),
            "visits": random.integers(0, 9, 240),
            "home town": random.choice(["Oslo", "Lima", "Pune"], 240),
            "member": random.choice(["no", "yes"], 240),
            "band": random.integers(2, 5, 240),
        }
    )
    score = frame.height + (frame["home town"] == "Oslo") + (frame.member == "yes") - 0.8
    return (
        frame,
        np.where(score > 0, "in", "out"),
        np.array(GRADES)[np.digitize(score, [-0.5, 0.5])],
    )


def pipeline(*columns, unknown="ignore"):
    encoder = OneHotEncoder(handle_unknown=unknown)
    steps = make_column_transformer((encoder, list(columns)), (StandardScaler(), NUMBERS))
    return make_pipeline(steps, LogisticRegression())


def answers(model, frame, labels, classes=None):
    classes = classes or sorted(set(map(str, labels)))
    table = table_of(frame, labels)
    decisions, probabilities = Wrapped.of(model, table, classes).predict(table)
    return np.array(classes)[decisions], probabilities


def test_pipeline_with_its_own_encoder_and_three_classes(people):
    frame, _, grades = people
    model = pipeline("home town", "member").fit(frame, grades)
    decisions, probabilities = answers(model, frame[frame.columns[::-1]], grades, GRADES)
    assert (decisions == model.predict(frame)).all()
    assert probabilities == pytest.approx(model.predict_proba(frame)[:, [1, 2, 0]])


def test_new_rows_may_be_reordered_and_have_an_unseen_category(people, tmp_path):
    frame, labels, _ = people
    model = pipeline("home town", "member").fit(frame, labels)
    joblib.dump(model, tmp_path / "model.joblib")
    table = table_of(frame, labels)
    wrapped = Wrapped.of(tmp_path / "model.joblib", table, ["in", "out"])
    (tmp_path / "new.csv").write_text("band,MEMBER,home_town,visits,height\n2,Y,Kyiv,3,0.5\n")
    new = read_all(tmp_path / "new.csv", table)
    expected = pd.DataFrame([[0.5, 3, "Kyiv", "yes", 2]], columns=frame.columns)
    assert wrapped.kind == "a scikit-learn Pipeline"
    assert wrapped.predict(new)[1] == pytest.approx(model.predict_proba(expected))
    strict = pipeline("home town", unknown="error").fit(frame, labels)
    with pytest.raises(InputError, match="Kyiv"):
        Wrapped.of(strict, table, ["in", "out"]).predict(new)
    with pytest.raises(InputError, match='needs "home town"'):
        Wrapped.of(model, table_of(frame.drop(columns="home town")), ["in", "out"])


def test_the_model_gets_cells_as_pandas_read_them(people, tmp_path):
    frame, labels, _ = people
    frame = frame.assign(
        town=frame["home town"].map({"Oslo": " Oslo", "Lima": "NA", "Pune": " Pune"}),
        member=frame.member.mask(frame.visits == 0, "?"),
        band="00" + frame.band.astype(str),
        day=np.where(frame.height > 0, "25/01/2024", "02/03/2024"),
        id=np.arange(100, 340),
        result=labels,
    )
    frame.to_csv(tmp_path / "people.csv", index=False)
    read = pd.read_csv(tmp_path / "people.csv").drop(columns="result")
    model = pipeline("town", "member", "band", "day").fit(read, labels)
    table = read_table(tmp_path / "people.csv", "result")
    _, probabilities = Wrapped.of(model, table, ["in", "out"]).predict(table)
    assert probabilities == pytest.approx(model.predict_proba(read))


def test_a_model_that_uses_the_id_gets_it(people, tmp_path):
    frame, labels, _ = people
    frame = frame[NUMBERS].assign(id=np.arange(240))
    frame.assign(result=labels).to_csv(tmp_path / "people.csv", index=False)
    model = DecisionTreeClassifier(random_state=0).fit(frame, labels)
    table = read_table(tmp_path / "people.csv", "result")
    assert (Wrapped.of(model, table, ["in", "out"]).predict(table)[0] == (labels == "out")).all()
    with pytest.raises(InputError, match=r'takes 3 columns, but the table has 2 .the id "id"'):
        Wrapped.of(model.fit(frame.to_numpy(), labels), table, ["in", "out"])


def test_dummies_missing_values_and_some_of_the_columns(people):
    frame, labels, _ = people
    frame = frame.assign(height=frame.height.mask(frame.visits == 1))
    dummies = pd.get_dummies(frame.drop(columns="band"), drop_first=True)
    model = make_pipeline(SimpleImputer(), LogisticRegression()).fit(dummies, labels)
    assert answers(model, frame, labels)[1] == pytest.approx(model.predict_proba(dummies))
    used = Wrapped.of(model, table_of(frame), ["in", "out"]).columns
    assert used == ("height", "visits", "home town", "member")


def test_the_decision_is_the_models_own(people):
    frame, labels, _ = people
    rows = frame[NUMBERS].to_numpy()
    cautious = FixedThresholdClassifier(LogisticRegression(), threshold=0.9).fit(rows, labels)
    decisions, probabilities = answers(cautious, rows, labels)
    assert (decisions == cautious.predict(rows)).all()
    assert ((decisions == "out") != probabilities.argmax(axis=1)).any()
    plain = LinearSVC().fit(rows, labels)
    decisions, probabilities = answers(plain, rows, labels)
    assert probabilities is None
    assert (decisions == plain.predict(rows)).all()


@pytest.mark.parametrize(
    ("own", "classes"),
    [
        ([0.0, 1.0], ["0", "1"]),
        ([False, True], ["No", "Yes"]),
        ([0, 1], ["-1", "1"]),
        ([0, 1], ["1", "2"]),
        ([0, 1], ["9", "10"]),
        ([2, 1], ["2", "1"]),
        ([" bad", " good"], ["Bad", "Good"]),
    ],
)
def test_labels_are_matched_to_classes(people, own, classes):
    frame = people[0][NUMBERS]
    truth = (frame.height > 0).to_numpy(int)
    model = DecisionTreeClassifier().fit(frame, np.array(own)[truth])
    labels = np.array(classes)[truth]
    for source in (model, model.predict):
        assert (answers(source, frame, labels)[0] == labels).all()


def test_classes_that_cannot_be_matched_are_refused(people):
    frame, labels, grades = people
    frame = frame[NUMBERS]
    for own, truth, message in [
        (labels == "in", labels, 'reading 0 as "in", 1 as "out" does not fit'),
        (grades, labels, "cannot be matched"),
        (labels == "in", grades, "cannot be matched"),
    ]:
        with pytest.raises(InputError, match=message):
            answers(LogisticRegression().fit(frame, own), frame, truth)
    wrapped = Wrapped.of(lambda rows: rows.height < 0, table_of(frame, labels), ["out", "in"])
    assert '0 as "in", 1 as "out"' in wrapped.notes[0]


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_boosted_trees_with_categories(people, tmp_path, library):
    frame, _, grades = people
    typed = frame.astype(dict.fromkeys(["home town", "member", "band"], "category"))
    typed["home town"] = typed["home town"].cat.reorder_categories(["Pune", "Oslo", "Lima"])
    codes, module = np.unique(grades, return_inverse=True)[1], pytest.importorskip(library)
    if library == "xgboost":
        model = module.XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1)
        model.fit(typed, codes).save_model(path := tmp_path / "model.ubj")
    else:
        model = module.LGBMClassifier(n_estimators=5, n_jobs=1, min_data_per_group=5, verbose=-1)
        model.fit(typed, codes).booster_.save_model(path := tmp_path / "model.txt")
    table = table_of(frame, grades)
    unseen = table_of(frame[:1].assign(**{"home town": "Kyiv"}), like=table)
    blank = table_of(frame[:1].assign(**{"home town": None}), like=table)
    for source in (model, path):
        wrapped = Wrapped.of(source, table, sorted(GRADES))
        assert wrapped.predict(table)[1] == pytest.approx(model.predict_proba(typed), abs=1e-6)
        assert wrapped.predict(unseen)[1] == pytest.approx(wrapped.predict(blank)[1])
    own_codes = frame[NUMBERS].assign(**{"home town": typed["home town"].cat.codes})
    with pytest.raises(InputError, match="must be encoded first"):
        Wrapped.of(clone(model).fit(own_codes, codes), table, sorted(GRADES))


@pytest.mark.parametrize("width", [1, 3])
def test_torch_module_is_left_as_it_was(people, tmp_path, width):
    import torch

    rows = people[0][NUMBERS].to_numpy()
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(2, width), torch.nn.Dropout(0.5))
    with torch.no_grad():  # logits that could be taken for probabilities
        network[0].weight *= 0.01
        network[0].bias.fill_(0.5)
        logits = network[0](torch.tensor(rows, dtype=torch.float32))
    expected = logits.softmax(1) if width == 3 else torch.cat([-logits, logits], 1).sigmoid()
    torch.save(network, tmp_path / "model.pt")
    table, classes = table_of(rows), ["0", "1", "2"][: max(2, width)]
    for source in (network, tmp_path / "model.pt"):
        probabilities = Wrapped.of(source, table, classes).predict(table)[1]
        assert probabilities == pytest.approx(expected.numpy(), abs=1e-6)
    assert all(part.training for part in network.modules())
    torch.save(network.state_dict(), tmp_path / "weights.pt")
    with pytest.raises(InputError, match="weights only"):
        Wrapped.of(tmp_path / "weights.pt", table, classes)
    with pytest.raises(InputError, match=r"only numbers.*home town"):
        Wrapped.of(network, table_of(people[0]), classes)


@pytest.mark.parametrize(
    "function",
    [
        lambda frame: frame["height"] > 0,
        lambda array: (array[:, 0] > 0).astype(float),
        lambda frame: 1 / (1 + np.exp(1e-3 - frame.height)),
        lambda frame: frame[["height"]] - 1e-3,
        lambda frame: np.column_stack([frame.height <= 0, frame.height > 0]) * 0.8 + 0.1,
        lambda row: "Yes" if row["height"] > 0 else "No",
        lambda row: 1 if row.height > 0 else 0,
        lambda row: row[0] > 0,
        lambda height, visits: height > 0,
    ],
)
def test_functions_of_a_frame_an_array_or_one_row(people, function):
    frame = people[0][NUMBERS]
    labels = np.where(frame.height > 0, "yes", "no")
    assert (answers(function, frame, labels)[0] == labels).all()


def test_a_program_prints_to_standard_error(people, tmp_path, capfd):
    frame, labels, _ = people
    (tmp_path / "rule.py").write_text(
        "import os\nprint('loading')\ndef predict(rows):\n"
        "    print('asked'); os.write(1, b'compiled')\n"
        "    return ['in' if town == 'Oslo' else 'out' for town in rows['home town']]\n"
    )
    decisions, probabilities = answers(tmp_path / "rule.py", frame, labels)
    assert ((decisions == "in") == (frame["home town"] == "Oslo")).all()
    assert probabilities is None
    assert capfd.readouterr().out == ""


def test_what_is_no_classifier_is_refused(people, tmp_path):
    frame, labels, _ = people
    frame = frame[NUMBERS]
    for name, text in {"a.pkl": "junk", "b.py": "x = 1", "c.py": "exit(3)", "d.onnx": ""}.items():
        (tmp_path / name).write_text(text)
    for source, message in [
        (tmp_path / "a.pkl", "cannot be loaded"),
        (tmp_path / "b.py", "must define"),
        (tmp_path / "c.py", "SystemExit"),
        (tmp_path / "d.onnx", "ends in"),
        (tmp_path / "e.pkl", "no such file"),
        (LogisticRegression(), "not fitted"),
        (LinearRegression().fit(frame, frame.height), "not a classifier"),
        (lambda rows: 1 / 0, "ZeroDivisionError"),
        (lambda rows: rows.visits + 0.5, "neither a probability"),
        (lambda rows: np.full((len(rows), 3), 1 / 3), "scores for 3 classes"),
        (lambda rows: ["maybe"] * len(rows), 'answers "maybe"'),
    ]:
        with pytest.raises(InputError, match=message):
            answers(source, frame, labels)
