"""Which column is the target, and which ones only tell the rows apart."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.tables.columns import Column, Kind
from xai_engine.tables.formats import MAX_CLASSES
from xai_engine.tables.kinds import categories
from xai_engine.tables.names import folded, meaning, places, quoted
from xai_engine.tables.numerals import Readings
from xai_engine.tables.sheets import Cells, Sheet

TARGET_NAME = re.compile(r"(^| )(target|label|class|outcome|result|response|decision)s?$|^y$")
ID_NAME = re.compile(
    r"(^| )(id|ids|uuid|guid|identifier|key|ref|serial)( |$)"
    r"|^(index|idx|index level 0|row|rowid|no|nr|number|#|unnamed 0)$"
    r"|(row|line|record|case|sample|serial|order|account|customer|patient|invoice)"
    r" ?(no|nr|num|number)$"
)
NO_LABEL = frozenset({"?", "n/a", "#n/a", "<na>", "nan", "null", "\\n"})
"""Unlike "NA", "none" or "missing", these are no class even among classes that are words."""
ENOUGH_ROWS = 12
"""Below this, it means nothing that all the values differ."""
FEW_CLASSES = 20
LONGEST_ID = 64
LONGEST_NAME = 256


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def labels_in(cells: Cells, classes: Sequence[str] = ()) -> Array:
    """One spelling for each class, that of `classes` if it has one; empty for no label."""
    words = _short_words(cells)
    named = [meaning(word) for word, absent in zip(words, cells.absent, strict=True) if not absent]
    numeric = bool(named) and not any(isinstance(word, str) for word in named)
    # "01" and "1" may be two codes, but "1.0" and "1" are one number.
    key = folded if any(re.match(r"0\d", word) for word in words) or not numeric else meaning
    levels, codes = categories(words, cells.counts, key)
    known = places(levels, classes)
    labels = []
    for word, code, absent in zip(words, codes, cells.absent, strict=True):
        if (place := known[code]) is not None:
            labels.append(classes[place])
        elif absent and (numeric or classes or folded(word) in NO_LABEL):
            labels.append("")
        else:
            labels.append(levels[code])
    return cells.spread(np.array(labels, str), "")


def _are_too_thin(classes: int, rows: int) -> bool:
    return classes > FEW_CLASSES and rows < 3 * classes


def training_labels(cells: Cells) -> Array:
    count = len(cells.words)
    if count <= 4 * MAX_CLASSES:
        labels = labels_in(cells)
        sizes = Counter(labels[labels != ""].tolist())
        words = [label for label in sizes if isinstance(meaning(label), str)]
        if (
            len(words) == 1
            and sizes[words[0]] == 1
            and len(sizes) > 2
            and len(labels) >= ENOUGH_ROWS
        ):
            problem = "is not a number, as the other labels are; correct it or empty it"
            raise cells.fault(int(np.argmax(labels == words[0])), problem)
        if 2 <= (count := len(sizes)) <= MAX_CLASSES:
            if not _are_too_thin(count, rows := sizes.total()):
                return labels
            raise InputError(
                f"the target {quoted(cells.name)} has {count:,} different values in {rows:,} rows, "
                "too few rows to learn each from; if it is a quantity, sort it into a few bands"
            )
    raise InputError(
        f"the target {quoted(cells.name)} has {count:,} different "
        f"value{'' if count == 1 else 's'}; a classifier needs 2 to {MAX_CLASSES} classes"
    )


def likely_targets(sheet: Sheet) -> list[str]:
    scores = {}
    for place, name in enumerate(sheet.names):
        cells = sheet.cells(place)
        if len(cells.data[: 10 * MAX_CLASSES].unique()) > 2 * MAX_CLASSES:
            continue
        if max(map(len, cells.words.to_pylist()), default=0) > LONGEST_NAME:
            continue
        classes = len(set(labels_in(cells).tolist()) - {""})
        if _are_too_thin(classes, len(sheet)):
            continue
        if 2 <= classes <= MAX_CLASSES and (classes < len(sheet) or classes == 2):
            few = (
                classes <= FEW_CLASSES
                and not (Readings.of_numbers(cells.words).first % 1 > 0).any()
            )
            scores[name] = (
                few and bool(TARGET_NAME.search(_words(name))),
                few and place == len(sheet.names) - 1,
                few and place == 0,
                -classes,
                place,
            )
    return sorted(scores, key=scores.__getitem__, reverse=True)


def ids_in(cells: Cells) -> Array:
    if cells.data.null_count:
        raise cells.fault(int(np.argmax(cells.codes < 0)), "cannot be an id; give every row one")
    if len(cells.words) < len(cells.codes):
        first, second = np.flatnonzero(cells.codes == np.argmax(cells.counts > 1))[:2]
        raise cells.fault(second, f"is also the id in {cells.sheet.at(first)}; ids must differ")
    return texts_in(cells)


def texts_in(cells: Cells) -> Array:
    return cells.spread(np.array(_short_words(cells), str), "")


def _short_words(cells: Cells) -> list[str]:
    """NumPy gives every string in an array the room of the longest."""
    words: list[str] = cells.words.to_pylist()
    if (long := np.array([len(word) > LONGEST_NAME for word in words])).any():
        raise cells.fault(cells.first_row(long), f"is over {LONGEST_NAME} characters long")
    return words


def is_named_like_id(name: str) -> bool:
    return bool(ID_NAME.search(_words(name)))


def tells_rows_apart(column: Column, values: Array) -> bool:
    """Whether a model could learn nothing from the column but the rows themselves."""
    known = values[~np.isnan(values)]
    is_whole = column.kind is Kind.NUMBER and column.decimals == 0
    if is_named_like_id(column.name) and (is_whole or column.kind is Kind.CATEGORY):
        return len(known) > 1 and len(np.unique(known)) > 0.9 * len(known)
    if len(known) < ENOUGH_ROWS:
        return False
    if is_whole:
        steps = np.diff(known)  # a running number, perhaps with some rows taken out
        return bool(known[0] in {0, 1} and steps.min() == np.median(steps) == 1)
    return column.kind is Kind.CATEGORY and len(column.levels) > 0.9 * len(known)


def can_be_id(column: Column, cells: Cells) -> bool:
    """For a column that tells the rows apart."""
    if cells.data.null_count or len(cells.words) < len(cells.codes):
        return False
    if column.kind is Kind.CATEGORY:
        return max(map(len, column.levels)) <= LONGEST_ID
    return is_named_like_id(column.name)
