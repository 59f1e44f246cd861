import gzip
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest

from tests.pictures import idx_bytes
from xai_engine.errors import InputError
from xai_engine.handwriting.datasets import load_dataset

PIXELS = np.random.default_rng(0).integers(0, 100, (3, 28, 28), np.uint8)
LAST = {"mnist": "/t10k-labels-idx1-ubyte.gz", "emnist-letters": "/gzip.zip"}


def idx_files(prefixes, pixels):
    return {
        f"{prefix}-{kind}-ubyte.gz": gzip.compress(idx_bytes(values))
        for prefix in prefixes
        for kind, values in {"images-idx3": pixels, "labels-idx1": [0, 1, 2]}.items()
    }


def archive(change=bytes):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as files:
        for split in ("gzip/emnist-letters", "gzip/emnist-balanced"):
            members = idx_files((f"{split}-train", f"{split}-test"), PIXELS.transpose(0, 2, 1))
            for name, content in members.items():
                files.writestr(name, change(content))
            files.writestr(f"{split}-mapping.txt", "0 65\n1 66\n2 67\n")
    return file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files[self.path]
        fault = self.server.faults.get(self.path)
        if fault == "missing":
            self.send_error(404)
        elif fault != "no answer":
            self.send_response(200)
            if not self.server.hides_length:
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            half = content[: len(content) // 2]
            sent = {"cut off": half, "damaged": half.ljust(len(content), b"x")}
            self.wfile.write(sent.get(fault, content))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = idx_files(("/train", "/t10k"), PIXELS) | {"/gzip.zip": archive()}
        server.asked, server.faults, server.hides_length = [], {}, False
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("TELLWHY_MNIST_URL", f"{address}/")
        monkeypatch.setenv("TELLWHY_EMNIST_URL", f"{address}/gzip.zip")
        monkeypatch.setenv("TELLWHY_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def kept(cache):
    return [path.name for path in (cache / "data").iterdir() if path.suffix != ".lock"]


@pytest.mark.parametrize("hides_length", [False, True])
def test_mnist_is_fetched_once_even_when_asked_for_together(server, hides_length):
    server.hides_length = hides_length
    with ThreadPoolExecutor() as pool:
        for data in pool.map(load_dataset, ["mnist"] * 3):
            assert np.array_equal(data.train.values, PIXELS)
            assert data.test.labels.tolist() == ["0", "1", "2"]
    assert len(server.asked) == 4


def test_emnist_splits_share_one_download(server):
    for name in ("emnist-letters", "emnist-balanced", "emnist-letters"):
        data = load_dataset(name)
        assert np.array_equal(data.test.values, PIXELS)
        assert data.train.labels.tolist() == ["A", "B", "C"]
    assert server.asked == ["/gzip.zip"]


@pytest.mark.parametrize("name", LAST)
@pytest.mark.parametrize(
    ("fault", "hides_length", "cause"),
    [
        ("missing", False, "Not Found"),
        ("no answer", False, "closed connection"),
        ("cut off", False, "cut off"),
        ("cut off", True, "damaged"),
        ("damaged", False, "damaged|not an IDX"),
    ],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, name, fault, hides_length, cause):
    server.faults[LAST[name]], server.hides_length = fault, hides_length
    with pytest.raises(InputError, match=f"^{name}: the download failed: .*({cause}).*$"):
        load_dataset(name)
    assert kept(tmp_path) == []
    server.faults.clear()
    assert len(load_dataset(name).train) == 3


def test_an_archive_of_damaged_files_is_not_kept(server, tmp_path):
    server.files["/gzip.zip"] = archive(lambda content: content[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_dataset("emnist-letters")
    assert kept(tmp_path) == []


def test_a_malformed_address_is_named(server, monkeypatch):
    monkeypatch.setenv("TELLWHY_MNIST_URL", "mirror")
    with pytest.raises(InputError, match="unknown url type"):
        load_dataset("mnist")


def test_an_unknown_split_is_refused_before_any_download(server):
    with pytest.raises(InputError, match="choose from balanced"):
        load_dataset("emnist-words")
    assert server.asked == []
