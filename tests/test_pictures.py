import struct
import time
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy import ndimage

from benchmarks import unfamiliar
from tests.pictures import (
    BLANKS,
    UPLOADS,
    box,
    encoded,
    in_a_row,
    ink,
    on_paper,
    printed,
    ruling,
    saved,
    strokes,
)
from xai_engine.errors import InputError
from xai_engine.handwriting.form import Form
from xai_engine.handwriting.pictures import MAX_BYTES, brightness, read_picture

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "HEIF")
SEVERAL = "characters; crop it to one"


@pytest.fixture(scope="module")
def clear(model, unseen):
    """For each digit, a sample that the model is sure of."""
    found = {}
    for number, label in enumerate(model.classes):
        candidates = unseen.values[unseen.labels == label][:20]
        found[label] = candidates[model.voters.shares(candidates)[:, number].argmax()]
    return found


@pytest.fixture(scope="module")
def files(digits):
    return {format: encoded(on_paper(digits.values[0], 56, 4), format) for format in FORMATS}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch") / "upload"


def likeness(first, second):
    """Their correlation when best aligned: a thinner pen moves the centre of mass a little."""
    first, second = (ndimage.gaussian_filter(pixels / 255, 1) for pixels in (first, second))
    moved = [np.roll(second, np.subtract(by, 2), (0, 1)).ravel() for by in np.ndindex(5, 5)]
    return np.corrcoef(first.ravel(), moved)[0, 1:].max()


def see(image):
    return Form().see(brightness(image))


NARROW_SHADOW = pytest.param(
    "band of shadow", marks=pytest.mark.xfail(reason="a narrow band is taken for a stroke")
)


@pytest.mark.parametrize("upload", [*sorted(UPLOADS.keys() - NARROW_SHADOW.values), NARROW_SHADOW])
def test_every_upload_reads_as_the_clean_picture(model, clear, scratch, upload):
    label = "023456789"[zlib.crc32(upload.encode()) % 9]
    clean = model.read(saved(on_paper(clear[label]), scratch))
    seen = model.read(saved(UPLOADS[upload](clear[label]), scratch))
    assert not seen.cluttered
    assert likeness(seen.pixels, clean.pixels) > 0.8
    readings = model.voters.predict(np.stack([clean.pixels, seen.pixels]))
    assert readings.tolist() == [label, label]


@pytest.mark.parametrize("upload", ["filling the frame", "in a box", "ruled", "small gaps"])
def test_every_digit_keeps_its_shape(clear, upload):
    for pixels in clear.values():
        seen = see(UPLOADS[upload](pixels))
        assert not seen.cluttered
        assert likeness(seen.pixels, see(on_paper(pixels)).pixels) > 0.8


def test_a_file_in_the_training_form_is_left_as_it_is(clear):
    for pixels in clear.values():
        assert np.array_equal(see(Image.fromarray(pixels)).pixels, pixels)
        assert np.array_equal(see(Image.fromarray(255 - pixels)).pixels, pixels)


@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_picture_is_an_error(scratch, blank):
    with pytest.raises(InputError, match="blank"):
        Form().see(read_picture(saved(BLANKS[blank](), scratch)))


def png_claiming(side):
    png = encoded(Image.new("1", (8, 8)))
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "not a readable picture"),
        (b"%PDF-1.7\n", "not a readable picture"),
        (png_claiming(13_000), "megapixels"),
        (png_claiming(100_000), "megapixels"),
        (encoded(Image.new("L", (1, 1))), "too small"),
    ],
    ids=["empty", "text", "PDF", "large", "huge", "one pixel"],
)
def test_a_bad_file_is_refused_quickly(scratch, content, cause):
    started = time.process_time()
    with pytest.raises(InputError, match=cause):
        Form().see(read_picture(saved(content, scratch)))
    assert time.process_time() - started < 1


def test_a_missing_file_a_folder_and_an_oversized_file_are_named(tmp_path):
    with (tmp_path / "large.png").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, cause in {"none.png": "no such file", "": "folder", "large.png": "100 MB"}.items():
        with pytest.raises(InputError, match=cause):
            read_picture(tmp_path / name)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_a_cut_off_file_is_refused(files, scratch, format, share):
    with pytest.raises(InputError, match=r"^[^\n]*(cut off|not a readable)[^\n]*$"):
        read_picture(saved(files[format][: int(share * len(files[format]))], scratch))


@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize(("text", "gap"), [("42", 50), ("11", 40), ("305", 25), ("23", 20)])
def test_separate_characters_are_counted(clear, text, gap, stacked):
    with pytest.raises(InputError, match=f"holds {len(text)} separate {SEVERAL}"):
        see(printed(in_a_row([clear[label] for label in text], gap, stacked)))


@pytest.mark.parametrize("lines", [ruling((280, 560)), box(size=(560, 280))], ids=["ruled", "box"])
def test_lines_do_not_join_characters(clear, lines):
    left, right = (
        ink(clear[label], 200, (560, 280), (x, 0.5))
        for label, x in zip("47", (0.2, 0.8), strict=True)
    )
    with pytest.raises(InputError, match=f"2 separate {SEVERAL}"):
        see(printed(np.max([left, right, lines], 0)))


@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize("gap", [5, -3])
def test_close_and_touching_characters_are_seldom_read_as_one(model, clear, gap, stacked):
    pairs = ("23", "58", "06", "92", "35", "86", "30", "25")
    rows = (1 - in_a_row([clear[label] for label in pair], gap, stacked) for pair in pairs)
    assert unfamiliar.outcomes(model, rows)["read"] <= 2


IN_PIECES = {
    "5": ([110, 70, 100, 130, 160, 130, 180, 180, 150, 220, 95, 210], [130, 62, 200, 55]),
    "4": ([110, 60, 85, 150, 155, 150], [175, 55, 170, 230]),
    "crossed 7": ([85, 65, 190, 60, 125, 225], [110, 145, 200, 140]),
    "1 on a base": ([110, 95, 145, 55, 145, 205], [100, 222, 190, 222]),
    "i": ([140, 120, 140, 220], [140, 70, 141, 80]),
    "j": ([150, 100, 150, 220, 130, 240, 105, 225], [150, 55, 151, 65]),
}


@pytest.mark.parametrize("character", IN_PIECES)
def test_one_character_in_two_strokes_keeps_both(model, character):
    whole, part = (strokes(*IN_PIECES[character][:count]) for count in (2, 1))
    seen = model.see(1 - whole)
    assert not seen.cluttered
    assert not np.array_equal(seen.pixels, model.see(1 - part).pixels)


@pytest.mark.parametrize("make", [unfamiliar.noise, unfamiliar.scribble, unfamiliar.photo])
def test_what_is_no_character_is_unfamiliar_or_refused(model, make):
    random = np.random.default_rng(0)
    assert unfamiliar.outcomes(model, (make(random) for _ in range(20)))["read"] <= 4


def test_real_digits_are_seldom_unfamiliar_or_refused(model, unseen):
    pictures = (1 - ink(pixels, 56, (80, 80)) for pixels in unseen.subset(100).values)
    assert unfamiliar.outcomes(model, pictures)["read"] >= 95


@given(
    format=st.sampled_from(FORMATS),
    changes=st.dictionaries(st.integers(0, 400), st.integers(0, 255), min_size=1, max_size=4),
)
def test_a_damaged_file_is_read_or_refused_in_one_line(files, scratch, format, changes):
    content = bytearray(files[format])
    for at, value in changes.items():
        content[at % len(content)] = value
    try:
        grey = read_picture(saved(bytes(content), scratch))
    except InputError as error:
        grey, message = np.zeros(1), str(error)
        assert len(message.splitlines()) == 1
    assert 0 <= grey.min() <= grey.max() <= 1.001


@pytest.mark.filterwarnings("error")
@given(
    values=arrays(np.uint8, st.tuples(st.integers(1, 12), st.integers(1, 12), st.just(4))),
    zoom=st.sampled_from([1, 3, 10]),
    mode=st.sampled_from(["1", "L", "LA", "RGB", "RGBA", "CMYK", "F"]),
)
def test_any_picture_is_seen_or_refused(values, zoom, mode):
    try:
        seen = see(Image.fromarray(values.repeat(zoom, 0).repeat(zoom, 1)).convert(mode))
    except InputError:
        return
    assert (seen.pixels.shape, seen.pixels.dtype, seen.pixels.max()) == ((28, 28), np.uint8, 255)


@given(
    label=st.sampled_from("023456789"),
    side=st.integers(50, 140),
    at=st.tuples(st.floats(0, 1), st.floats(0, 1)),
    shades=st.tuples(st.integers(0, 100), st.integers(155, 255)).flatmap(st.permutations),
)
def test_size_place_and_shade_do_not_matter(clear, label, side, at, shades):
    seen = see(printed(ink(clear[label], side, (180, 150), at), *shades))
    assert likeness(seen.pixels, see(on_paper(clear[label], 84, 10)).pixels) > 0.85
