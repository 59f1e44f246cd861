"""A handwriting model as a manifest and arrays."""

from typing import Any

import numpy as np
from pydantic import BaseModel

from xai_engine.errors import InputError
from xai_engine.families.network import Network
from xai_engine.flows import Flow
from xai_engine.handwriting import familiarity
from xai_engine.handwriting.catalogue import BUILT_IN, RAW_PIXELS
from xai_engine.handwriting.form import Form
from xai_engine.handwriting.ink import SIDE
from xai_engine.handwriting.model import HandwritingModel
from xai_engine.handwriting.voters import PictureVoters, Recipe
from xai_engine.properties import Property
from xai_engine.samples import Samples
from xai_engine.storage import Arrays, Manifest, OwnCode, owned_by, under


class _FlowEntry(BaseModel):
    property: str
    layers: int
    width: int
    explainability: float


class _Manifest(Manifest):
    family: str
    seed: int
    epochs: float | None
    form: Form
    flows: list[_FlowEntry]
    familiarity: _FlowEntry
    familiarity_threshold: float


def _entry(flow: Flow) -> _FlowEntry:
    return _FlowEntry.model_validate(
        vars(flow) | vars(flow.network) | {"property": flow.property.name}
    )


def taken_apart(model: HandwritingModel) -> tuple[Manifest, Arrays, Arrays]:
    voters = model.voters
    weights = under("familiarity", model.familiarity.flow.network.weights)
    for number, flow in enumerate(voters.flows):
        weights |= under(str(number), flow.network.weights)
    cases = {"held_out/scores": voters.held_out_scores}
    for part, samples in (("training", model.training), ("held_out", model.held_out)):
        cases[f"{part}/pixels"] = samples.values
        cases[f"{part}/classes"] = np.searchsorted(voters.classes, samples.labels)
        cases[f"{part}/rows"] = np.array([int(id.partition(":")[2]) for id in samples.ids])
    manifest = _Manifest(
        **Manifest.fields_of(model),
        **vars(model.recipe),
        form=model.form,
        flows=[_entry(flow) for flow in voters.flows],
        familiarity=_entry(model.familiarity.flow),
        familiarity_threshold=model.familiarity.threshold,
    )
    return manifest, weights, cases


def put_together(
    fields: dict[str, Any], weights: Arrays, cases: Arrays, own: OwnCode
) -> HandwritingModel:
    manifest, known = _Manifest(**fields), BUILT_IN | {p.name: p for p in own.properties}
    if missing := [flow.property for flow in manifest.flows if flow.property not in known]:
        raise InputError(
            f"the model uses your own property {missing[0]!r}; name its file with --own-properties"
        )
    classes = np.array(manifest.classes)

    def flow(owner: str, entry: _FlowEntry, property: Property, family: str, outputs: int) -> Flow:
        network = Network(family, entry.layers, outputs, entry.width, owned_by(owner, weights))
        if network.logits(np.zeros((1, entry.layers, SIDE, SIDE))).shape != (1, outputs):
            raise ValueError("its weights do not fit its classes")
        return Flow(property, network, entry.explainability)

    def samples(part: str) -> Samples:
        ids = np.array([f"train:{row}" for row in cases[f"{part}/rows"].tolist()])
        return Samples(cases[f"{part}/pixels"], classes[cases[f"{part}/classes"]], ids)

    flows = [
        flow(str(number), entry, known[entry.property], manifest.family, len(classes))
        for number, entry in enumerate(manifest.flows)
    ]
    scores, truth = cases["held_out/scores"], cases["held_out/classes"]
    gate = flow("familiarity", manifest.familiarity, RAW_PIXELS, "cnn", len(familiarity.KINDS))
    return HandwritingModel(
        manifest.source,
        PictureVoters(classes, flows, scores, truth, manifest.effectiveness),
        samples("training"),
        samples("held_out"),
        manifest.k,
        form=manifest.form,
        familiarity=familiarity.Familiarity(gate, manifest.familiarity_threshold),
        recipe=Recipe(manifest.family, manifest.seed, manifest.epochs),
    )
