"""A model's part of a model folder: one manifest and plain arrays. Nothing in it is ever run."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from xai_engine.arrays import Array
from xai_engine.classifier import PropertyClassifier
from xai_engine.errors import InputError
from xai_engine.families import Builder, family_named
from xai_engine.families.cnn import cnn
from xai_engine.flows import Flow
from xai_engine.handwriting import familiarity
from xai_engine.handwriting.catalogue import BUILT_IN, RAW_PIXELS
from xai_engine.handwriting.form import Form
from xai_engine.model import Model
from xai_engine.properties import RAW, Property
from xai_engine.samples import Samples

FORMAT = 1
MANIFEST, WEIGHTS, CASES = "manifest.json", "weights.safetensors", "cases.safetensors"


class _FlowEntry(BaseModel):
    property: str
    layers: int
    width: int
    explainability: float


class _Manifest(BaseModel):
    product: Literal["tellwhy"] = "tellwhy"
    format: int = FORMAT
    domain: Literal["handwriting"] = "handwriting"
    source: str
    classes: list[str]
    family: str
    effectiveness: str
    seed: int
    epochs: float | None
    k: int
    form: Form
    flows: list[_FlowEntry]
    familiarity: _FlowEntry
    familiarity_threshold: float


def is_model_folder(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / MANIFEST).read_bytes())["product"] == "tellwhy")
    except OSError, ValueError, LookupError, TypeError:
        return False


def _entry(flow: Flow) -> _FlowEntry:
    return _FlowEntry.model_validate(vars(flow) | {"property": flow.property.name})


def save_model(model: Model, folder: Path) -> None:
    classifier = model.classifier
    networks = {str(number): flow.network for number, flow in enumerate(classifier.flows_)}
    weights = {
        f"{owner}/{name}": tensor.contiguous().numpy()
        for owner, network in (networks | {"familiarity": model.familiarity.flow.network}).items()
        for name, tensor in network.state_dict().items()
    }
    cases = {"held_out/scores": np.ascontiguousarray(classifier.held_out_scores_)}
    for part, samples in (("training", model.training), ("held_out", model.held_out)):
        cases[f"{part}/pixels"] = np.ascontiguousarray(samples.values)
        cases[f"{part}/classes"] = np.searchsorted(classifier.classes_, samples.labels)
        cases[f"{part}/rows"] = np.array([int(id.partition(":")[2]) for id in samples.ids])
    manifest = _Manifest(
        source=model.source,
        classes=model.classes,
        family=classifier.family,
        effectiveness=classifier.panel().metric,
        seed=classifier.random_state,
        epochs=classifier.epochs,
        k=model.k,
        form=model.form,
        flows=[_entry(flow) for flow in classifier.flows_],
        familiarity=_entry(model.familiarity.flow),
        familiarity_threshold=model.familiarity.threshold,
    )
    (folder / WEIGHTS).write_bytes(save(weights))
    (folder / CASES).write_bytes(save(cases))
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2), "utf-8")


def load_model(folder: str | Path, own: Sequence[Property] = ()) -> Model:
    """`own` are the user's properties that the model was trained with, if any."""
    folder = Path(folder)
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "no such folder"
        raise InputError(f"{folder}: not a tellwhy model: {cause}")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format"] > FORMAT:
            raise InputError(f"the model has format {fields['format']}; upgrade tellwhy to open it")
        return _assembled(_Manifest(**fields), folder, BUILT_IN | {p.name: p for p in own})
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    except (ValueError, LookupError, TypeError, RuntimeError, OSError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{folder}: the model is damaged ({cause}); train it again") from error


def _assembled(manifest: _Manifest, folder: Path, known: dict[str, Property]) -> Model:
    if missing := [flow.property for flow in manifest.flows if flow.property not in known]:
        raise InputError(
            f"the model uses your own property {missing[0]!r}; name its file with --own-properties"
        )
    weights: dict[str, dict[str, torch.Tensor]] = {}
    for key, array in load_file(folder / WEIGHTS).items():
        owner, _, name = key.partition("/")
        weights.setdefault(owner, {})[name] = torch.from_numpy(array)
    cases, classes = load_file(folder / CASES), np.array(manifest.classes)

    def flow(
        owner: str, entry: _FlowEntry, property: Property, build: Builder, outputs: int
    ) -> Flow:
        network = build(entry.layers, outputs, entry.width)
        network.load_state_dict(weights[owner])
        network.to(memory_format=torch.channels_last).eval()
        return Flow(property, network, entry.layers, entry.width, entry.explainability)

    def samples(part: str) -> Samples:
        ids: Array = np.array([f"train:{row}" for row in cases[f"{part}/rows"].tolist()])
        return Samples(cases[f"{part}/pixels"], classes[cases[f"{part}/classes"]], ids)

    properties = [known[entry.property] for entry in manifest.flows]
    build = family_named(manifest.family)
    flows = [
        flow(str(number), entry, known[entry.property], build, len(classes))
        for number, entry in enumerate(manifest.flows)
    ]
    classifier = PropertyClassifier(
        properties,
        manifest.family,
        manifest.effectiveness,
        unexplainable=any(property.name == RAW for property in properties),
        epochs=manifest.epochs,
        random_state=manifest.seed,
    ).restored(classes, flows, cases["held_out/scores"], cases["held_out/classes"])
    gate = flow("familiarity", manifest.familiarity, RAW_PIXELS, cnn, len(familiarity.KINDS))
    return Model(
        manifest.source,
        manifest.form,
        classifier,
        familiarity.Familiarity(gate, manifest.familiarity_threshold),
        samples("training"),
        samples("held_out"),
        manifest.k,
    )
