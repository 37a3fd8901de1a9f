"""Frozen image features for each patch, from ONNX Runtime."""

import os
from collections import deque
from functools import cache, partial
from threading import get_ident

import numpy as np
from threadpoolctl import threadpool_limits

from logicad_perception.arrays import Floats, Mask, Pixels, patches, shrink, unit
from logicad_perception.settings import PATCH

# ONNX Runtime reports to Microsoft unless it finds this when it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from onnxruntime.datasets import get_example

onnxruntime.disable_telemetry_events()

WIDTH = 384
# The features of the last block, by which parts are told apart.
DEEP = np.s_[:, WIDTH:]

_GPU = "CUDAExecutionProvider"
# Half of the cores, if one of so many recent photos began before another was done.
_SHARE, _RECENT = max(1, (os.cpu_count() or 1) // 2), 4


@cache
def has_gpu() -> bool:
    """Whether a graph really runs there. A build for CUDA lists it even without a card or a driver."""
    if _GPU not in onnxruntime.get_available_providers():
        return False
    try:
        session = onnxruntime.InferenceSession(get_example("mul_1.onnx"), providers=[_GPU], enable_fallback=0)
    except Exception:
        # ONNX Runtime's errors have no common class.
        return False
    return _GPU in session.get_providers()


class Backbone:
    """Several threads may call it at once.

    A single photo gets all cores. Photos that overlap get a share each, as threads that have to take turns on
    a core would keep each other waiting after every layer.
    """

    def __init__(self, graph: bytes) -> None:
        # NumPy's products are small here. Its threads would only spin, on cores that the backbone needs.
        threadpool_limits(1, "blas")
        self._session = cache(partial(_session, graph))
        self._running: set[int] = set()
        self._overlaps = deque([False], _RECENT)
        self._session(0)

    def features(self, pixels: Pixels, shown: Mask) -> Floats:
        """A row for each patch that is `shown`, in reading order. The others cost nothing.

        A row holds the features after a middle block, which know more of surfaces, and then the `DEEP` ones.
        """
        # The first token stands for the whole picture.
        return np.hstack([unit(block[1:]) for block in self.outputs(pixels, shown)])

    def outputs(self, pixels: Pixels, shown: Mask) -> list[Floats]:
        """Each of the graph's, with a row for each token."""
        inputs = {"patches": patches(shrink(pixels, 2), PATCH // 2)[shown], "places": np.flatnonzero(shown)}
        self._overlaps.append(bool(self._running))
        self._running.add(get_ident())
        try:
            session = self._session(_SHARE if True in self._overlaps and not has_gpu() else 0)
            return [each[0] for each in session.run(None, inputs)]
        finally:
            self._running.remove(get_ident())


def _session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    """With 0 `threads`, it takes every core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle workers would spin on the cores that other threads need for decoding the next photo.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, [_GPU] * has_gpu() + ["CPUExecutionProvider"])
