"""A model of handwritten characters."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from xai_engine.arrays import Array, Mask, Pixels
from xai_engine.explanation import Explanation
from xai_engine.flows import pictures_of, scores_on
from xai_engine.handwriting import marks
from xai_engine.handwriting.familiarity import Familiarity
from xai_engine.handwriting.form import Form, Seen
from xai_engine.handwriting.ink import Ink
from xai_engine.handwriting.pictures import read_picture
from xai_engine.handwriting.shapes import shapes_of
from xai_engine.handwriting.voters import Recipe
from xai_engine.model import Model
from xai_engine.panel import Panel


@dataclass(kw_only=True)
class HandwritingModel(Model):
    domain = "handwriting"
    unit = 255

    form: Form
    familiarity: Familiarity
    recipe: Recipe

    def is_unfamiliar(self, values: Pixels, nearest: Array) -> Mask:
        return self.familiarity.is_unfamiliar(values)

    def read(self, path: str | Path) -> Seen:
        """A picture file as the model sees it."""
        return self.see(read_picture(Path(path)))

    def see(self, grey: Array) -> Seen:
        seen = self.form.see(grey)
        if not seen.cluttered and self.familiarity.holds_several(seen.pixels):
            raise marks.several()
        return seen

    def pictures(self, pixels: Pixels) -> dict[str, Array]:
        """What each flow is given for one sample."""
        ink = Ink(pixels[None])
        return {f.property.name: pictures_of(f.property, ink)[0] for f in self.voters.flows}

    def explain(
        self,
        seen: Sequence[Seen],
        names: Sequence[str],
        panel: Panel | None = None,
        k: int | None = None,
    ) -> list[Explanation]:
        ink = Ink(np.stack([one.pixels for one in seen]))
        flows = self.voters.flows
        pictures = [pictures_of(flow.property, ink) for flow in flows]
        shows = {
            flow.property.name: [measure(picture) for picture in own]
            for flow, own in zip(flows, pictures, strict=True)
            if (measure := flow.property.measure)
        }
        scores = scores_on(flows, pictures)
        explanations = self.explanations(ink.pixels, names, panel, k, scores, shows)
        return [
            e.model_copy(update={"shape": shape, "unfamiliar": e.unfamiliar or one.cluttered})
            for e, shape, one in zip(explanations, shapes_of(ink), seen, strict=True)
        ]
