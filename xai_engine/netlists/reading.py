"""Netlists and Liberty files, from disk."""

import gzip
import zlib
from collections.abc import Mapping
from pathlib import Path

from xai_engine.errors import InputError, naming
from xai_engine.netlists.apart import parse_apart
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.flattening import flatten
from xai_engine.netlists.liberty import Group, parse_liberty
from xai_engine.netlists.library import Library
from xai_engine.netlists.limits import MAX_BYTES, MAX_CELLS, MAX_COMPRESSION, at_most

type Liberty = Mapping[str, Group]


def read_netlist(path: Path | str, liberty: Path | str | Liberty | None = None) -> Circuit:
    """Reads structural Verilog, plain or gzipped."""
    cells, text = liberty_cells(liberty), _text(Path(path))
    at_most(MAX_CELLS, text.count(");"), "cells")
    modules = parse_apart(text)
    return flatten(modules, Library(modules, cells))


def parse_netlist(text: str, liberty: Liberty | None = None) -> Circuit:
    """For trusted text: it is parsed in this process, which hostile text can crash."""
    from xai_engine.netlists.verilog import parse_modules

    modules = parse_modules(text)
    return flatten(modules, Library(modules, liberty or {}))


def read_liberty(path: Path | str) -> Liberty:
    return parse_liberty(_text(Path(path)))


def liberty_cells(liberty: Path | str | Liberty | None) -> Liberty:
    """Of the option `liberty`, wherever it is taken."""
    if not isinstance(liberty, Path | str):
        return liberty or {}
    with naming(liberty):
        return read_liberty(liberty)


def _text(path: Path) -> str:
    try:
        size = path.stat().st_size
        at_most(MAX_BYTES, size, "bytes")
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            limit = min(MAX_BYTES, 1_000_000 + MAX_COMPRESSION * size) if zipped else MAX_BYTES
            data = (gzip.GzipFile(fileobj=file) if zipped else file).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or "its gzip data is damaged") from error
    at_most(limit, len(data), "bytes for a gzipped file of this size" if zipped else "bytes")
    if b"\0" in data:
        raise InputError("it is not text in ASCII or UTF-8")
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
