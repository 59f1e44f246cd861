from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import prompts
from assistant.understanding import Setting
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.spelling import Speller
from assistant.understanding.tables import TableReader
from assistant.understanding.tables.names import Lexicon
from assistant.understanding.tables.parsing import parse
from benchmarks.table_questions import NoGlossary, misread
from knowledgebase import Query
from tests.invented_tables import TABLES, category


class Unmended(Speller):
    """Takes every word for English, so that parsing needs no model."""

    def is_english(self, word):
        return True


@cache
def lexicon(table):
    return Lexicon(Unmended((), ()), *TABLES[table][:4])


def parsed(table, text):
    return parse(text, lexicon(table), TABLES[table][4].__contains__)


def written(groups):
    return " | ".join(" & ".join(f"{c}{op}{value}" for c, op, value in g) for g in groups)


@cache
def reader(table):
    return TableReader(shared_matcher("tables"), *TABLES[table], NoGlossary())


def read(table, *messages):
    setting = Setting()
    for message in messages:
        setting = Setting(previous=tuple(reader(table).read(message, setting).queries))
    return setting.previous


@pytest.mark.parametrize(
    ("table", "text", "wanted"),
    [
        ("claims", "women over fifty", "Sex==Female & DriverAge>50"),
        ("claims", "people who don't have a phone", "HasMobilePhone==0"),
        ("claims", "people with no active policy", "NoActivePolicy==1"),
        ("claims", "people with an active policy", "NoActivePolicy==0"),
        ("claims", "those with less than 900 in their deposit", "DepositGreaterOrEqualThan900==0"),
        ("claims", "policies longer than a year", "PolicyLength>12"),
        ("claims", "people that do not have more than 2 kids", "NumberOfChildren<=2"),
        ("churn", "people earning 50k+", "annual_income>=50000"),
        ("churn", "who joined in 2020", "signup_date>=2020-01-01 & signup_date<2021-01-01"),
        ("churn", "women in Paris or Oslo", "sex==F & city==Paris | sex==F & city==Oslo"),
        ("churn", "men over 50 or people under 30", "sex==M & age>50 | age<30"),
        ("churn", "people not in Paris or Oslo", "city!=Paris & city!=Oslo"),
        ("churn", "rows where city is missing", "city==None"),
        ("churn", "a monthly bill above $80", "monthly_charges>80"),
        ("clinic", "cholesterol above 240 and heart rate under 60", "chol>240 & HR<60"),
    ],
)
def test_filters(table, text, wanted):
    found = parsed(table, text)
    assert (written(found.groups), found.edits, found.unread) == (wanted, [], [])


@pytest.mark.parametrize(
    ("table", "text", "wanted"),
    [
        ("claims", "what if she were ten years older", ("DriverAge", "add", 10)),
        ("claims", "what if row 5 were a man", ("Sex", "set", "Male")),
        ("claims", "lower the cost of the policy by 10%", ("PolicyCost", "multiply", 0.9)),
        ("churn", "change the city from Paris to Oslo", ("city", "set", "Oslo")),
        ("churn", "what if she stopped smoking", ("smoker", "set", 0)),
        ("clinic", "what if patient 8 lost 10 kg", ("weight_kg", "add", -10)),
    ],
)
def test_edits(table, text, wanted):
    found = parsed(table, text)
    assert (found.edits, found.groups) == ([wanted], [])


@pytest.mark.parametrize(
    ("table", "text", "wanted"),
    [
        ("churn", "rows 3, 5 and 10-12", [3, 5, 10, 11, 12]),
        ("churn", "the forty-first customer", [41]),
        ("churn", "C-0042, 007 and customer C-9999", ["C-0042", "007", "C-9999"]),
        ("gates", "is core/alu.sum[3] like \\mem[0][1]?", ["core/alu.sum[3]", "\\mem[0][1]"]),
    ],
)
def test_rows(table, text, wanted):
    assert parsed(table, text).rows == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("how many women", ["women"]), ("with shoe size over 9", ["shoe size over 9"])],
)
def test_a_condition_that_fits_nothing_is_reported(text, wanted):
    assert parsed("gates", text).unread == wanted


def test_a_category_wins_over_a_missing_cell_among_very_many():
    regions = category("region", "|".join(["NA", *(f"zone{n}" for n in range(400))]))
    names = Lexicon(Unmended((), ()), [regions], ["a", "b"], "y", [])
    assert written(parse("where region is NA", names, ().__contains__).groups) == "region==NA"


_WORDS = "if she were over 5 0 by or and not to age tenure Paris smoker row = % - 2020 years ( ) ,"


@given(st.lists(st.sampled_from(_WORDS.split()) | st.text(max_size=6), max_size=14))
def test_any_message_gives_conditions_that_its_columns_can_hold(words):
    found, columns = parsed("churn", " ".join(words)), {c.name: c for c in TABLES["churn"][0]}
    for column, _, value in [*found.edits, *(test for group in found.groups for test in group)]:
        assert isinstance(columns[column].number(value), int | float)


@pytest.mark.parametrize(
    ("messages", "intents", "fields"),
    [
        (["why is C-0042 going to churn"], "why", {"rows": ("C-0042",), "label": "yes"}),
        (["explain row 4 and how to change it"], "why how_to_change", {"rows": (4,)}),
        (["what's the average salary"], "data", {"columns": ("annual_income",), "aspect": "mean"}),
        (["age=30, city: Rome"], "predict", {"typed": (("age", 30), ("city", "Rome"))}),
        (["predict row 3", "is it predicted correctly?"], "mistakes", {"rows": (3,)}),
        (["predict row 3", "when do you fail?"], "mistakes", {"rows": ()}),
        (
            ["what if row 3's tenure were 20 lower?", "30 lower?"],
            "what_if",
            {"rows": (3,), "edits": (("tenure", "add", -30),)},
        ),
        (
            ["how accurate are you for women over 50?", "and for men?"],
            "performance",
            {"filters": (("age", ">", 50), ("sex", "==", "M"))},
        ),
        (["You said earlier that row 3 churned. Why?"], "why", {"rows": (3,)}),
        (["how many customers in Berlin"], "data", {"unread": ("Berlin",)}),
        (["what is the weather in Berlin?"], "unsupported", {}),
        (["thanks!"], "chitchat", {"aspect": "thanks"}),
    ],
)
def test_messages_are_read_in_their_conversation(messages, intents, fields):
    queries = read("churn", *messages)
    assert [query.intent for query in queries] == intents.split()
    assert {name: getattr(queries[-1], name) for name in fields} == fields


def test_a_set_of_examples_holds_the_common_ones():
    assert set(prompts.examples("common")["why"]) < set(prompts.examples("tables")["why"])


def test_the_benchmark_names_each_wrong_field():
    labels = {"intents": ["why"], "rows": [3], "filters": [], "edits": []}
    assert list(misread([Query(intent="why", rows=(3,))], labels)) == []
    assert list(misread([Query(intent="data")], labels)) == ["intents", "rows"]
