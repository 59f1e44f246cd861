"""Telling ink from paper: its colour, its shade, its lines and boxes, and the desk below."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import label, regionprops
from skimage.morphology import convex_hull_image
from skimage.transform import hough_line, hough_line_peaks, resize

from xai_engine.arrays import Array, Mask
from xai_engine.errors import InputError

BLANK = "the picture is blank: there is no writing in it"
_FAINTEST_INK = 0.05
_GRAINIEST_PAPER = 0.06


def ink_of(grey: Array) -> tuple[Array, bool]:
    """Ink strength from 0 to 1, and whether the background is plain enough to be paper."""
    if min(grey.shape) < 3:
        raise InputError("the picture is too small to hold a character")
    if np.ptp(grey) < _FAINTEST_INK / 2:
        raise InputError(BLANK)
    grey = _with_margin(_sheet(grey))
    if _is_light_on_dark(grey):
        grey = 1 + np.median(grey) - grey
    is_rough = np.abs(np.diff(grey)).mean() > 0.005
    ink = _darkness(ndimage.gaussian_filter(grey, min(max(grey.shape) / 150, 0.6 + 0.6 * is_rough)))
    floor = np.quantile(ink, 0.3)
    ink -= floor
    grain = float(np.quantile(ink, 0.4) - np.quantile(ink, 0.1))
    grain = 0 if floor < 0.01 else grain
    peak = float(ink.max())
    if peak < _FAINTEST_INK or (peak < 7 * grain and grain < _GRAINIEST_PAPER / 2):
        raise InputError(BLANK)
    ink = np.clip(ink / peak, 0, 1)
    plain = peak > 7 * grain
    if plain:
        ink = _unboxed(_unruled(ink))
        if ink.max() * peak < max(_FAINTEST_INK, 7 * grain, 0.15 * peak):
            raise InputError(BLANK)
    return ink / ink.max(), plain


def _border(picture: Array) -> Array:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def _paper(grey: Array) -> Array:
    """Thin dark marks filled in. A shadow stays: it is wide, or carries on beyond the frame."""
    reach = max(grey.shape) // 8 + 1
    closed = ndimage.grey_closing(np.pad(grey, reach, "edge"), size=2 * reach + 1)
    return np.asarray(closed[reach:-reach, reach:-reach])


def _darkness(grey: Array) -> Array:
    """How much darker each pixel is than the paper around it."""

    def below(paper: Array, values: Array) -> Array:
        return np.asarray((paper - values) / np.maximum(paper, 0.15))

    paper, lit = _paper(grey), ndimage.grey_closing(grey, size=max(grey.shape) // 2 | 1)
    thin, bold = below(paper, grey), below(lit, grey)
    # What is as dark as the pen and joined to it is no shadow, but a fat stroke or one on the edge.
    solid = ndimage.maximum_filter(below(lit, paper) > 0.75 * bold.max(), 7)
    is_pen = thin.max() > 0.75 * bold.max() and (solid & (thin > 0.5 * bold.max())).any()
    return bold if is_pen else thin


def _with_margin(grey: Array) -> Array:
    """Paper put back around a character that reaches all four edges and covers much of them."""
    level = (grey - grey.min()) / max(np.ptp(grey), 1e-6)
    is_crisp = np.mean(np.abs(level - 0.5) < 0.3) < 0.45
    for pen, paper in ((level < 0.5, grey.max()), (level > 0.5, grey.min())):
        height, width = pen.shape
        is_stem = height > 3 * width and pen[:, width // 2].mean() > 0.7 > pen[:, [0, -1]].mean()
        reaches = all(edge.any() and not edge.all() for edge in (*pen[[0, -1]], *pen.T[[0, -1]]))
        if is_stem or (is_crisp and reaches and 0.25 < _border(pen).mean() < 0.8):
            boxes = ndimage.find_objects(label(pen))
            is_simple = len(boxes) <= 3 and label(~pen).max() <= 10
            if is_simple and (is_stem or any(pen[box].shape == pen.shape for box in boxes)):
                return np.pad(grey, max(grey.shape) // 5, constant_values=paper)
    return grey


def _is_light_on_dark(grey: Array) -> bool:
    """Ink is what is thin and departs furthest from the background around it."""
    grey = np.asarray(Image.fromarray(grey).reduce(1 + min(grey.shape) // 400))
    border = _border(grey)
    if np.mean(np.abs(border - np.median(border)) < 0.1 * np.ptp(grey)) > 0.85:
        background = np.median(border)
    else:
        coarse = resize(grey, (24, 24), order=0, anti_aliasing=False)
        background = resize(ndimage.median_filter(coarse, 17, mode="mirror"), grey.shape, order=1)
    lighter = np.minimum(grey - background, grey + _paper(-grey)).clip(0)
    darker = np.minimum(background - grey, _paper(grey) - grey).clip(0)
    return bool((lighter**3).sum() > (darker**3).sum())


def _squareness(solid: Mask) -> float:
    """The share that a shape covers of the smallest rectangle around it."""
    rows, columns = np.nonzero(solid & ~ndimage.binary_erosion(solid))
    turns = np.radians(np.arange(0, 90, 0.5))[:, None]
    along = np.ptp(rows * np.sin(turns) + columns * np.cos(turns), axis=1) + 1
    across = np.ptp(rows * np.cos(turns) - columns * np.sin(turns), axis=1) + 1
    return float(solid.sum() / (along * across).min())


def _sheet(grey: Array) -> Array:
    """The sheet alone, where a solid four-sided region stands out of a surround."""
    if min(grey.shape) < 64:
        return grey
    light = grey > threshold_otsu(grey)
    inner = ~light if _border(light).mean() > 0.5 else light
    regions = label(inner)
    if not inner.any():
        return grey
    (region,) = regionprops((regions == np.bincount(regions[inner]).argmax()).view(np.uint8))
    filled = region.image_filled
    if np.equal(filled.shape, grey.shape).any():
        return grey
    marked = 1 - region.area / filled.sum()
    is_bar = marked < 0.0005 and max(filled.shape) > 1.6 * min(filled.shape)
    if filled.sum() < 0.12 * grey.size or marked > 0.2 or is_bar or _squareness(filled) < 0.86:
        return grey
    rim = 2 * (max(filled.shape) // 60) + 3
    inside = ndimage.minimum_filter(filled, rim, mode="constant")
    nearest = ndimage.distance_transform_edt(~inside, return_distances=False, return_indices=True)
    return np.asarray(grey[region.slice][tuple(nearest)])


def _lines(ink: Array) -> Iterator[tuple[Array, Array]]:
    """The rows and columns under each thin, straight, nearly level line from edge to edge."""
    height, width = ink.shape
    thickest = max(4, height // 40)
    thin = ndimage.maximum_filter1d(ndimage.white_tophat(ink, (thickest + 1, 1)) > 0.12, 3, axis=0)
    if width < 40 or not (thin[:, 1].any() and thin[:, -2].any()):
        return
    votes, turns, distances = hough_line(thin, np.radians(np.arange(80, 100.1, 0.2)))
    _, angles, offsets = hough_line_peaks(
        votes, turns, distances, min_distance=max(3, height // 150), threshold=0.4 * width
    )
    taken = np.zeros(ink.shape, bool)
    for angle, offset in zip(angles, offsets, strict=True):
        across = np.arange(width)
        line = (offset - across * np.cos(angle)) / np.sin(angle)
        near = (line + np.arange(-4, 6)[:, None]).astype(int).clip(0, height - 1)
        on = thin[near, across]
        fit = np.polyfit(np.nonzero(on)[1], near[on], 1)
        middle = np.rint(np.polyval(fit, across)).astype(int)
        columns = np.flatnonzero((middle >= 0) & (middle < height))
        rows = (middle[columns] + np.arange(-thickest, thickest + 1)[:, None]).clip(0, height - 1)
        core = rows[thickest - 2 : thickest + 3], columns
        if np.mean(ink[core].max(0) > 0.1) > 0.92 and taken[core].mean() < 0.3:
            profile = np.quantile(ink[rows, columns], 0.6, axis=1)
            runs = label(profile > max(0.05, profile.min() + 0.2 * np.ptp(profile)))
            band = ndimage.binary_dilation(runs == runs[thickest - 2 : thickest + 3].max(initial=1))
            taken[rows[band], columns] = True
            yield rows[band], columns


def _unruled(ink: Array) -> Array:
    """Without ruled lines. One or two dark ones may be strokes, if the writing fills the frame."""
    ink = ink.copy()
    lines = [(view, *line) for view in (ink, ink.T) for line in _lines(view)]
    may_be_strokes = len(lines) < 3 and min(ink[:2].max(), ink[-2:].max()) > 0.5
    for view, rows, columns in lines:
        strip = view[rows, columns]
        strength = np.median(strip.max(0))
        if strength < 0.7 or not may_be_strokes:
            # The pen's own ink stays where it is darker than the line, or leads into it.
            beside = view[(rows[[0, -1]] + [[-1], [1]]).clip(0, len(view) - 1), columns]
            near = ndimage.maximum_filter1d(beside, len(strip) | 1)
            shares = np.linspace(1, 0, len(strip))[:, None]
            leads = np.minimum(near.min(0), np.where(shares > 0.5, beside[0], beside[1]))
            darker = ndimage.grey_opening(strip, (1, len(strip) | 1)) > strength + 0.25
            view[rows, columns] = np.where(darker, strip, np.minimum(strip, leads))
    return ink


def _unboxed(ink: Array) -> Array:
    """Without the boxes of a form: thin walls around a space that is a true rectangle."""
    for region in regionprops(label(ink > 0.2)):
        if min(region.image.shape) < 24 or not (holes := region.image_filled & ~region.image).any():
            continue
        inside = convex_hull_image(holes)
        if inside.mean() < 0.4 or _squareness(inside) < 0.94:
            continue
        distance = np.ceil(ndimage.distance_transform_edt(~inside)).astype(int).ravel()
        rings = np.bincount(distance, region.image.ravel()) / np.bincount(distance).clip(1)
        if (wall := np.sum(rings[1:] > 0.5)) < min(inside.shape) / 10:
            space = np.zeros(ink.shape, bool)
            space[region.slice] = inside
            outer = ndimage.maximum_filter(space, 2 * wall + 5)
            ink = np.where(outer & ~ndimage.minimum_filter(space, 5), 0, ink)
    return ink
