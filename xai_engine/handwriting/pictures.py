"""Reading a picture file into brightness values, whatever its format, depth or transparency."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from xai_engine.arrays import Array
from xai_engine.errors import InputError

MAX_BYTES = 100 * 2**20
MAX_PIXELS = 150_000_000
_WORKING_SIDE = 1400
_BOX = Image.Resampling.BOX
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "HEIF", "GIF", "PPM", "AVIF")

register_heif_opener()
# Sizes are checked before any decoding, and damage gets an error of our own.
warnings.filterwarnings("ignore", module=r"PIL\.")
# Damage is reported as an error, and damaged metadata alone does no harm.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")


def read_picture(path: Path) -> Array:
    """Brightness from 0 to 1, upright, and no larger than the work needs."""
    too_many_pixels = InputError(f"the picture has more than {MAX_PIXELS // 10**6} megapixels")
    try:
        if not path.is_file():
            raise InputError("this is a folder, not a picture" if path.is_dir() else "no such file")
        if not (size := path.stat().st_size):
            raise InputError("the file is empty")
        if size > MAX_BYTES:
            raise InputError(f"the file is larger than {MAX_BYTES // 2**20} MB")
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_many_pixels
            image.draft("RGB", (_WORKING_SIDE * 3 // 4,) * 2)
            ImageOps.exif_transpose(image, in_place=True)
            return brightness(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_many_pixels from None
    except UnidentifiedImageError:
        raise InputError("not a readable picture (PNG, JPEG, WebP, BMP, TIFF or HEIC)") from None
    except PermissionError:
        raise InputError("no permission to read the file") from None
    except Exception:  # Each decoder reports damage in its own way.
        raise InputError("the picture is cut off or damaged") from None


def brightness(image: Image.Image) -> Array:
    scale = min(1, _WORKING_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    if image.mode[0] in "IF":
        deep = np.nan_to_num(np.asarray(image.convert("F").resize(size, _BOX)), posinf=0, neginf=0)
        deep = deep - min(deep.min(), 0)
        return np.asarray(deep / 2 ** np.ceil(np.log2(max(deep.max(), 1))), dtype=np.float32)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    colours = np.asarray(image.convert(mode).resize(size, _BOX), dtype=np.float32) / 255
    grey = _clearest_channel(colours[..., :3])
    return grey if mode == "RGB" else _flattened(grey, colours[..., 3])


def _clearest_channel(colours: Array) -> Array:
    """Grey, unless one colour shows the ink much better, as blue does for a yellow pen."""
    grey = colours @ np.array([0.299, 0.587, 0.114], np.float32)
    ranges = [np.ptp(colours[..., channel]) for channel in range(3)]
    return np.asarray(
        colours[..., np.argmax(ranges)] if max(ranges) > 1.25 * np.ptp(grey) else grey
    )


def _flattened(grey: Array, alpha: Array) -> Array:
    """What is opaque is either a sheet with ink on it, or the ink itself."""
    opaque = alpha > alpha.max() / 2
    if not opaque.any():
        return np.ones_like(grey)
    paper = np.median(grey[opaque])
    box = opaque.any(0).sum() * opaque.any(1).sum()
    is_sheet = opaque.mean() > 0.9 or (opaque.sum() > 0.7 * box and np.ptp(grey[opaque]) > 0.25)
    return np.asarray(grey * alpha + paper * (1 - alpha) if is_sheet else 1 - alpha)
