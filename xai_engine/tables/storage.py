"""A table's model as a manifest and arrays. A wrapped model itself is never stored."""

from typing import Any

import numpy as np
from pydantic import BaseModel

from xai_engine.errors import InputError
from xai_engine.storage import Arrays, Manifest, OwnCode, owned_by, packed, under, unpacked
from xai_engine.tables.columns import Column, Table
from xai_engine.tables.encoding import Encoding
from xai_engine.tables.flows import LINEAR, Linear, flow_of, voters_of
from xai_engine.tables.learners import Trees
from xai_engine.tables.model import Survey, TableModel, wrapped_scores, wrapped_voters
from xai_engine.tables.selecting import spaced

_PROBES = 500


class _FlowEntry(BaseModel):
    property: str
    columns: list[int]
    blend: dict[str, float]


class _Manifest(Manifest):
    columns: list[Column]
    target: str | None
    id_column: str | None
    notes: list[str]
    fixed: list[str]
    flows: list[_FlowEntry]
    wrapped: str | None
    """What kind of model of the user's it was built around, if any."""


def _probes(table: Table) -> Table:
    return table[spaced(len(table), _PROBES)]


def _fields(value: Any) -> Arrays:
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def taken_apart(model: TableModel) -> tuple[Manifest, Arrays, Arrays]:
    table, flows = model.table, model.voters.flows if model.votes else []
    assert table.labels is not None
    weights = under("encoding", _fields(model.encoding))
    for number, flow in enumerate(flows):
        for kind, learner in flow.learners.items():
            weights |= under(f"{number}/{kind}", _fields(learner))
    cases = under("survey", _fields(model.survey)) | {
        "values": table.values,
        "ids": packed(table.ids),
        "classes": np.searchsorted(model.voters.classes, table.labels),
        "held_out/scores": model.voters.held_out_scores,
    }
    if model.wrapped:
        cases["probes/scores"] = model.voters.scores(_probes(table))
    manifest = _Manifest(
        **Manifest.fields_of(model),
        columns=list(table.columns),
        target=table.target,
        id_column=table.id_column,
        notes=list(table.notes),
        fixed=list(model.fixed),
        flows=[
            _FlowEntry(property=flow.property.name, columns=flow.columns, blend=flow.blend)
            for flow in flows
        ],
        wrapped=model.wrapped.kind if model.wrapped else None,
    )
    return manifest, weights, cases


def put_together(
    fields: dict[str, Any], weights: Arrays, cases: Arrays, own: OwnCode
) -> TableModel:
    manifest = _Manifest(**fields)
    classes, scores = np.array(manifest.classes), cases["held_out/scores"]
    table = Table(
        tuple(manifest.columns),
        cases["values"],
        unpacked(cases["ids"]),
        classes[cases["classes"]],
        manifest.target,
        manifest.id_column,
        tuple(manifest.notes),
    )
    truth = cases["classes"][len(table) - len(scores) :]
    encoding, wrapped = Encoding(**owned_by("encoding", weights)), None
    voters: Any
    if manifest.wrapped is None:
        flows = []
        for number, entry in enumerate(manifest.flows):
            learners = {
                kind: (Linear if kind in LINEAR else Trees)(**owned_by(f"{number}/{kind}", weights))
                for kind in entry.blend
            }
            flows.append(flow_of(entry.property, entry.columns, table.names, entry.blend, learners))
        voters = voters_of(classes, flows, encoding, scores, truth, manifest.effectiveness)
    elif own.wrap is None:
        raise InputError(f"it was built around {manifest.wrapped}; name that again with --wrap")
    else:
        from xai_engine.tables.wrapping import Wrapped

        wrapped = Wrapped.of(own.wrap, probes := _probes(table), manifest.classes)
        now, then = wrapped_scores(wrapped, probes, len(classes)), cases["probes/scores"]
        # Its stored record would be false of any other model.
        if not np.allclose(np.exp(now), np.exp(then), atol=1e-4):
            raise InputError(
                "the model given to --wrap answers differently from the one that this folder was "
                "built around; name that one, or train again"
            )
        voters = wrapped_voters(wrapped, table[:1], classes, scores, truth)
    return TableModel.of(
        manifest.source,
        voters,
        table,
        k=manifest.k,
        encoding=encoding,
        survey=Survey(**owned_by("survey", cases)),
        fixed=tuple(manifest.fixed),
        wrapped=wrapped,
    )
