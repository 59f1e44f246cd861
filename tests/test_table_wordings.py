"""Loose and roundabout wordings, about a table whose target is only called y."""

import pytest

from tests.test_table_questions import parsed, read, written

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
