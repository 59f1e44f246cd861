"""A model of netlists as a manifest and arrays."""

from typing import Any

import numpy as np

from xai_engine.errors import InputError
from xai_engine.netlists.distinct import distinct_rows
from xai_engine.netlists.model import NetlistModel, Taught, voters_of
from xai_engine.netlists.properties import CLASSES, Flow, column_names, places, views
from xai_engine.samples import Samples
from xai_engine.storage import Arrays, Manifest, OwnCode, owned_by, packed, under, unpacked
from xai_engine.tables.learners import Trees


class _Manifest(Manifest):
    designs: list[Taught]
    classic: bool
    synthetic: bool
    practised: bool
    familiar_within: float
    measurements: list[str]
    flows: dict[str, list[str]]
    """What each flow sees."""


_OWN = ("designs", "classic", "synthetic", "practised", "familiar_within")


def taken_apart(model: NetlistModel) -> tuple[Manifest, Arrays, Arrays]:
    flows, gates = model.voters.flows, model.training
    weights: dict[str, Any] = {}
    for flow in flows:
        weights |= under(flow.view.name, vars(flow.trees))
    first, alike = distinct_rows(gates.values)
    cases = {
        "values": gates.values[first],
        "rows": alike.astype(np.int32),
        "trojan": model.voters.held_out_truth.astype(np.uint8),
        "ids": packed(gates.ids),
        "held_out/scores": model.voters.held_out_scores,
    }
    manifest = _Manifest(
        **Manifest.fields_of(model),
        **{name: getattr(model, name) for name in _OWN},
        measurements=list(column_names(model.classic)),
        flows={flow.view.name: list(flow.view.measurements) for flow in flows},
    )
    return manifest, weights, cases


def put_together(
    fields: dict[str, Any], weights: Arrays, cases: Arrays, own: OwnCode
) -> NetlistModel:
    manifest = _Manifest(**fields)
    names, known = column_names(manifest.classic), {v.name: v for v in views(manifest.classic)}
    seen = {name: list(view.measurements) for name, view in known.items()}
    if tuple(manifest.measurements) != names or seen | manifest.flows != seen:
        raise InputError("the model measures gates as another tellwhy did; train it again")
    flows = [
        Flow(known[name], places(seen[name], names), Trees(**owned_by(name, weights)))
        for name in manifest.flows
    ]
    gates = Samples(
        cases["values"][cases["rows"]], CLASSES[cases["trojan"]], unpacked(cases["ids"])
    )
    return NetlistModel(
        manifest.source,
        training=gates,
        held_out=gates,
        k=manifest.k,
        voters=voters_of(flows, cases["held_out/scores"], gates.labels, manifest.effectiveness),
        **{name: getattr(manifest, name) for name in _OWN},
    )
