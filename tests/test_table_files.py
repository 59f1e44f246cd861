import csv
import gzip
import io
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_engine.errors import InputError
from xai_engine.tables import delimited, formats
from xai_engine.tables.columns import Kind
from xai_engine.tables.exporting import write_csv
from xai_engine.tables.formats import is_table
from xai_engine.tables.frames import frame_of, table_of
from xai_engine.tables.reading import column_choices, read_all, read_in_order, read_rows, read_table

CLEAN = """\
id,town,amount,joined,member,result
007,Zürich,1234.5,2024-01-25,yes,1
008,NA,-2.25,2024-02-03,no,-1
009,None,,2023-12-01,no,-1
010,Zürich,40,2024-03-04,yes,1
"""
HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
ROWS = [
    ["007", "Zürich", 1234.5, "2024-01-25", 1, "1"],
    ["008", "NA", -2.25, "2024-02-03", 0, "-1"],
    ["009", "None", None, "2023-12-01", 0, "-1"],
    ["010", "Zürich", 40, "2024-03-04", 1, "1"],
]
few = settings(max_examples=30, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def save(content, name="table.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


@pytest.fixture(scope="module")
def clean(saved):
    return read_table(saved(CLEAN), "result")


def values(table):
    return [[c.value(v) for c, v in zip(table.columns, row, strict=True)] for row in table.values]


def rows(table):
    parts = zip(table.ids, values(table), table.labels, strict=True)
    return [[name, *cells, label] for name, cells, label in parts]


def one_column(saved, cells, separator=","):
    text = io.StringIO()
    numbered = [(cell, place % 2) for place, cell in enumerate(cells)]
    csv.writer(text, delimiter=separator).writerows([("x", "y"), *numbered])
    return read_table(saved(text.getvalue()), "y")


def test_a_clean_file(clean):
    assert rows(clean) == ROWS
    assert [c.kind for c in clean.columns] == [Kind.CATEGORY, Kind.NUMBER, Kind.DATE, Kind.FLAG]
    town, amount, _, member = clean.columns
    assert (town.levels, member.levels) == (("NA", "None", "Zürich"), ("no", "yes"))
    assert (amount.low, amount.middle, amount.high, amount.decimals) == (-2.25, 40, 1234.5, 2)
    assert clean.id_column == "id"
    assert '"id" looks like an id' in clean.notes[0]


VARIANTS = {
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "declared separator": "sep=^\n" + CLEAN.replace(",", "^"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "Windows": CLEAN.encode("cp1252"),
    "carriage returns": CLEAN.replace("\n", "\r").rstrip(),
    "title": "Members, spring\n\nExported,2024-05-01,,,,\n" + CLEAN,
    "comments": "# a, b, c, d, e, f\n" + HEADER + "# checked\n" + BODY,
    "gaps": HEADER + "\n,,,,,\n  \n".join(LINES) + "\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing commas": HEADER + BODY.replace("\n", ",,,\n"),
    "total": CLEAN + "Total,,1272.25,,,0\n\nSource: our books\n",
    "repeated header": HEADER + LINES[0] + HEADER.upper() + "".join(LINES[1:]),
    "capitals": HEADER.upper() + BODY,
    "padding": CLEAN.replace(",", " , ").replace("NA ", '"NA"'),
    "spellings": CLEAN.replace("Zürich,40", "ZÜRICH,$40").replace("no,-1\n010", "N,-1.0\n010"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_other_ways_of_saving_give_the_same_rows(saved, clean, name):
    path = saved(VARIANTS[name])
    assert rows(read_table(path, "Result")) == rows(read_all(path, clean)) == ROWS


def test_other_formats_give_the_same_rows(saved, clean):
    frame = frame_of(clean).assign(id=clean.ids, result=clean.labels.astype(float))
    frame = frame.astype({"amount": "float32", "town": "category"})
    frame.assign(tags=[[1]] * 4).to_parquet(parquet := saved("", "table.parquet"))
    book = openpyxl.Workbook()
    book.active.append(["Cover"])
    page = book.create_sheet("Members")
    for row in [["Our members"], [], HEADER.strip().split(",")]:
        page.append(row)
    for name, town, amount, day, member, label in ROWS:
        page.append([name, town, amount, date.fromisoformat(day), bool(member), float(label)])
    book.save(excel := saved("", "table.xlsx"))
    for path in (parquet, excel, saved(gzip.compress(CLEAN.encode()), "table.CSV.gz")):
        assert is_table(path)
        assert rows(read_table(path, "result")) == rows(read_all(path, clean)) == ROWS
    assert not is_table("four.png")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "$12", "(3)", "\N{MINUS SIGN}4", "5-"], [1234.5, 12, -3, -4, -5]),
        (["1.234,5 €", "1 000", "1.234", "1'000,25"], [1234.5, 1000, 1234, 1000.25]),
        (["12%", "0", "7.5 %", "N/A", "?", "-"], [12, 0, 7.5, None, None, None]),
        (["1e3", "1,00,000", "null"], [1000, 100_000, None]),
        (["1,234", "950"], [1234, 950]),
        (["Y", "n", "NA", "TRUE"], [1, 0, None, 1]),
        (["yes", "no", "unknown"], ["yes", "no", "unknown"]),
        (["F", "F"], ["F", "F"]),
        (["007", "12"], ["007", "12"]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "12345678901234568"]),
        (["1", "2", "3+"] * 3, ["1", "2", "3+"] * 3),
        (["red", "Red ", "red", "−1 ℃"], ["red", "red", "red", "−1 ℃"]),  # noqa: RUF001
        (["25/01/2024", "3/2/24", "NA"], ["2024-01-25", "2024-02-03", None]),
        (["01/25/2024", "3/2/1999 1:05 PM"], ["2024-01-25", "1999-03-02 13:05:00"]),
        (["03.02.2024", "2024/2/4"], ["2024-02-03", "2024-02-04"]),
        (["3 Feb 2024", "Monday, March 4th, 2024"], ["2024-02-03", "2024-03-04"]),
        (["03-Feb-68", "05FEB2024"], ["1968-02-03", "2024-02-05"]),
        (["2024-02-03T01:00:00+05:30", "2024-02"], ["2024-02-02 19:30:00", "2024-02-01"]),
    ],
)
def test_cells(saved, cells, expected):
    assert [value for [value] in values(one_column(saved, cells))] == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2.5", "abot 3", "4"], 'line 4, column "x": "abot 3" is not a number'),
        (["1", "inf", "3"], '"inf" is not a number'),
        (["2024-01-01", "2024-02-30", "2024-01-03"], 'line 3.*"2024-02-30" is not a date'),
        (["01/02/2024", "03/04/2024"], "line 2.*2024-02-01 or 2024-01-02; write dates as year"),
        (["25/01/2024", "01/25/2024"], "line 3.*has the month first"),
        (["1.234", "950"], "could be 1.234 or 1234"),
        (["1.5", "2.5", "2,5"], "line 4.*has a decimal comma"),
        (["12%", "15%", "0.12"], "line 4.*not in the unit"),
    ],
)
def test_doubtful_cells_are_refused(saved, cells, message):
    with pytest.raises(InputError, match=message):
        one_column(saved, cells, ";")


@few
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_numbers_are_read_in_any_convention(saved, cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert one_column(saved, cells, ";").values.ravel().tolist() == [cent / 100 for cent in cents]


@few
@given(
    st.lists(st.dates(date(1950, 1, 1), date(2049, 1, 1)), min_size=1, max_size=8),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%b %d, %Y", "%d-%b-%y", "%Y/%m/%d"]),
)
def test_dates_are_read_in_any_spelling(saved, days, spelling):
    days = [*days, date(2024, 1, 25)]
    table = one_column(saved, [day.strftime(spelling) for day in days])
    assert values(table) == [[day.isoformat()] for day in days]


@settings(few, max_examples=150)
@given(st.text('ab1.,;"\n\r\t -#y', max_size=40) | st.binary(max_size=20))
def test_any_file_is_read_or_refused_in_one_line(saved, content):
    for text in (content, f"x,y\n2,a\n3,b\n{content}"):
        try:
            outcome = f"{len(read_table(saved(text), 'y'))} rows"
        except InputError as error:
            outcome = str(error)
        assert len(outcome.splitlines()) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        (b"\x89PNG\0\0\0\r", "not a text file"),
        ("1.5,2,3\n4,5,6\n", "line 1 holds values, not column names"),
        ("a b result\n1 2 3\n", "only one column"),
        (CLEAN.replace("1234.5", "1,234.5"), "line 2 has more cells"),
        (CLEAN.replace("None", '"None'), "line 4 opens a quote"),
        (CLEAN.replace("NA", '"N\nA"').replace("40", "4o"), 'line 6, column "amount"'),
        (CLEAN.replace("joined", "town"), '2 columns are called "town"'),
        (CLEAN.replace("-1", "1"), "has 1 different value;"),
        (CLEAN.replace("result", "class"), 'likely targets are "class", "member"'),
        ("x,result\n" + "1,0\n2,1\n" * 6 + "3,#REF!\n", 'line 14.*"#REF!" is not a number'),
    ],
)
def test_broken_files_name_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content), "result")


def test_limits_and_damaged_files(saved, monkeypatch):
    for name in ("a.xlsx", "a.parquet", "a.csv.gz"):
        with pytest.raises(InputError, match="cannot be read as a table"):
            read_table(saved(CLEAN, name), "result")
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "near", "far"
    book.save(sparse := saved("", "sparse.xlsx"))
    with pytest.raises(InputError, match="limit"):
        read_table(sparse, "result")
    monkeypatch.setattr(formats, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="limit of 10,000 bytes"):
        read_table(saved(gzip.compress((CLEAN * 200).encode()), "a.csv.gz"), "result")


def test_targets_ids_and_rows_without_labels(saved):
    lines = [
        f"{n + 1},p{n},{n * n},{n % 3},{['Good', 'bad', 'good ', ''][n % 4]}" for n in range(20)
    ]
    path = saved("\n".join(["n,who,size,band,Final Say", *lines]))
    assert column_choices(path) == ["Final Say", "band"]
    with pytest.raises(InputError, match=r'name the column to predict.*"Final Say"'):
        read_table(path, None)
    table = read_table(path, "final_say")
    assert table.ids[:4].tolist() == ["p0", "p1", "p2", "p4"]
    assert (table.names, set(table.labels)) == (["size", "band"], {"Good", "bad"})
    assert "5 rows are left out, first line 5" in table.notes[0]
    assert read_table(path, "final say", "SIZE").ids[:4].tolist() == ["0", "1", "4", "16"]
    with pytest.raises(InputError, match="is also the id in line 2"):
        read_table(path, "final say", "band")
    assert read_table(saved("x,y\n5,a\n6,\n\n5,b\n"), "y").ids.tolist() == ["0", "2"]


def test_new_rows_are_read_by_the_known_columns(saved, clean):
    path = saved('Member;extra;JOINED;amount;town;result\n1;x;3 Feb 2024;"1.234";Lima;+1\n')
    table = read_all(path, clean[:0], classes=["-1", "1"])
    assert rows(table) == [["0", "Lima", 1234, "2024-02-03", 1, "1"]]
    assert table.columns[0].levels == ("NA", "None", "Zürich", "Lima")
    with pytest.raises(InputError, match='columns "joined", "member" are missing'):
        read_all(saved("town,amount\nNA,3\n"), clean)
    path = saved(CLEAN.replace("-2.25", "some").replace("01,no", "01,perhaps"))
    with pytest.raises(InputError, match='line 3, column "amount": "some" is not a number'):
        read_all(path, clean)
    first, *refusals, last = read_in_order(path, clean)
    assert rows(first) + rows(last) == [ROWS[0], ROWS[3]]
    assert [refusal.id for refusal in refusals] == [ROWS[1][0], ROWS[2][0]]


def test_batches_agree_with_each_other(saved, clean, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 1000)
    lines = [f'"new\ntown {n // 50}",{n},03/02/2024,no\n' for n in range(150)]
    path = saved("town,amount,joined,member\n" + "".join(lines) + "NA,150,25/02/2024,no\nTotal,1")
    assert len(list(read_rows(path, clean))) > 3
    table = read_all(path, clean)
    assert table.labels is None
    assert table.ids.tolist() == list(map(str, range(151)))
    assert values(table)[:150] == [[f"new\ntown {n // 50}", n, "2024-02-03", 0] for n in range(150)]


def test_frames_and_arrays(clean):
    frame = pd.DataFrame(
        {
            "count": [3, 4],
            "share": [0.125, np.nan],
            "town": ["NA", "Oslo"],
            "member": [True, False],
            "seen": pd.Series([datetime(2024, 1, 2, 3, 4, 5), None], dtype="datetime64[ms]"),
        }
    )
    table = table_of(frame, pd.Series([1.0, 0.0], name="result"))
    pd.testing.assert_frame_equal(frame_of(table), frame)
    assert (table.labels.tolist(), table.target) == (["1", "0"], "result")
    assert values(table_of(frame.to_numpy(), like=table)) == values(table)
    assert table_of(np.eye(2) * 3).names == ["x0", "x1"]
    typed = [{"Town": "zürich", "amount": "2,5", "joined": date(2024, 1, 2), "member": "Y"}]
    assert values(table_of(typed, like=clean)) == [["Zürich", 2.5, "2024-01-02", 1]]
    for bad, labels in [(np.ones(3), None), (frame, [1]), (frame[:0], None), ([[1], [1, 2]], None)]:
        with pytest.raises(InputError):
            table_of(bad, labels)


def test_exported_text_stays_text(tmp_path):
    cells = ["=1+1", "+a", "-a", "@a", "\ta", "\ra", " =a", "-1", -2.5, "a,b", None]
    write_csv(tmp_path / "out.csv", ["=h"], [cells])
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=h"],
            ["'=1+1", "'+a", "'-a", "'@a", "'\ta", "'\ra", "' =a", "-1", "-2.5", "a,b", ""],
        ]


def test_a_quantity_is_no_target(saved):
    lines = [f"{n % 7},{500 + n * n % 397},{'ab'[n % 2]}" for n in range(90)]
    path = saved("\n".join(["floor,rent,band", *lines]))
    assert column_choices(path) == ["band", "floor"]
    with pytest.raises(InputError, match=r'"rent" has 90 different values in 90 rows.*bands'):
        read_table(path, "rent")
