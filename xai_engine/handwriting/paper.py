"""Telling ink from paper: its colour, its shade, its ruled lines and the desk it lies on."""

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import label, regionprops
from skimage.transform import hough_line, hough_line_peaks, resize

from xai_engine.arrays import Array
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
    grey = _sheet(grey)
    if _is_light_on_dark(grey):
        grey = 1 - grey
    smooth = ndimage.gaussian_filter(grey, min(max(grey.shape) / 150, 1.2))
    paper = ndimage.grey_closing(smooth, size=max(grey.shape) // 2 | 1)
    ink = (paper - smooth) / np.maximum(paper, 0.15)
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
        ink = _unruled(_unruled(ink).T).T
        if ink.max() * peak < max(_FAINTEST_INK, 7 * grain, 0.15 * peak):
            raise InputError(BLANK)
    return ink / ink.max(), plain


def _border(picture: Array) -> Array:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def _is_light_on_dark(grey: Array) -> bool:
    """Ink is what departs furthest from the background around it."""
    border = _border(grey)
    if np.mean(np.abs(border - np.median(border)) < 0.1 * np.ptp(grey)) > 0.7:
        background = np.median(border)
    else:
        coarse = resize(grey, (24, 24), order=0, anti_aliasing=False)
        background = resize(ndimage.median_filter(coarse, 17, mode="mirror"), grey.shape, order=1)
        # The edge of a shadow is not ink: only what is thinner than half the picture counts.
        size = max(grey.shape) // 2 | 1
        lighter = np.minimum(grey - background, ndimage.white_tophat(grey, size)).clip(0)
        darker = np.minimum(background - grey, ndimage.black_tophat(grey, size)).clip(0)
        return bool((lighter**3).sum() > (darker**3).sum())
    return bool(((grey - background) ** 3).sum() > 0)


def _sheet(grey: Array) -> Array:
    """The sheet alone, where a solid four-sided region with marks on it stands out of a surround."""
    if min(grey.shape) < 64:
        return grey
    light = grey > threshold_otsu(grey)
    inner = ~light if _border(light).mean() > 0.5 else light
    regions = regionprops(label(inner))
    if not regions:
        return grey
    region = max(regions, key=lambda r: r.area)
    filled = ndimage.binary_fill_holes(region.image)
    area = filled.sum()
    if area < 0.12 * grey.size or not 0.0005 < 1 - region.area / area < 0.2:
        return grey
    rows, columns = np.nonzero(filled & ~ndimage.binary_erosion(filled))
    turns = np.radians(np.arange(0, 90, 2))[:, None]
    along = np.ptp(rows * np.sin(turns) + columns * np.cos(turns), axis=1)
    across = np.ptp(rows * np.cos(turns) - columns * np.sin(turns), axis=1)
    if area < 0.86 * (along * across).min():
        return grey
    rim = 2 * (max(filled.shape) // 60) + 3
    inside = ndimage.minimum_filter(filled, rim, mode="constant")
    nearest = ndimage.distance_transform_edt(~inside, return_distances=False, return_indices=True)
    return np.asarray(grey[region.slice][tuple(nearest)])


def _unruled(ink: Array) -> Array:
    """Without the lines that run right across: those fainter than the pen, or three or more."""
    height, width = ink.shape
    thickest = max(3, height // 40)
    strokes = ndimage.grey_opening(ink, size=(thickest + 1, 1))
    thin = ndimage.maximum_filter1d(ink - strokes > 0.15, 3, axis=0)
    if width < 40 or not (thin[:, 1].any() and thin[:, -2].any()):
        return ink
    votes = hough_line(thin, np.radians(np.arange(80, 100.1, 0.25)))
    _, angles, offsets = hough_line_peaks(*votes, thickest, 40, threshold=0.8 * width)
    rows, columns = np.ogrid[:height, :width]
    cleaned = ink
    for angle, offset in zip(angles, offsets, strict=True):
        band = np.abs(columns * np.cos(angle) + rows * np.sin(angle) - offset) <= thickest / 2 + 1
        strength = (ink * band).max(0)
        if len(angles) >= 3 or np.median(strength) < 0.7:
            # The pen's own ink stays where it crosses the line or is darker than it.
            pen = np.where(ink > np.median(strength) + 0.25, ink, strokes)
            cleaned = np.where(band, np.minimum(pen, cleaned), cleaned)
    return cleaned
