"""The one place where models are loaded, and where CUDA or the CPU is chosen."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import platformdirs

from models import cuda
from models.store import ModelError, Store

if TYPE_CHECKING:
    import onnxruntime

Device = Literal["auto", "cpu", "cuda"]

log = logging.getLogger(__name__)


@dataclass
class Runtime:
    """onnxruntime is imported on first use, since not every process needs it."""

    device: Device = "auto"
    store: Store = field(default_factory=Store)
    cache: Path = field(default_factory=lambda: platformdirs.user_cache_path("avatar-engine"))
    """For what can be made again from the kiosk's content. Never for a visitor's words."""
    chosen: set[str] = field(default_factory=set)
    """The devices that models have been loaded on so far."""
    placements: dict[str, str] | None = None
    """If given, it is told where each model's nodes were placed, by the model's file."""

    def onnx(
        self,
        path: Path,
        *,
        for_cuda: Path | None = None,
        threads: int = 1,
        unsigned_weights: bool = False,
        cpu_only: bool = False,
        keep_memory: bool = True,
        shapes_vary: bool = False,
        trial: Callable[["onnxruntime.InferenceSession"], object] = cuda.run_on_zeros,
    ) -> "onnxruntime.InferenceSession":
        """`cpu_only` is for a model that a GPU would slow down, or could run only in part.

        `for_cuda` is the same model in operators that CUDA has, if `path` has others.
        `unsigned_weights` is slower, and cures the overflow of 8-bit sums on some processors.
        Without `keep_memory`, a model that runs seldom gives its working memory back each time.
        Where `shapes_vary`, no plan of memory is kept for each shape, as they would pile up.
        On CUDA, the model counts as loaded only once `trial` has run it there.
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
        if unsigned_weights:
            options.add_session_config_entry("session.x64quantprecision", "1")
        if self.placements is not None:
            options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
        session, fault = None, ""
        if not cpu_only and self._has_cuda:
            try:
                session = cuda.cuda_session(for_cuda or path, options)
                trial(session)
            except Exception as error:  # onnxruntime's errors share no narrower base
                session, fault = None, f"{path.name} does not run there ({_first_line(error)})"
        try:
            session = session or onnxruntime.InferenceSession(path, options, providers=[cuda.CPU])
        except Exception as error:
            raise _unloadable(path.parent, error) from error
        if fault:  # Only now is it known that the file is not to blame.
            self._give_up_cuda(fault)
        self.chosen.add("cuda" if cuda.is_on_cuda(session) else "cpu")
        if self.placements is not None:
            always = ", as on any device" if cpu_only else ""
            self.placements[path.name] = cuda.placement(session) + always
        return session

    @cached_property
    def _has_cuda(self) -> bool:
        import onnxruntime

        if self.device == "cpu":
            return False
        if cuda.CUDA not in onnxruntime.get_available_providers():
            self._give_up_cuda("this onnxruntime is the CPU build", is_usual=True)
            return False
        onnxruntime.preload_dlls()
        try:
            cuda.try_convolution()
        except Exception as error:
            self._give_up_cuda(f"onnxruntime cannot use it ({_first_line(error)})")
            return False
        return True

    def _give_up_cuda(self, cause: str, *, is_usual: bool = False) -> None:
        """A usual cause is one that any machine without a GPU has, so it is worth no warning."""
        needs = (
            "It needs NVIDIA's driver 580 or later, compute capability 7.5 or later, and "
            "scripts/install-cuda. Or use --device cpu."
        )
        if self.device == "cuda":
            raise ModelError(f"CUDA was asked for, but {cause}. {needs}")
        if not is_usual:
            log.warning("The CPU is used instead of CUDA, since %s. %s", cause, needs)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _unloadable(folder: Path, error: Exception) -> ModelError:
    return ModelError(
        f"The model in {folder} could not be loaded ({_first_line(error)}). "
        "Delete that folder and run `avatar fetch`."
    )
