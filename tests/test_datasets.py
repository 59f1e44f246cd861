import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from tests.pictures import idx_bytes, on_paper
from xai_engine.errors import InputError
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.handwriting.idx import read_idx

IMAGES, LABELS = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"


@pytest.fixture(scope="module")
def ten(digits):
    """One sample of each digit, in order."""
    return np.stack([digits.values[digits.labels == str(digit)][0] for digit in range(10)])


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch") / IMAGES


def write_split(folder, pixels, prefix="train", suffix="", pack=bytes, joint="-"):
    for kind, values in {f"images{joint}idx3": pixels, f"labels{joint}idx1": range(10)}.items():
        (folder / f"{prefix}-{kind}-ubyte{suffix}").write_bytes(pack(idx_bytes(values)))


def write_pictures(folder, ten, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        on_paper(ten[3], 56, 8).save(folder / name)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("suffix", "joint"), [("", "-"), (".gz", "-"), ("", ".")])
def test_idx_files_are_read_packed_or_not_whatever_their_name(tmp_path, ten, suffix, pack, joint):
    write_split(tmp_path, ten, "train", suffix, pack, joint)
    write_split(tmp_path, ten[::-1], "t10k", suffix, pack, joint)
    data = load_dataset(tmp_path)
    assert np.array_equal(data.train.values, ten)
    assert np.array_equal(data.test.values, ten[::-1])
    assert data.train.labels.tolist() == list("0123456789")
    assert load_dataset(tmp_path, to_score=True).train is None


def test_folders_named_like_the_idx_files_are_passed_over(tmp_path, ten):
    write_split(tmp_path, ten, joint=".")
    for name in (IMAGES, LABELS):
        (tmp_path / name).mkdir()
    assert len(load_dataset(tmp_path).train) == 10


@pytest.mark.parametrize("line", ["{} {}\n", "{} {}\r\n", "{}\t{} 97\n\n"])
def test_emnist_is_transposed_and_named(tmp_path, ten, line):
    write_split(tmp_path, ten.transpose(0, 2, 1), "emnist-letters-train")
    mapping = "".join(line.format(number, 65 + number) for number in range(10))
    (tmp_path / "emnist-letters-mapping.txt").write_text(mapping, "utf-8-sig")
    train = load_dataset(tmp_path).train
    assert np.array_equal(train.values, ten)
    assert train.labels.tolist() == list("ABCDEFGHIJ")


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        (None, "mapping.txt, are missing"),
        ("0 65\n", "for the label 1"),
        ("0 65\n0 66\n", "`0 66` is a wrong or second code"),
        ("0 7\n", "`0 7` is a wrong"),
    ],
)
def test_a_bad_mapping_is_named(tmp_path, ten, mapping, cause):
    write_split(tmp_path, ten, "emnist-letters-train")
    if mapping:
        (tmp_path / "emnist-letters-mapping.txt").write_text(mapping)
    with pytest.raises(InputError, match=cause):
        load_dataset(tmp_path)


def test_idx_pictures_of_another_size_and_shade_are_brought_to_form(tmp_path, ten):
    write_split(tmp_path, 255 - ten.repeat(2, 1).repeat(2, 2))
    values = load_dataset(tmp_path).train.values
    assert np.corrcoef(values.ravel(), ten.ravel())[0, 1] > 0.8


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (LABELS, None, "labels file, .* is missing"),
        (LABELS, idx_bytes(range(9)), "10 images for 9 labels"),
        (LABELS, idx_bytes(range(10))[:-1], "promises 10 values, but it holds 9"),
        (LABELS, idx_bytes(range(10)) + b"\0\0", "more than the 10 values"),
        (LABELS, idx_bytes([]), "no samples"),
        (LABELS, gzip.compress(idx_bytes(range(10)))[:-6], "cut off or damaged"),
        (IMAGES, b"", "not an IDX file"),
        (IMAGES, b"<html>Please sign in</html>", "not an IDX file"),
        (IMAGES, b"\0\0\x08\x03" + b"\xff" * 12, "more than 2 GB"),
        (f"other-{IMAGES}", b"", "several IDX data sets"),
    ],
    ids=lambda value: "content" if isinstance(value, bytes) else None,
)
def test_a_bad_idx_folder_is_refused_by_cause(tmp_path, ten, name, content, cause):
    write_split(tmp_path, ten)
    if content is None:
        (tmp_path / name).unlink()
    else:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_dataset(tmp_path)


VALUES = arrays(np.uint8, array_shapes(max_dims=3))
PACKS = st.sampled_from([bytes, gzip.compress])


@given(values=VALUES, pack=PACKS)
def test_any_idx_array_comes_back(scratch, values, pack):
    scratch.write_bytes(pack(idx_bytes(values)))
    assert np.array_equal(read_idx(scratch, values.ndim), values)


@given(values=VALUES, pack=PACKS, share=st.floats(0, 0.999))
def test_any_cut_off_idx_file_is_refused(scratch, values, pack, share):
    content = pack(idx_bytes(values))
    scratch.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match=IMAGES):
        read_idx(scratch, values.ndim)


@given(values=VALUES, at=st.integers(0, 200), value=st.integers(0, 255))
def test_a_damaged_packed_idx_file_is_never_misread(scratch, values, at, value):
    content = bytearray(gzip.compress(idx_bytes(values), mtime=0))
    content[at % len(content)] = value
    scratch.write_bytes(content)
    try:
        read = read_idx(scratch, values.ndim)
    except InputError:
        return
    assert np.array_equal(read, values)


def test_class_folders_keep_their_names(tmp_path, ten):
    write_pictures(tmp_path, ten, "007/a.png", "007/b.JPG", "NA/a.bmp", "é 1/a.webp")
    data = load_dataset(tmp_path)
    assert data.train.labels.tolist() == ["007", "007", "NA", "é 1"]
    assert data.train.values.shape == (4, 28, 28)
    assert (data.test, data.skipped) == (None, [])


@pytest.mark.parametrize(
    ("train", "test"), [("train", "test"), ("Training", "Testing"), ("set/train", "set/test")]
)
def test_train_and_test_folders_stay_apart(tmp_path, ten, train, test):
    write_pictures(tmp_path, ten, f"{train}/a/1.png", f"{train}/b/1.png", f"{test}/b/1.png")
    data = load_dataset(tmp_path)
    assert (data.train.labels.tolist(), data.test.labels.tolist()) == (["a", "b"], ["b"])


def test_unreadable_and_unlabelled_files_are_named_and_left_out(tmp_path, ten):
    write_pictures(tmp_path, ten, "train/a/good.png", "test/loose.png", "__MACOSX/a/good.png")
    for name in ("README.md", "train/README.md", "train/a/.DS_Store", "train/a/Thumbs.db"):
        (tmp_path / name).write_text("notes")
    (tmp_path / "train/a/empty.png").touch()
    Image.new("L", (50, 50), 255).save(tmp_path / "train/a/white.png")
    data = load_dataset(tmp_path)
    assert data.train.labels.tolist() == ["a"]
    assert [line.replace(f"{tmp_path}/", "") for line in data.skipped] == [
        "test/loose.png: lies in no class's folder",
        "train/a/empty.png: the file is empty",
        "train/a/white.png: the picture is blank: there is no writing in it",
    ]


def test_links_are_followed_but_not_in_a_circle(tmp_path, ten):
    write_pictures(tmp_path, ten, "data/a/1.png", "elsewhere/1.png")
    (tmp_path / "data/b").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/a/up").symlink_to(tmp_path / "data")
    assert load_dataset(tmp_path / "data").train.labels.tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("none", "no such folder"), ("a/1.png", "is a file"), ("a", "neither"), ("", "none of the 1")],
)
def test_what_is_no_data_set_is_refused_by_cause(tmp_path, name, cause):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/1.png").touch()
    with pytest.raises(InputError, match=cause):
        load_dataset(tmp_path / name)
