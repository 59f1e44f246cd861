import io

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage
from skimage.morphology import skeletonize


def on_paper(pixels, side=200, margin=40):
    """A 28 x 28 sample as someone might upload it: large, dark on light, with a margin."""
    image = Image.fromarray(255 - pixels).resize((side, side), Image.Resampling.BICUBIC)
    return ImageOps.expand(image, margin, 255)


def encoded(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def ink(pixels, side=200, size=(280, 280), at=(0.5, 0.5)):
    """Ink from 0 to 1 on a sheet of the given width and height."""
    sheet = Image.new("L", size)
    corner = [round(share * (length - side)) for share, length in zip(at, size, strict=True)]
    sheet.paste(Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC), corner)
    return np.asarray(sheet, np.float32) / 255


def fine(marks, pen=5):
    """The same strokes from a fine pen."""
    return (ndimage.distance_transform_edt(~skeletonize(marks > 0.5)) <= pen / 2).astype("f4")


def printed(marks, pen=20, paper=240, light=1.0, grain=0):
    """A picture of ink. Colours are grey levels or RGB; `light` may vary over the sheet."""
    pen, paper = np.broadcast_to(pen, 3), np.broadcast_to(paper, 3)
    colours = (paper + marks[..., None] * (pen - paper)) * np.asarray(light)[..., None]
    if grain:
        colours += np.random.default_rng(0).normal(0, grain, (*marks.shape, 1))
    return Image.fromarray(colours.clip(0, 255).astype(np.uint8))


def slope(shape=(280, 280), darkest=0.45):
    rows, columns = np.indices(shape)
    return 1 - (1 - darkest) * (rows / shape[0] + columns / shape[1]) / 2


def shadow(shape=(280, 280), edge=0.75, depth=0.5):
    rows, columns = np.indices(shape)
    return np.where(columns / shape[1] + 0.4 * rows / shape[0] > edge, depth, 1)


def vignette(shape=(280, 280)):
    rows, columns = np.indices(shape)
    return 1 - 1.1 * ((rows / shape[0] - 0.5) ** 2 + (columns / shape[1] - 0.5) ** 2)


def ruling(shape=(280, 280), step=60, strength=0.4, squared=False, turn=0, width=2):
    rows, columns = np.indices(shape)
    sine, cosine = np.sin(np.radians(turn)), np.cos(np.radians(turn))
    lines = (rows * cosine + columns * sine - step / 2) % step < width
    if squared:
        lines |= (columns * cosine - rows * sine - step / 2) % step < width
    return (strength * lines).astype("f4")


def box(inset=25, width=3, size=(280, 280), turn=0):
    frame = Image.new("L", size)
    corners = (inset, inset, size[0] - 1 - inset, size[1] - 1 - inset)
    ImageDraw.Draw(frame).rectangle(corners, outline=255, width=width)
    return np.asarray(frame.rotate(turn, Image.Resampling.BILINEAR), np.float32) / 255


def strokes(*lines, size=(280, 280), pen=9):
    """Ink along lines, each a flat list of x and y."""
    sheet = Image.new("L", size)
    for line in lines:
        ImageDraw.Draw(sheet).line(line, 255, pen, "curve")
    return np.asarray(sheet, np.float32) / 255


def in_a_row(characters, gap, stacked=False):
    """Ink of characters whose boxes are `gap` apart, where 100 is about a character's height."""
    sheet, start = np.zeros((200, 160 * len(characters) + 100), "f4"), 40
    for pixels in characters:
        marks = ink(pixels.T if stacked else pixels, 140, (200, 200))
        inked = np.flatnonzero((marks > 0.5).any(0))
        marks = marks[:, inked[0] : inked[-1] + 1]
        place = sheet[:, start : start + marks.shape[1]]
        np.maximum(place, marks, out=place)
        start += marks.shape[1] + gap
    sheet = sheet[:, : start - gap + 40]
    return sheet.T if stacked else sheet


def _transparent(marks, colour, mode="RGBA"):
    image = Image.new("RGB", marks.shape[::-1], colour)
    image.putalpha(Image.fromarray((marks * 255).astype(np.uint8)))
    return image.convert(mode)


def _palette(marks):
    image = Image.fromarray((marks > 0.5).astype(np.uint8))
    image.putpalette([0] * 6)
    return encoded(image, transparency=0)


def _deep(marks, most=65535, dtype="<u2"):
    return Image.fromarray(((0.95 - 0.85 * marks) * most).astype(dtype))


def _turned(pixels, format):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = printed(ink(pixels, size=(280, 360))).transpose(Image.Transpose.ROTATE_90)
    return encoded(sideways, format, exif=exif.tobytes())


def _filling(pixels):
    image = Image.fromarray((ink(pixels) * 255).astype(np.uint8))
    return ImageOps.invert(image.crop(image.point(lambda value: value > 127).getbbox()))


def _on_desk(marks, desk=70):
    return ImageOps.expand(
        printed(marks).rotate(4, expand=True, fillcolor=(desk,) * 3), 50, (desk,) * 3
    )


def _photo(pixels):
    marks = fine(ink(pixels, 240, (800, 600), (0.7, 0.3)))
    sheet = printed(marks, (40, 50, 120), (225, 220, 205), slope(marks.shape, 0.6), 4)
    return encoded(sheet.resize((4000, 3000)), "JPEG")


def _over(pixels, lines, side=200, pen=None, **colours):
    marks = ink(pixels, side, lines.shape[::-1])
    return printed(np.maximum(fine(marks, pen) if pen else marks, lines), **colours)


# The ways in which one 28 x 28 sample may be uploaded. Each gives a picture or a file's bytes.
UPLOADS = {
    **{
        format: lambda p, format=format: encoded(printed(ink(p)), format)
        for format in ("JPEG", "WEBP", "BMP", "TIFF", "HEIF")
    },
    **{
        f"{format} turned by EXIF": lambda p, format=format: _turned(p, format)
        for format in ("PNG", "JPEG", "WEBP", "TIFF", "HEIF")
    },
    "as in MNIST": Image.fromarray,
    "as in MNIST, inverted": lambda p: Image.fromarray(255 - p),
    "as in MNIST, JPEG": lambda p: encoded(Image.fromarray(p), "JPEG"),
    "as in MNIST, in blocks": lambda p: Image.fromarray(p.repeat(10, 0).repeat(10, 1)),
    "tiny": lambda p: Image.fromarray(255 - p).resize((18, 18), Image.Resampling.LANCZOS),
    "filling the frame": _filling,
    "filling the frame, light on dark": lambda p: ImageOps.invert(_filling(p)),
    "small in a corner": lambda p: printed(ink(p, 70, (1200, 900), (0.9, 0.1))),
    "tiny on a large sheet": lambda p: printed(ink(p, 50, (2400, 1800), (0.2, 0.8))),
    "in a strip": lambda p: printed(ink(p, 80, (1200, 90), (0.2, 0.5))),
    "phone photo": _photo,
    "on a desk": lambda p: _on_desk(ink(p)),
    "light on dark": lambda p: printed(ink(p), 250, 10),
    "chalk": lambda p: printed(fine(ink(p), 9), 230, (30, 80, 50), slope(), 6),
    "yellow pen": lambda p: printed(ink(p), (255, 240, 0), 255),
    "yellow pen in shade": lambda p: printed(ink(p), (250, 235, 40), 250, slope()),
    "red on green": lambda p: printed(ink(p), (230, 40, 40), (40, 140, 40)),
    "blue on yellow": lambda p: printed(ink(p), (20, 40, 200), (250, 235, 110)),
    "faint pencil": lambda p: printed(fine(ink(p)), 185, 230, grain=3),
    "dim room": lambda p: printed(ink(p), 12, 50, grain=2),
    "black on transparent": lambda p: _transparent(ink(p), "black"),
    "white on transparent": lambda p: _transparent(ink(p), "white"),
    "half-transparent ink": lambda p: _transparent(ink(p) * 0.4, "red"),
    "grey and alpha": lambda p: _transparent(ink(p), "black", "LA"),
    "transparent palette": lambda p: _palette(ink(p)),
    "sheet on transparent": lambda p: ImageOps.expand(printed(ink(p)).convert("RGBA"), 60),
    "palette": lambda p: printed(ink(p), (20, 40, 200)).quantize(16),
    "16-bit": lambda p: _deep(ink(p)),
    "16-bit big-endian TIFF": lambda p: encoded(_deep(ink(p), dtype=">u2"), "TIFF"),
    "12 bits in 16": lambda p: _deep(ink(p), 4095),
    "floating-point TIFF": lambda p: encoded(_deep(ink(p), 1, "f4"), "TIFF"),
    "CMYK JPEG": lambda p: encoded(printed(ink(p)).convert("CMYK"), "JPEG"),
    "CMYK TIFF": lambda p: encoded(printed(ink(p)).convert("CMYK"), "TIFF"),
    "Lab TIFF": lambda p: encoded(printed(ink(p)).convert("LAB"), "TIFF"),
    "1-bit": lambda p: Image.fromarray(ink(p) < 0.5),
    "1-bit dithered": lambda p: printed(ink(p), 40, 240).convert("1"),
    "shaded": lambda p: printed(ink(p), light=slope()),
    "vignette": lambda p: printed(fine(ink(p)), 90, light=vignette()),
    "shadow across": lambda p: printed(ink(p), light=shadow()),
    "shadow across a fine pen": lambda p: printed(fine(ink(p)), 80, light=shadow()),
    "shadow in a corner": lambda p: printed(fine(ink(p)), 60, light=shadow(edge=1.1)),
    "shadow along a side": lambda p: printed(ink(p), light=np.arange(280) // 240 * -0.5 + 1),
    "shadow nearly all over": lambda p: printed(fine(ink(p)), 60, light=shadow(edge=0.25)),
    "band of shadow": lambda p: printed(
        fine(ink(p)), 40, light=shadow(edge=0.5, depth=0.6) / shadow(edge=0.85, depth=0.6)
    ),
    "noisy": lambda p: printed(ink(p), 50, 200, grain=25),
    "noisy and fine": lambda p: printed(fine(ink(p)), 70, 200, slope(), 12),
    "specks": lambda p: _over(p, np.random.default_rng(0).random((280, 280)) < 0.01),
    "JPEG artefacts": lambda p: encoded(printed(ink(p), light=slope()), "JPEG", quality=8),
    "ruled": lambda p: _over(p, ruling()),
    "ruled in black": lambda p: _over(p, ruling(strength=1)),
    "ruled, fine pen": lambda p: _over(p, ruling(), pen=4),
    "ruled, askew and shaded": lambda p: _over(p, ruling(turn=5), pen=6, light=slope(), grain=4),
    "ruled sheet": lambda p: _over(p, ruling((600, 800), 30, 0.5), 90, 4),
    "squared": lambda p: _over(p, ruling(step=35, squared=True)),
    "squared, askew": lambda p: _over(p, ruling(step=35, squared=True, turn=3), pen=6),
    "squared sheet": lambda p: _over(p, ruling((600, 800), 20, 0.5, True), 120, 4),
    "on a black line": lambda p: _over(p, ruling(step=430, strength=1)),
    "in a box": lambda p: _over(p, box()),
    "in a box, fine pen": lambda p: _over(p, box(), pen=4),
    "in a box, askew": lambda p: _over(p, box(turn=3), light=slope(), grain=4),
    "in a box that it touches": lambda p: _over(p, box(68)),
    "in a wide box": lambda p: _over(p, box(size=(600, 280))),
    "in a small box": lambda p: _over(p, box(250, 2, (600, 600)), 90),
    "in a cell of a table": lambda p: _over(
        p, np.roll(ruling(step=230, strength=1, squared=True), -90, (0, 1))
    ),
    "thin border": lambda p: _over(p, box(0, 2)),
    "thick border": lambda p: _over(p, box(0, 16)),
    "border, light on dark": lambda p: ImageOps.invert(_over(p, box(0, 4))),
    "hairline": lambda p: printed(fine(ink(p), 1)),
    "hairline, large": lambda p: printed(fine(ink(p, 700, (800, 800)), 1)),
    "fat pen": lambda p: printed(fine(ink(p), 28)),
    "small gaps": lambda p: printed(fine(ink(p), 7) * (np.arange(280)[:, None] % 45 > 3)),
}

_NOTHING = np.zeros((280, 280), "f4")
BLANKS = {
    "white": lambda: printed(_NOTHING, paper=255),
    "black": lambda: printed(_NOTHING, paper=0),
    "black, 28 x 28": lambda: Image.new("L", (28, 28)),
    "shaded": lambda: printed(_NOTHING, light=slope()),
    "vignette": lambda: printed(_NOTHING, light=vignette(), grain=2),
    "shadow": lambda: printed(_NOTHING, light=shadow(), grain=2),
    "shadow in a corner": lambda: printed(_NOTHING, light=shadow(edge=1.1), grain=2),
    "noisy": lambda: printed(_NOTHING, paper=210, grain=8),
    "noisy and small": lambda: printed(_NOTHING[:40, :40], paper=210, grain=5),
    "noisy and dark": lambda: printed(_NOTHING, paper=30, grain=4),
    "JPEG artefacts": lambda: encoded(printed(_NOTHING, light=slope()), "JPEG", quality=10),
    "transparent": lambda: _transparent(_NOTHING, "black"),
    "a speck": lambda: printed(strokes([90, 90, 92, 92], pen=3)),
    "ruled": lambda: printed(ruling()),
    "ruled in black": lambda: printed(ruling(strength=1)),
    "ruled, askew and shaded": lambda: printed(ruling(turn=5), light=slope(), grain=4),
    "ruled by two lines": lambda: printed(ruling(step=140)),
    "squared": lambda: printed(ruling(step=35, squared=True)),
    "squared, askew": lambda: printed(ruling(step=35, squared=True, turn=3), grain=3),
    "squared sheet": lambda: printed(ruling((600, 800), 20, 0.5, True), grain=3),
    "an empty box": lambda: printed(box()),
    "a border": lambda: printed(box(0, 3)),
    "on a desk": lambda: _on_desk(_NOTHING),
}


def saved(picture, path):
    path.write_bytes(picture if isinstance(picture, bytes) else encoded(picture, compress_level=1))
    return path


def idx_bytes(values):
    values = np.asarray(values, np.uint8)
    return (
        bytes([0, 0, 8, values.ndim]) + np.array(values.shape, ">u4").tobytes() + values.tobytes()
    )
