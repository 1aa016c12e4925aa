"""The one place where models are loaded, and where CUDA or the CPU is chosen."""

import ctypes
import sysconfig
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import platformdirs

from models.store import ModelError, Store

if TYPE_CHECKING:
    import ctranslate2
    import onnxruntime

Device = Literal["auto", "cpu", "cuda"]
_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
# Speech and text change shape on every call, and the default searches afresh for each shape.
_CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "arena_extend_strategy": "kSameAsRequested"}


@dataclass
class Runtime:
    """The libraries are imported on first use: no process needs both."""

    device: Device = "auto"
    store: Store = field(default_factory=Store)
    cache: Path = field(default_factory=lambda: platformdirs.user_cache_path("avatar-engine"))
    """For what can be made again from the kiosk's content. Never for a visitor's words."""
    chosen: set[str] = field(default_factory=set)
    """The devices that models have been loaded on so far."""

    def onnx(
        self,
        path: Path,
        *,
        threads: int = 1,
        cpu_only: bool = False,
        keep_memory: bool = True,
        shapes_vary: bool = False,
    ) -> "onnxruntime.InferenceSession":
        """`cpu_only` is for a model so small that the trip to a GPU costs more than it does.

        Without `keep_memory`, a model that runs seldom gives its working memory back each time.
        Where `shapes_vary`, no plan of memory is kept for each shape, as they would pile up.
        """
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = keep_memory
        options.enable_mem_pattern = not shapes_vary
        # A spinning pool would take the cores that the other agents need.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        wants_cuda = not cpu_only and self._onnx_has_cuda
        providers = [(_CUDA, _CUDA_OPTIONS), _CPU] if wants_cuda else [_CPU]
        try:
            session = onnxruntime.InferenceSession(path, options, providers=providers)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise _unloadable(path.parent, error) from error
        # When its libraries or the GPU are missing, onnxruntime only warns and takes the CPU.
        on_cuda = _CUDA in session.get_providers()
        if wants_cuda and not on_cuda:
            self._refuse_cpu("onnxruntime could not start its CUDA provider")
        if not cpu_only:
            self.chosen.add("cuda" if on_cuda else "cpu")
        return session

    def whisper(
        self, folder: Path, *, threads: int, parallel: int = 1
    ) -> "ctranslate2.models.Whisper":
        import ctranslate2

        device = "cpu"
        if self.device != "cpu":
            if ctranslate2.get_cuda_device_count() == 0:
                self._refuse_cpu("CTranslate2 finds no CUDA device")
            elif not _load_cublas_12():
                self._refuse_cpu("cuBLAS 12, which CTranslate2 needs, is not installed")
            else:
                device = "cuda"
        self.chosen.add(device)
        try:
            return ctranslate2.models.Whisper(
                str(folder),
                device=device,
                compute_type="auto" if device == "cuda" else "int8",
                intra_threads=threads,
                inter_threads=parallel,
            )
        except (RuntimeError, ValueError) as error:
            raise _unloadable(folder, error) from error

    @cached_property
    def _onnx_has_cuda(self) -> bool:
        import onnxruntime

        if self.device == "cpu":
            return False
        if _CUDA not in onnxruntime.get_available_providers():
            self._refuse_cpu("this onnxruntime is the CPU build")
            return False
        onnxruntime.preload_dlls()
        return True

    def _refuse_cpu(self, cause: str) -> None:
        if self.device == "cuda":
            raise ModelError(
                f"CUDA was asked for, but {cause}. It needs NVIDIA's driver and "
                "scripts/install-cuda. Or use --device cpu."
            )


def _load_cublas_12() -> bool:
    """CTranslate2 looks for it only at its first product, and not in NVIDIA's wheel.

    onnxruntime's CUDA build is no help here, as it brings cuBLAS 13.
    """
    wheel = Path(sysconfig.get_path("purelib"), "nvidia", "cublas", "lib")
    try:
        for name in ("libcublasLt.so.12", "libcublas.so.12"):
            ctypes.CDLL(str(wheel / name) if wheel.is_dir() else name)
    except OSError:
        return False
    return True


def _unloadable(folder: Path, error: Exception) -> ModelError:
    cause = str(error).partition("\n")[0]
    return ModelError(
        f"The model in {folder} could not be loaded ({cause}). "
        "Delete that folder and run `avatar fetch`."
    )
