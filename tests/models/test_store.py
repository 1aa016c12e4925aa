import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from models.runtime import Runtime
from models.store import HubFile, Model, ModelError, Store

WEIGHTS = bytes(range(256)) * 4000
MODEL = Model("toy", (HubFile("org/toy", "onnx/w.bin", hashlib.sha256(WEIGHTS).hexdigest()),))


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        first = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(first)
        body = self.server.body[first:]
        self.send_response(206 if first else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.cut_at])

    def do_HEAD(self):
        self.send_response(302)
        self.send_header("Location", "/storage")
        self.send_header("ETag", "0" * 64)
        if self.server.tag:
            self.send_header("X-Linked-Etag", f'"{self.server.tag}"')
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.starts, server.body, server.cut_at = [], WEIGHTS, None
        server.tag = ""
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


def test_an_interrupted_download_goes_on_where_it_stopped(hub, tmp_path):
    hub.cut_at = 600_000
    with pytest.raises(ModelError, match="could not be downloaded"):
        Store(tmp_path).fetch(MODEL)
    assert not Store(tmp_path).has(MODEL)
    assert (Store(tmp_path).fetch(MODEL) / "w.bin").read_bytes() == WEIGHTS
    assert hub.starts == [0, 600_000]


def test_a_model_that_is_there_needs_no_network(hub, tmp_path):
    Store(tmp_path).fetch(MODEL)
    Store(tmp_path).fetch(MODEL)
    assert len(hub.starts) == 1


def test_a_file_with_another_hash_is_thrown_away(hub, tmp_path):
    hub.body = b"something else"
    with pytest.raises(ModelError, match="pinned hash"):
        Store(tmp_path).fetch(MODEL)
    hub.body = WEIGHTS
    assert (Store(tmp_path).fetch(MODEL) / "w.bin").read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    "digest", [hashlib.sha256(WEIGHTS), hashlib.sha1(b"blob %d\0%b" % (len(WEIGHTS), WEIGHTS))]
)
def test_an_unpinned_file_must_have_the_hubs_own_hash(hub, tmp_path, digest):
    model = Model("toy", (HubFile("org/toy", "w.bin", None),))
    hub.body, hub.tag = WEIGHTS[::-1], digest.hexdigest()
    with pytest.raises(ModelError, match="hub's hash"):
        Store(tmp_path).fetch(model)
    hub.body = WEIGHTS
    assert (Store(tmp_path).fetch(model) / "w.bin").read_bytes() == WEIGHTS


def test_a_conversion_that_is_cut_short_leaves_no_model(hub, tmp_path):
    def convert(_, target):
        (target / "half").touch()
        raise KeyboardInterrupt

    model = Model("toy", MODEL.sources, convert)
    with pytest.raises(KeyboardInterrupt):
        Store(tmp_path).fetch(model)
    with pytest.raises(ModelError, match="avatar fetch"):
        Store(tmp_path).path(model)


def test_the_operator_can_name_the_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("AVATAR_MODELS", str(tmp_path))
    assert Store().folder == tmp_path


def test_cuda_is_never_given_up_in_silence(monkeypatch, tmp_path):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 0)
    with pytest.raises(ModelError, match="CPU build"):
        Runtime("cuda").onnx(tmp_path / "model.onnx")
    with pytest.raises(ModelError, match="no CUDA device"):
        Runtime("cuda").whisper(tmp_path, threads=1)
