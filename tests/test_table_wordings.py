"""Loose and roundabout wordings, about tables with terse names or a target only called y."""

import pytest

from assistant.understanding.matcher import shared_matcher
from assistant.understanding.tables.names import Lexicon
from assistant.understanding.tables.parsing import parse
from tests.invented_tables import flags, number
from tests.test_table_questions import Unmended, parsed, read, written

THEFTS, WAIT = "number_of_past_thefts", "months_on_waitlist"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("people with a dozen past thefts", f"{THEFTS}==12"),
        ("people with multiple thefts", f"{THEFTS}>1"),
        ("someone with a single theft", f"{THEFTS}==1"),
        ("people who have had a theft in the past", f"{THEFTS}>0"),
        ("people without thefts", f"{THEFTS}==0"),
        ("people who never spent time on the waitlist", f"{WAIT}==0"),
        ("people with no past thefts and under 18", f"{THEFTS}==0 & ReaderAge<18"),
        ("more than 5 but fewer than 10 thefts", f"{THEFTS}>5 & {THEFTS}<10"),
        ("who have 2 thefts or are over 20", f"{THEFTS}==2 | ReaderAge>20"),
        ("people who waited more than 4 months", f"{WAIT}>4"),
        ("people owing between five and ten thousand dollars", "fines>5000 & fines<10000"),
        ("who have not renewed in over 5 years", "YearsSinceLastRenewal>5"),
        ("the rows for neither Harbour nor Uptown", "branch!=Harbour & branch!=Uptown"),
        ("those that were not charged with forgery", "forgery==0"),
        ("mistakes about singles", "single==1"),
        ("how many burglars", "burglary==1"),
        ("predictions for teenagers", "ReaderAge>=13 & ReaderAge<20"),
        ("predictions for dancers under 25", "ReaderAge<25"),
        ("how do you decide if people who had 2 thefts are risky", f"{THEFTS}==2"),
        ("how many travellers are there", ""),
        ("people who have lapsed", "lapsed==1"),
    ],
)
def test_filters(text, wanted):
    found = parsed("library", text)
    assert (written(found.groups), found.edits, found.unread) == (wanted, [], [])


@pytest.mark.parametrize(
    "text",
    [
        "how likely are people over 30 to commit a burglary?",
        "what is the chance that someone over 30 commits a theft?",
        "what is the likelihood of forgery for people over 30?",
        "how likely are people over 30 to steal in the next two years?",
        "what is the chance that people over 30 will be banned within 6 months?",
        "mistakes on people over 30 and their lapse risk",
        "for people over 30, how well do you predict whether they lapsed?",
    ],
)
def test_words_for_the_outcome_pick_no_rows(text):
    found = parsed("library", text)
    assert (written(found.groups), found.unread) == ("ReaderAge>30", [])


@pytest.mark.parametrize(
    ("text", "groups", "edits"),
    [
        ("what if they spent an extra year on the waitlist", "", [(WAIT, "add", 12)]),
        ("what if they got rid of 2 thefts", "", [(THEFTS, "add", -2)]),
        ("row 4 after one more theft", "", [(THEFTS, "add", 1)]),
        ("lower the fines by half a point", "", [("fines", "add", -0.5)]),
        ("with a deductible 100 higher", "", [("deductible", "add", 100)]),
        ("were row 4 a woman, what would you say", "", [("female", "set", 1)]),
        ("what if we make the men 5 years older", "male==1", [("ReaderAge", "add", 5)]),
        (
            "if Harbour branch readers switched to Uptown",
            "branch==Harbour",
            [("branch", "set", "Uptown")],
        ),
        (
            "what if row 4 had committed a burglary instead of a forgery",
            "",
            [("burglary", "set", 1), ("forgery", "set", 0)],
        ),
        (
            "what if row 4 were 2 years older and a woman",
            "",
            [("ReaderAge", "add", 2), ("female", "set", 1)],
        ),
    ],
)
def test_edits(text, groups, edits):
    found = parsed("library", text)
    assert (written(found.groups), found.edits) == (groups, edits)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("why is book 14 flagged", [14]),
        ("the twelfth parcel", [12]),
        ("the third neighbour", []),
        ("is the answer for row 64 the right one?", [64]),
    ],
)
def test_rows(text, wanted):
    found = parsed("library", text)
    assert (found.rows, found.groups) == (wanted, [])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("How do you determine if people with number of thefts above 2 will steal?", "why"),
        ("How many people who are likely to offend are men?", "data"),
        ("Which inputs are the biggest predictors of failure?", "importance"),
        ("What are the errors for those with 2 thefts and spent 3 months waiting?", "mistakes"),
    ],
)
def test_intents(text, wanted):
    assert [query.intent for query in read("library", text)] == [wanted]


def test_a_new_group_takes_the_place_of_the_last():
    (query,) = read(
        "library", "how many women?", "For rows with over 2 thefts, what if fines were 9?"
    )
    assert (query.filters, query.edits) == (((THEFTS, ">", 2),), (("fines", "set", 9),))


def described(query):
    edits = [f"{column} {op} {value}" for column, op, value in query.edits]
    groups = written(query.any_of or [query.filters])
    unread = [f"?{words}" for words in query.unread]
    return "; ".join(filter(None, [*map(str, query.rows), groups, *edits, *unread]))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        # Names
        ("how many have KPIs over 40", "KPI>40"),
        ("how many were in transit for over 2 days", "transithrs>48"),
        ("how many have a wait of an hour and a half", "wait_min==90"),
        ("what if CO2 fell 10%", "co2_kg multiply 0.9"),
        ("how many have more than 5 stops on route", "stops_on_route>5"),
        ("people who had a complaint in the last 90 days", "complaints_last_90_days>0"),
        ("how many leave after 6pm", "dep_hour>18"),
        ("how many are from before 2010", "van_year<2010"),
        ("parcels from Texas to New York", "origin==TX & dest==NY"),
        ("parcels from Chinese suppliers in foggy weather", "supplier==China & weather==fog"),
        ("accuracy for cars that are insured", "insured==1"),
        ("errors on imports", "imported==1"),
        ("accuracy for docks A and C", "dock==A | dock==C"),
        # Comparisons
        ("predict where 10 < KPI < 20", "KPI>10 & KPI<20"),
        ("a KPI in the range 10 to 20", "KPI>=10 & KPI<=20"),
        ("a KPI in the 80s", "KPI>=80 & KPI<90"),
        ("an order total between one hundred and two hundred", "order_total>100 & order_total<200"),
        ("an order total above 1.5M", "order_total>1500000"),
        ("people whose KPI is below average", "KPI<60"),
        ("a KPI of 4 or worse", "KPI<=4"),
        # Denials
        ("how many full-time drivers", "PartTime==0"),
        ("how many are uncalibrated", "calibrated==0"),
        ("people who havent got paperless", "paperless==0"),
        ("people who live off site", "lives_on_site==0"),
        ("people who never paid late", "LATE_PMTS==0"),
        ("people with no cover", "cover==None"),
        ("people without insurance or paperless", "insured==0 & paperless==0"),
        # Rows
        ("why is order 19 damaged", "19"),
        ("why 1 for row 30", "30"),
        ("f1 score for dock B", "dock==B"),
        ("what if the wait for 19 was 50", "19; wait_min set 50"),
        # Edits
        ("set KPI to 5 and stops to 0 for row 3", "3; KPI set 5; stops set 0"),
        ("raise KPI and stops by 2", "stops add 2; KPI add 2"),
        ("what if we slowed the transit by 2 hours", "transithrs add -2"),
        ("what if the wait for row 3 were 5 minutes shorter", "3; wait_min add -5"),
        ("switch row 3 from plastic to foil", "3; wrap_plastic set 0; wrap_foil set 1"),
        ("remove the insurance from row 3", "3; insured set 0"),
        ("what if signature were enabled for all dock A rows", "dock==A; signature_enabled set 1"),
        ("for those who are insured, what if they were not?", "insured==1; insured set 0"),
        ("what if KPI rose by 2 where it is below 9", "KPI<9; KPI add 2"),
        ("what if we stopped insuring all the manual vans", "gearbox==manual; insured set 0"),
        # What cannot be read is owned up to.
        ("how many have a KPI shakier than 5", "?5"),
        ("how many arrive in stormy weather", "?stormy weather"),
        ("what if the shipment was cursed", "?shipment was cursed"),
    ],
)
def test_terse_names(text, wanted):
    assert described(read("parcels", text)[0]) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Quick question: how accurate are you for a KPI of 55 and up Thank you very much!",
        "How accurate are you for a KPI of 55 and up? I need this for a report.",
        "Take the rows with a KPI of 55 and up. How does the model do on them?",
    ],
)
def test_remarks_around_a_question_ask_nothing(text):
    (query,) = read("parcels", text)
    assert (query.intent, described(query)) == ("performance", "KPI>=55")


@pytest.mark.parametrize("text", ["is row 7 a good lease risk", "what matters for lease decisions"])
def test_the_subject_of_a_table_is_no_condition_on_a_flag_that_names_it(text):
    lexicon = Lexicon(Unmended((), ()), flags("NoCurrentLease LeaseAbroad"), ["0", "1"], "y", [])
    assert parse(text, lexicon, "7".__eq__).groups == []


def test_a_column_to_leave_alone_is_kept_or_reported():
    found = parsed("churn", "what would flip it without changing the telephone contract")
    assert (found.fixed, found.unread) == (["contract"], [])
    found = parsed("churn", "what would flip it without changing her shoe colour")
    assert (found.fixed, found.unread) == ([], ["shoe colour"])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("people without a cosigner", "HasCosigner==0"),
        ("people without dependants", "NumberOfDependants==0"),
        ("people without a house", ""),
    ],
)
def test_lacking_something(text, wanted):
    columns = [*flags("HasCosigner"), number("NumberOfDependants", 1, 4, 1)]
    columns.append(number("YearsAtHome", 1, 30, 3))
    lexicon = Lexicon(shared_matcher("tables").speller, columns, ["0", "1"], "y", [])
    assert written(parse(text, lexicon, "7".__eq__).groups) == wanted
