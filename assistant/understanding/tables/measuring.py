"""An amount held against one column: whether it fits there, and what it then says."""

from collections.abc import Collection
from datetime import date

from assistant.understanding.tables.amounts import Amount
from assistant.understanding.tables.conditions import OPPOSITE, Condition, Test, denial_before, tidy
from assistant.understanding.tables.english import UNITS
from assistant.understanding.tables.message import Message, Token
from assistant.understanding.tables.naming import Name
from xai_engine.tables.columns import Kind

_OTHER_THRESHOLD, _OTHER_MEASURE, _UNSTATED_TIME, _UNSTATED_MEASURE = 0.7, 0.3, 0.4, 0.9
_NEAR_THE_RANGE, OUT_OF_RANGE = 0.85, 0.55


def _period(token: Token) -> tuple[date, date] | None:
    if token.word == "N" and token.number.is_integer() and 1800 < token.number < 2200:
        return date(int(token.number), 1, 1), date(int(token.number) + 1, 1, 1)
    return token.period


def is_its_threshold(name: Name, amount: Amount) -> bool:
    number = name.converted(amount.tests[0][1].number, amount.unit)
    return name.threshold is not None and number == name.threshold[1] and len(amount.tests) == 1


def fit(name: Name, amount: Amount) -> float:
    """From 0 to 1: how well its kind, its unit and its size suit the column."""
    op, unit = amount.tests[0][0], amount.unit
    if name.column.kind is Kind.DATE:
        if op == "add":
            return unit is not None and unit.measure == "time"
        return op != "multiply" and not unit and all(_period(token) for _, token in amount.tests)
    if any(token.word != "N" for _, token in amount.tests):
        return 0
    if op == "multiply" or (op == "add" and unit == UNITS["%"]):
        return not name.threshold
    by_unit = 1.0
    if unit and unit.measure != name.measure:
        unstated = _UNSTATED_TIME if unit.measure == "time" else _UNSTATED_MEASURE
        by_unit = _OTHER_MEASURE if name.measure else unstated
    if name.threshold:
        return by_unit * (op != "add") * (1 if is_its_threshold(name, amount) else _OTHER_THRESHOLD)
    return by_unit * _fit_by_size(name, amount)


def _fit_by_size(name: Name, amount: Amount) -> float:
    (op, token), low, high = amount.tests[0], name.column.low, name.column.high
    if low is None or high is None:
        return 1
    number, span = name.converted(token.number, amount.unit), high - low
    if op == "add":
        return 1 if span / 500 <= abs(number) <= span else OUT_OF_RANGE
    if low <= number <= high:
        return 1
    return _NEAR_THE_RANGE if low - span / 6 <= number <= high + span else OUT_OF_RANGE


def condition_of(
    message: Message, amount: Amount, name: Name, naming: Collection[int]
) -> Condition | None:
    """`naming` are the places of the words that name the column."""
    places = {*naming, *range(amount.start, amount.end)}
    places |= set() if amount.verb is None else {amount.verb}
    if amount.edits:
        edit = _edit(name, amount)
        return Condition(name.column.name, [[edit]], places, amount.at, True) if edit else None
    denial = denial_before(message, amount.start) or denial_before(message, min(places))
    tests = [test for op, token in amount.tests for test in _tests(name, op, token, amount)]
    # Not to have done it for over a year is to have over a year since it was done.
    denies = denial and not (name.is_recency and denial.stop != amount.start)
    options = [[(OPPOSITE[op], value)] for op, value in tests] if denies else [tests]
    if name.threshold:
        options = [[("==", int(_meets(name.threshold[0], tests[0][0]) != bool(denial)))]]
    return Condition(name.column.name, options, {*places, *denial}, amount.at)


def _meets(threshold: str, op: str) -> bool:
    """Whether a comparison with a flag's own threshold is on the flag's side of it."""
    return "=" in threshold if op in {"==", "set"} else op[0] == threshold[0]


def _tests(name: Name, op: str, token: Token, amount: Amount) -> list[Test]:
    if name.column.kind is not Kind.DATE or not (period := _period(token)):
        return [(op, tidy(name.converted(token.number, amount.unit)))]
    first, after = (day.isoformat() for day in period)
    if (period[1] - period[0]).days == 1:
        return [(op, first)]
    if len(amount.tests) > 1:
        op = f"{op[0]}="
    bounds: dict[str, list[Test]] = {
        ">": [(">=", after)],
        "<=": [("<", after)],
        "==": [(">=", first), ("<", after)],
    }
    return bounds.get(op, [(op, first)])


def _edit(name: Name, amount: Amount) -> Test | None:
    op, token = amount.tests[0]
    if name.threshold:
        return op, int(_meets(name.threshold[0], op))
    if op == "set":
        return op, _tests(name, op, token, amount)[0][1]
    if op == "multiply":
        return (op, tidy(token.number**amount.sign)) if token.number or amount.sign > 0 else None
    step = abs(token.number) * amount.sign if amount.sign < 0 else token.number
    if name.column.kind is Kind.DATE and amount.unit:
        return op, int(step * amount.unit.size)
    if amount.unit == UNITS["%"] and name.measure != "percent":
        return "multiply", tidy(1 + step / 100)
    return op, tidy(name.converted(step, amount.unit))
