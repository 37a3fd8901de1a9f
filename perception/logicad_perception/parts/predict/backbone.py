"""Frozen image features for each patch, from ONNX Runtime."""

import os
from functools import cache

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
    """Several threads may call it at once."""

    def __init__(self, graph: bytes) -> None:
        # NumPy's products are small here. Its threads would only spin, on cores that the backbone needs.
        threadpool_limits(1, "blas")
        options = onnxruntime.SessionOptions()
        # Idle workers would spin on the cores that other threads need for decoding the next photo.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [_GPU] * has_gpu() + ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(graph, options, providers)

    def features(self, pixels: Pixels, shown: Mask) -> Floats:
        """A row for each patch that is `shown`, in reading order. The others cost nothing.

        A row holds the features after a middle block, which know more of surfaces, and then the `DEEP` ones.
        """
        # The first token stands for the whole picture.
        return np.hstack([unit(block[1:]) for block in self.outputs(pixels, shown)])

    def outputs(self, pixels: Pixels, shown: Mask) -> list[Floats]:
        """Each of the graph's, with a row for each token."""
        inputs = {"patches": patches(shrink(pixels, 2), PATCH // 2)[shown], "places": np.flatnonzero(shown)}
        return [each[0] for each in self._session.run(None, inputs)]
