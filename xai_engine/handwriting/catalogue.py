"""The list of handwriting properties, and users' own."""

import runpy
from collections.abc import Sequence
from pathlib import Path

from xai_engine.errors import InputError
from xai_engine.handwriting.classic import CLASSIC
from xai_engine.handwriting.further import FURTHER
from xai_engine.properties import RAW, Property

RAW_PIXELS = Property(
    RAW,
    lambda ink: ink.grey,
    "the whole picture as it is, which explains nothing",
    explainability=0.0,
    aliases=("pixel", "black box", "unexplainable", "unexplained"),
)
BUILT_IN = {property.name: property for property in (*CLASSIC, *FURTHER, RAW_PIXELS)}
_SETS = {"classic": CLASSIC, "all": (*CLASSIC, *FURTHER)}


def chosen_properties(wanted: str | Sequence[str | Property], with_raw: bool) -> list[Property]:
    """The properties meant by set names, property names and objects; the raw flow comes last."""
    chosen: list[Property] = []
    for item in [wanted] if isinstance(wanted, str) else wanted:
        if isinstance(item, Property):
            chosen.append(item)
        elif item in _SETS or item in BUILT_IN:
            chosen.extend(_SETS.get(item) or [BUILT_IN[item]])
        else:
            known = ", ".join([*_SETS, *BUILT_IN])
            raise InputError(f"unknown property {item!r}; choose from {known}")
    if with_raw and RAW_PIXELS not in chosen:
        chosen.append(RAW_PIXELS)
    names = [property.name for property in chosen]
    for property in chosen:
        if names.count(property.name) > 1 or BUILT_IN.get(property.name, property) != property:
            raise InputError(f"two properties are named {property.name!r}")
        if not (0 <= (property.explainability or 0) <= 1 and 0 < property.effort <= 1):
            raise InputError(f"{property.name!r}: explainability and effort run from 0 to 1")
    if not chosen:
        raise InputError("no property was chosen")
    return chosen


def own_properties(file: str | Path | None) -> list[Property]:
    """Run a user's Python file and take its `PROPERTIES` list."""
    if file is None:
        return []
    if not Path(file).is_file():
        raise InputError(f"{file}: no such file")
    try:
        found = runpy.run_path(str(file)).get("PROPERTIES")
    except Exception as error:
        raise InputError(f"{file}: {type(error).__name__}: {error}") from error
    if not (isinstance(found, list | tuple) and all(isinstance(p, Property) for p in found)):
        raise InputError(f"{file}: it must set PROPERTIES to a list of xai_engine.Property")
    return list(found)
