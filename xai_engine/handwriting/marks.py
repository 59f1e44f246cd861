"""Which marks on the paper make up the character, and whether there is more than one."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.filters import apply_hysteresis_threshold
from skimage.measure import label, regionprops

from xai_engine.arrays import Array, Mask
from xai_engine.errors import InputError
from xai_engine.handwriting.paper import BLANK

_MOST_MARKS = 60


@dataclass(frozen=True)
class _Mark:
    points: Array

    @property
    def extent(self) -> Array:
        return np.asarray(np.ptp(self.points, axis=0) + 1)

    def __or__(self, other: _Mark) -> _Mark:
        return _Mark(np.concatenate([self.points, other.points]))

    def gap(self, other: _Mark) -> float:
        sparse = [mark.points[:: 1 + len(mark.points) // 1500] for mark in (self, other)]
        return float(KDTree(sparse[0]).query(sparse[1])[0].min())

    def is_a_character_beside(self, other: _Mark) -> bool:
        """Each is tall enough to be a character, and they stand side by side or stacked."""
        tallest = max(self.extent[0], other.extent[0])
        both = (self | other).extent
        overlap = (self.extent + other.extent - both) / np.minimum(self.extent, other.extent)
        if min(self.extent[0], other.extent[0]) < 0.5 * tallest or overlap.min() > 0.3:
            return False
        too_long = both[1] > 1.1 * both[0] or both[0] > 2.6 * both[1] > 0.8 * tallest
        return bool(too_long or self.gap(other) > 0.15 * tallest + 1.5)


def several(count: int | None = None) -> InputError:
    seen = f"holds {count} separate characters" if count else "seems to hold several characters"
    return InputError(f"the picture {seen}; crop it to one character at a time")


def character_in(ink: Array) -> Mask | None:
    """The character's pixels, without specks and stray marks. None if it is all clutter."""
    regions = regionprops(label(apply_hysteresis_threshold(ink, 0.25, 0.45)), ink)
    regions.sort(key=lambda region: -region.area * region.intensity_mean)
    marks = [_Mark(r.coords) for r in regions if r.area >= 0.015 * regions[0].area]
    if marks[0].extent.max() < max(4, max(ink.shape) / 100):
        raise InputError(BLANK)
    if len(marks) > _MOST_MARKS:
        return None
    characters = marks[:1]
    for mark in marks[1:]:
        at = min(range(len(characters)), key=lambda at: characters[at].gap(mark))
        near = characters[at]
        at_edge = (mark.points == 0).any() or (mark.points == np.subtract(ink.shape, 1)).any()
        share = len(mark.points) / len(near.points)
        if share > (0.3 if at_edge else 0.15) and near.is_a_character_beside(mark):
            characters.append(mark)
        elif (
            near.gap(mark) <= _reach(near, mark, at_edge and share < 0.3) * near.extent.max() + 1.5
        ):
            characters[at] = near | mark
    if len(characters) > 1:
        raise several(len(characters))
    kept = np.zeros(ink.shape, bool)
    kept[tuple(characters[0].points.T)] = True
    return np.asarray(ndimage.maximum_filter(kept, 3))


def _reach(character: _Mark, mark: _Mark, cut_by_edge: bool) -> float:
    """How far off a mark may be and still belong, as a share of the character's size."""
    if cut_by_edge:
        return 0.08
    is_dot_above = mark.points[:, 0].max() < character.points[:, 0].min()
    if is_dot_above and character.extent[1] < 0.6 * character.extent[0]:
        return 0.6
    return 0.4 if len(mark.points) > 0.1 * len(character.points) else 0.15
