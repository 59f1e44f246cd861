"""The rows of a table file, whatever its format."""

import csv
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from xai_engine.errors import InputError
from xai_engine.tables import formats, layout
from xai_engine.tables.delimited import delimited_sheets
from xai_engine.tables.names import quoted
from xai_engine.tables.sheets import Sheet, text_of, tidied

BATCH_CELLS = 1_000_000


def sheets_in(path: Path) -> Iterator[Sheet]:
    """The data rows, in batches of at least one."""
    if not path.is_file():
        raise InputError("this is a folder, not a table" if path.is_dir() else "no such file")
    name = path.name.lower()
    try:
        if name.endswith(formats.PARQUET):
            yield from _parquet(path)
        elif name.endswith(formats.WORKBOOKS):
            yield from layout.data_rows([_workbook(path)])
        else:
            yield from layout.data_rows(delimited_sheets(path))
    except UnicodeError as error:
        raise InputError("the text changes its encoding part way; save it as UTF-8") from error
    except (OSError, EOFError, zlib.error, csv.Error, pa.ArrowException, CalamineError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"the file cannot be read as a table ({cause})") from error


def _parquet(path: Path) -> Iterator[Sheet]:
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
        rows, schema = file.metadata.num_rows, file.schema_arrow
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        formats.check_size(rows, len(schema), sum(group.total_byte_size for group in groups))
        if not rows:
            raise InputError("the table has no rows")
        fields = [field for field in schema if _is_plain(field.type)]
        notes = tuple(
            f"{quoted(field.name)} is left out, as its cells are not single values."
            for field in schema
            if field not in fields
        )
        done = size = 0
        for batch in file.iter_batches(
            max(1, BATCH_CELLS // len(schema)), columns=[field.name for field in fields]
        ):
            formats.check_size(rows, len(schema), size := size + batch.nbytes)
            yield Sheet(
                tuple(batch.schema.names),
                tuple(map(tidied, batch.columns)),
                done + 1 + np.arange(len(batch)),
                unit="record",
                categorical=frozenset(f.name for f in fields if pa.types.is_dictionary(f.type)),
                notes=() if done else notes,
            )
            done += len(batch)


def _is_plain(kind: pa.DataType) -> bool:
    return not (pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType)) or (
        kind == pa.uuid()
    )


def _workbook(path: Path) -> Sheet:
    """The visible sheet with the most cells, since a cover or notes often come first."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        formats.within(size, formats.MAX_WORKBOOK_BYTES, "bytes in a workbook, unpacked")
    with CalamineWorkbook.from_path(path) as book:
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if not visible:
            raise InputError("the workbook has no visible sheet")
        pages = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
        page = max(pages, key=lambda page: page.height * page.width)
        formats.check_size(page.height, page.width)
        rows = page.to_python(preserve_errors=True)
    top = page.start[0] + 1 if page.start else 1
    sample = [list(map(_text, row)) for row in rows[: layout.SAMPLE_ROWS]]
    header = layout.header_row(sample)
    body = rows[header + 1 :]
    typed = [[cell for cell in row if isinstance(cell, str)] for row in body[: layout.SAMPLE_ROWS]]
    note = f"Of the {len(visible)} sheets, the largest is read: {quoted(page.name)}."
    return Sheet(
        layout.names_in(sample[header], f"row {top + header}"),
        tuple(
            tidied(pa.array([_text(row[place]) for row in body], pa.string()))
            for place in range(page.width)
        ),
        top + header + 1 + np.arange(len(body)),
        unit="sheet row",
        point=layout.decimal_mark(typed, None),
        notes=(note,) if len(visible) > 1 else (),
    )


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    text = text_of(cell)
    # A fourth decimal shows that the point of a stored number is no thousands mark.
    return f"{text}0" if isinstance(cell, float) and text[-4:-3] == "." else text
