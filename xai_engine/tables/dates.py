"""Dates as people write them, as days since 1970. A time with a zone becomes UTC."""

import math
import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
import pyarrow as pa
from dateutil import parser

from xai_engine.tables.columns import EPOCH
from xai_engine.tables.numerals import Readings, matching

MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
YEAR = r"(?:\d{4}|\d\d)"
DATE = "|".join(
    (
        r"\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d-(?:0\d|1[012])",
        rf"\d\d?[-/]\d\d?[-/]{YEAR}|\d\d?\. ?\d\d?\. ?\d{{4}}|\d\d\.\d\d\.\d\d",
        rf"{DAY}[-/ ]?{MONTH},?[-/ ]?{YEAR}|{MONTH}[-/ ]{DAY},?[-/ ]{YEAR}",
        rf"{MONTH}[- ]\d{{4}}|\d{{4}}[-/ ]{MONTH}[-/ ]{DAY}",
        r"(?:19|20)\d\d[01]\d[0-3]\d",
    )
)
MOMENT = (
    rf"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<date>{DATE})"
    r"(?:(?:T|,? +| at )(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\pZ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone>\d\d):?(?P<part>\d\d)?)?)?$"
)
_MOMENT = re.compile(MOMENT.replace(r"\pZ", r"\s"))


def read_dates(words: pa.Array) -> Readings:
    """With the day first, and with the month first."""
    days = np.full((2, len(words)), np.nan)
    fits = matching(words, MOMENT)
    dates = words.filter(fits)
    try:
        days[:, fits] = np.asarray(dates.cast(pa.timestamp("us")).cast(pa.int64())) / 86_400e6
    except pa.ArrowInvalid:
        days[:, fits] = np.transpose([_moment(word) for word in dates.to_pylist()])
    return Readings(*days)


def _moment(word: str) -> tuple[float, float]:
    parts = _MOMENT.match(word)
    if parts is None or (hour := int(parts["hour"] or 0)) > 24:
        return math.nan, math.nan
    if half := parts["half"]:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    minutes = 60 * hour + int(parts["minute"] or 0)
    if parts["sign"]:
        minutes -= int(parts["sign"] + "1") * (60 * int(parts["zone"]) + int(parts["part"] or 0))
    seconds = 60 * minutes + float((parts["second"] or "0").replace(",", "."))
    day_first, month_first = _midnights(parts["date"])
    return (day_first + seconds) / 86_400, (month_first + seconds) / 86_400


@lru_cache(maxsize=50_000)
def _midnights(date: str) -> tuple[float, float]:
    numbers = re.findall(r"\d+", date)
    if re.search("[A-Za-z]", date) or len(numbers) == 1:
        with suppress(ValueError):
            # The two-digit year is widened here, since dateutil would go by today's date.
            if len(numbers) == 2 and len(numbers[0]) < 4:
                date = f"{date.removesuffix(numbers[1])}{_year(numbers[1])}"
            seconds = (parser.parse(date, default=EPOCH) - EPOCH).total_seconds()
            return seconds, seconds
        return math.nan, math.nan
    if len(numbers[0]) == 4:
        seconds = _midnight(*map(int, [*numbers, "1"][:3]))
        return seconds, seconds
    first, second, year = int(numbers[0]), int(numbers[1]), _year(numbers[2])
    # Dates with dots have the day first wherever they are used.
    return _midnight(year, second, first), _midnight(year, first, 0 if "." in date else second)


def _year(digits: str) -> int:
    """Two digits mean 1950 to 2049."""
    return int(digits) if len(digits) == 4 else 1950 + (int(digits) - 50) % 100


def _midnight(year: int, month: int, day: int) -> float:
    try:
        return (datetime(year, month, day) - EPOCH) / timedelta(seconds=1)
    except ValueError:
        return math.nan
