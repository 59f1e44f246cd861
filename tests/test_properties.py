import numpy as np
import pytest
from skimage.draw import circle_perimeter
from skimage.morphology import convex_hull_image, dilation, skeletonize

from xai_engine import InputError, Property
from xai_engine.flows import pictures_of
from xai_engine.handwriting.catalogue import BUILT_IN, chosen_properties
from xai_engine.handwriting.ink import Ink
from xai_engine.handwriting.rebuilding import explainabilities
from xai_engine.handwriting.shapes import shapes_of


@pytest.mark.parametrize("property", BUILT_IN.values(), ids=BUILT_IN)
def test_a_property_treats_each_sample_alone_and_can_be_put_in_words(property, digits):
    batch = np.concatenate([digits.values[::500], np.zeros((1, 28, 28), np.uint8)])
    together = pictures_of(property, Ink(batch))
    for pixels, picture in zip(batch, together, strict=True):
        assert (pictures_of(property, Ink(pixels[None]))[0] == picture).all()
        assert property.name == "raw" or property.measure(picture)
    assert together[:-1].any()


def test_batched_transforms_agree_with_scikit_image(digits):
    ink = Ink(digits.values[::100])
    assert all((skeletonize(m) == s).all() for m, s in zip(ink.mask, ink.skeleton, strict=True))
    hulls = np.stack([convex_hull_image(mask) for mask in ink.mask])
    assert (hulls & ink.hull).sum() / (hulls | ink.hull).sum() > 0.95


def test_shapes_are_counted_as_people_count_them():
    ring, cross = np.zeros((2, 28, 28), np.uint8)
    ring[circle_perimeter(14, 14, 8)] = 255
    cross[4:24, 13:16] = cross[13:16, 4:24] = 255
    assert shapes_of(Ink(np.stack([dilation(ring), cross]))) == [
        {"loops": 1, "ends": 0, "crossings": 0},
        {"loops": 0, "ends": 4, "crossings": 1},
    ]


def test_classic_is_the_published_ten_and_the_raw_flow():
    chosen = chosen_properties("classic", with_raw=True)
    assert [property.explainability for property in chosen] == [1] * 10 + [0]


def test_a_transform_that_hands_over_the_picture_is_not_fully_explainable(digits):
    leaky, modest = Property("copy", lambda ink: ink.grey), Property("holes", lambda ink: ink.holes)
    measured = explainabilities([leaky, modest], digits.values[::4], digits.values[1::20])
    assert measured[0] < 0.5
    assert measured[1] == 1


def test_a_property_of_the_wrong_shape_is_named(digits):
    with pytest.raises(InputError, match="'flat' must give a 28 x 28"):
        pictures_of(Property("flat", lambda ink: ink.grey.sum(1)), Ink(digits.values[:2]))
