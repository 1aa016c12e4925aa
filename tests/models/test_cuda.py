"""The CUDA path, on stand-ins that say they are on a GPU and run on the CPU."""

from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import pytest

from avatar.commands.doctor import _compare
from avatar.commands.probes import Probe
from models.cuda import CPU, CUDA, placement
from models.embedding import ENGLISH, MULTILINGUAL, Embedder
from models.piper.synthesiser import Piper
from models.piper.voices import VOCODER_GRAPH, voice_model
from models.reranking import RERANKER, Reranker
from models.runtime import Runtime
from models.store import ModelError
from models.whisper.recogniser import Recogniser
from models.whisper.sources import whisper_model
from tests.visitor import speak


@pytest.fixture
def gpu(monkeypatch):
    gpu = SimpleNamespace(starts=True, fails=(), shapes={})

    class Session(onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers, **more):
            super().__init__(graph, options, providers=[CPU], **more)
            self.name = getattr(graph, "name", "trial")
            self.is_on_gpu = gpu.starts and providers != [CPU]

        def get_providers(self):
            return [CUDA, CPU] if self.is_on_gpu else [CPU]

        def run(self, names, inputs, options=None):
            if self.is_on_gpu:
                assert not self._enable_fallback
                if self.name in gpu.fails:
                    raise RuntimeError("no libcudnn.so.9")
                gpu.shapes.setdefault(self.name, set()).add(next(iter(inputs.values())).shape)
            return super().run(names, inputs, options)

    monkeypatch.setattr("onnxruntime.InferenceSession", Session)
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr("onnxruntime.preload_dlls", lambda: None)
    return gpu


@pytest.fixture
def john(runtime):
    return runtime.store.fetch(voice_model("en_US-john-medium"))


def test_cuda_is_never_given_up_in_silence(monkeypatch, tmp_path):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: [CPU])
    with pytest.raises(ModelError, match="CPU build"):
        Runtime("cuda").onnx(tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("starts", "fails", "cause"),
    [(False, (), "did not start"), (True, ("trial",), "libcudnn")],
)
def test_cuda_that_fails_late_is_found_at_loading(gpu, john, caplog, starts, fails, cause):
    gpu.starts, gpu.fails = starts, fails
    with pytest.raises(ModelError, match=f"{cause}.*driver 580"):
        Runtime("cuda").onnx(john / VOCODER_GRAPH)
    auto = Runtime("auto")
    auto.onnx(john / VOCODER_GRAPH)
    assert (auto.chosen, cause in caplog.text) == ({"cpu"}, True)


def test_a_graph_that_fails_on_cuda_is_told_from_a_broken_file(gpu, john, tmp_path):
    gpu.fails = (VOCODER_GRAPH,)
    with pytest.raises(ModelError, match=f"{VOCODER_GRAPH} does not run there"):
        Piper(john, Runtime("cuda"))
    (tmp_path / "cut.onnx").write_bytes(b"cut")
    with pytest.raises(ModelError, match="Delete that folder"):
        Runtime("cuda").onnx(tmp_path / "cut.onnx")


def test_a_voice_gives_cuda_one_shape_a_graph_and_sounds_the_same(gpu, john, runtime):
    on_gpu, on_cpu = Piper(john, Runtime("cuda")), Piper(john, runtime)
    warmed = {name: set(shapes) for name, shapes in gpu.shapes.items()}
    for sentence in ("Yes.", "Maps are by the stairs, and the lift is just behind them."):
        padded, plain = (
            np.concatenate(list(voice.synthesise(sentence.split(), 1.0).chunks)).astype(int)
            for voice in (on_gpu, on_cpu)
        )
        assert np.abs(padded - plain)[: -12 * 256].max() <= 2
        assert np.abs(padded - plain).max() < 160
    assert gpu.shapes == warmed
    assert [len(warmed[name]) for name in sorted(warmed)] == [1, 1, 1]


def test_quantised_graphs_stay_on_the_cpu_and_say_so(gpu):
    runtime = Runtime("cuda", placements={})
    for model in (ENGLISH, MULTILINGUAL, RERANKER):
        runtime.store.fetch(model)
    Embedder(runtime, ENGLISH), Embedder(runtime, MULTILINGUAL), Reranker(runtime).load()
    assert runtime.chosen == {"cpu"}
    assert all("nodes on cpu, as on any device" in each for each in runtime.placements.values())


def test_whisper_gives_cuda_graphs_without_integer_products_that_read_the_same(gpu, runtime):
    folder, on_gpu = runtime.store.fetch(whisper_model("base")), Runtime("cuda")
    whisper = Recogniser(on_gpu, folder, "en", threads=1)
    assert (on_gpu.chosen, {"encoder-cuda.onnx", "decoder-cuda.onnx"} - {*gpu.shapes}) == (
        {"cuda"},
        set(),
    )
    for name in ("encoder-cuda.onnx", "decoder-cuda.onnx"):
        nodes = onnx.load(folder / name, load_external_data=False).graph.node
        assert not {node.op_type for node in nodes} & {"DynamicQuantizeMatMul", "Conv"}
    sound = np.pad(speak("Where is the gift shop?") / 2**15, 4000).astype(np.float32)
    assert whisper.decode(whisper.encode(sound)).text == "Where is the gift shop?"


def test_the_nodes_left_on_the_cpu_are_named():
    def part(provider, *operators):
        nodes = [SimpleNamespace(op_type=operator) for operator in operators]
        return SimpleNamespace(ep_name=provider, get_nodes=lambda: nodes)

    parts = [part(CUDA, "Conv", "Add"), part(CPU, "Pad", "Resize"), part(CPU, "Resize")]
    session = SimpleNamespace(get_provider_graph_assignment_info=lambda: parts)
    assert placement(session) == "2 nodes on cuda, 3 on cpu (2 Resize, 1 Pad)"


def test_the_doctor_fails_a_device_that_differs_on_any_input():
    def load(runtime):
        runtime.chosen.add(runtime.device)
        return [str, lambda: "same", lambda: runtime.device]

    with pytest.raises(ModelError, match=r"on cuda, against .* on the CPU; agreement 0\.5"):
        _compare(Probe("toy", load), "cuda")
