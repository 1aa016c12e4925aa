import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from models.embedding import ENGLISH, MULTILINGUAL
from models.piper.voices import voice_model
from models.reranking import RERANKER
from models.store import REVISIONS, HubFile, Model, ModelError, Store
from models.whisper.sources import whisper_model

REVISION = "ab" * 20
WEIGHTS = bytes(range(256)) * 4000
MODEL = Model("toy", (HubFile("org/toy", "onnx/w.bin", hashlib.sha256(WEIGHTS).hexdigest()),))


class Hub(BaseHTTPRequestHandler):
    @property
    def revision(self):
        return self.path.split("/")[4]

    @property
    def body(self):
        return (self.revision == "main" and self.server.edited) or self.server.body

    def do_GET(self):
        first = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(first)
        self.send_response(206 if first else 200)
        self.send_header("Content-Length", str(len(self.body) - first))
        if first:
            size = len(self.body)
            self.send_header("Content-Range", f"bytes {first}-{size - 1}/{size}")
        self.end_headers()
        self.wfile.write(self.body[first:][: self.server.cut_at])

    def do_HEAD(self):
        self.send_response(self.server.refusals.get(self.revision, 200))
        self.send_header("Content-Length", str(len(self.body)))
        if self.server.tag:
            self.send_header("X-Linked-Etag", f'"{self.server.tag}"')
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.starts, server.body, server.cut_at = [], WEIGHTS, None
        server.tag, server.edited, server.refusals = "", None, {}
        monkeypatch.setitem(REVISIONS, "org/toy", REVISION)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


def test_an_interrupted_download_goes_on_where_it_stopped(hub, tmp_path, monkeypatch):
    def interrupt(_, done, total):
        if (done, total) == (700_000, len(WEIGHTS)):
            raise KeyboardInterrupt

    monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", 100_000)
    hub.cut_at = 500_000
    with pytest.raises(KeyboardInterrupt):
        Store(tmp_path).fetch(MODEL, interrupt)
    assert not Store(tmp_path).has(MODEL)
    assert (Store(tmp_path).fetch(MODEL) / "w.bin").read_bytes() == WEIGHTS
    assert hub.starts == [0, 500_000, 600_000]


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


def test_every_pinned_file_has_a_revision():
    models = [ENGLISH, MULTILINGUAL, RERANKER, voice_model("en_US-john-medium")]
    models += map(whisper_model, ("tiny", "base", "small"))
    assert {len(source.revision) for model in models for source in model.sources} == {40}
    assert voice_model("de_DE-thorsten-medium").sources[0].revision == "main"


def test_an_edit_upstream_does_not_reach_a_pinned_file(hub, tmp_path):
    hub.edited = b"newer"
    assert (Store(tmp_path).fetch(MODEL) / "w.bin").read_bytes() == WEIGHTS


@pytest.mark.parametrize("status", [403, 404])
def test_a_mirror_of_main_alone_will_do_until_the_file_changes(hub, tmp_path, status):
    hub.refusals = {REVISION: status}
    assert (Store(tmp_path / "a").fetch(MODEL) / "w.bin").read_bytes() == WEIGHTS
    hub.edited, hub.tag = b"newer", hashlib.sha256(b"newer").hexdigest()
    with pytest.raises(ModelError, match=f"not serve revision {REVISION}.*changed since.*Upgrade"):
        Store(tmp_path / "b").fetch(MODEL)


@pytest.mark.parametrize(("status", "said"), [(404, "404.*HF_ENDPOINT"), (503, "503.*later")])
def test_a_refusal_is_not_blamed_on_the_connection(hub, tmp_path, status, said):
    hub.refusals = {REVISION: status, "main": status}
    with pytest.raises(ModelError, match=said):
        Store(tmp_path).fetch(MODEL)


def test_the_network_and_the_disk_are_told_apart(hub, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelError, match=r"could not be saved.*writable"):
        Store(tmp_path / "file").fetch(MODEL)
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ModelError, match=r"could not be reached.*Connect"):
        Store(tmp_path).fetch(MODEL)
