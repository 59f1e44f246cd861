"""Which marks on the paper make up the character, and whether there is more than one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.filters import apply_hysteresis_threshold
from skimage.measure import label, regionprops
from skimage.morphology import skeletonize

from xai_engine.arrays import Array, Mask
from xai_engine.errors import InputError
from xai_engine.handwriting.paper import BLANK

_MOST_MARKS = 60


@dataclass(frozen=True, eq=False)
class _Mark:
    points: Array

    @property
    def extent(self) -> Array:
        return np.asarray(np.ptp(self.points, axis=0) + 1)

    def __or__(self, other: _Mark) -> _Mark:
        return _Mark(np.concatenate([self.points, other.points]))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points[:: 1 + len(self.points) // 1500])

    def gap(self, other: _Mark) -> float:
        return float(self._tree.query(other._tree.data)[0].min())

    @property
    def is_straight(self) -> bool:
        across, along = np.linalg.eigvalsh(np.cov(self.points.T, bias=True))
        return bool(across < 0.06 * along)

    def is_a_character_beside(self, other: _Mark, gap: float, writing: float) -> bool:
        """Each is tall enough, and they stand side by side or stacked in `writing` rows of ink."""
        tallest = max(self.extent[0], other.extent[0])
        height, width = both = (self | other).extent
        overlap = (self.extent + other.extent - both) / np.minimum(self.extent, other.extent)
        if min(self.extent[0], other.extent[0]) < 0.5 * tallest or overlap.min() > 0.3:
            return False
        too_wide = width > 1.1 * height and tallest > 0.6 * writing
        too_tall = height > 2.2 * width and not (self.is_straight or other.is_straight)
        return bool(too_wide or too_tall or gap > max(0.15 * tallest, 0.04 * writing) + 1.5)


def several(count: int | None = None) -> InputError:
    seen = f"holds {count} separate characters" if count else "seems to hold several characters"
    return InputError(f"the picture {seen}; crop it to one character at a time")


def character_in(ink: Array) -> Mask | None:
    """The character's pixels, without specks and stray marks. None if it is all clutter."""
    regions = regionprops(label(apply_hysteresis_threshold(ink, 0.25, 0.45)), ink)
    regions.sort(key=lambda region: -region.area * region.intensity_mean)
    marks = [_Mark(r.coords) for r in regions if r.area >= 0.015 * regions[0].area]
    size = marks[0].extent.max()
    is_speck = size < max(ink.shape) / 30 and len(marks[0].points) > 0.7 * size**2
    if size < max(4, max(ink.shape) / 150) or is_speck:
        raise InputError(BLANK)
    if len(marks) > _MOST_MARKS:
        return None
    large = [mark.points for mark in marks if len(mark.points) > 0.15 * len(marks[0].points)]
    writing = _Mark(np.concatenate(large)).extent[0]
    characters = marks[:1]
    # Nearest first, so that the pieces of a broken stroke join up before they are judged.
    waiting = {mark: (marks[0].gap(mark), 0) for mark in marks[1:]}
    while waiting:
        gap, at = waiting.pop(mark := min(waiting, key=waiting.__getitem__))
        near = characters[at]
        for piece, apart in [(other, mark.gap(other)) for other in waiting]:
            is_nearer = apart < min(gap, 0.15 * near.extent.max())
            if is_nearer and not mark.is_a_character_beside(piece, apart, writing):
                mark |= piece
                del waiting[piece]
        at_edge = (mark.points == 0).any() or (mark.points == np.subtract(ink.shape, 1)).any()
        share = len(mark.points) / len(near.points)
        if share > (0.3 if at_edge else 0.15) and near.is_a_character_beside(mark, gap, writing):
            at = len(characters)
            characters.append(mark)
        elif gap <= _reach(near, mark, at_edge and share < 0.3) * near.extent.max() + 1.5:
            characters[at] = near | mark
        else:
            continue
        waiting = {other: min(best, (mark.gap(other), at)) for other, best in waiting.items()}
    if len(characters) > 1:
        raise several(len(characters))
    kept = np.zeros(ink.shape, bool)
    kept[tuple(characters[0].points.T)] = True
    cropped = kept[ndimage.find_objects(kept.view(np.uint8))[0]]
    if _is_a_stack(cropped):
        raise several()
    if _is_a_tangle(cropped):
        return None
    return np.asarray(ndimage.maximum_filter(kept, 3))


def _is_a_tangle(mask: Mask) -> bool:
    """Far more line or ink than a character needs. A thicker pen would hide that from the model."""
    size = max(mask.shape)
    return bool(size > 40 and (mask.sum() > 0.65 * size**2 or skeletonize(mask).sum() > 4.5 * size))


def _is_a_stack(mask: Mask) -> bool:
    """Tall, and with more strokes above each other than one character has."""
    height, width = mask.shape
    if height < 1.6 * width:
        return False
    mended = ndimage.grey_closing(mask.astype(np.int8), size=(height // 30 + 1, 1))
    crossed = (np.diff(mended, axis=0, prepend=0) > 0).sum(0)
    return bool(np.sum(crossed >= (4 if height > 2 * width else 5)) > 0.2 * width)


def _reach(character: _Mark, mark: _Mark, cut_by_edge: bool) -> float:
    """How far off a mark may be and still belong, as a share of the character's size."""
    if cut_by_edge:
        return 0.08
    is_dot_above = mark.points[:, 0].max() < character.points[:, 0].min()
    if is_dot_above and character.extent[1] < 0.6 * character.extent[0]:
        return 0.6
    return 0.4 if len(mark.points) > 0.1 * len(character.points) else 0.15
