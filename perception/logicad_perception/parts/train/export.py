"""The first blocks of DINOv2 as an ONNX graph over any subset of a photo's patches.

Writing the graph down takes a fraction of a second. Tracing and quantising it would take most of the time
that teaching has.

A layer's inputs are rounded to one scale of 256 steps, on which a few large channels would leave no steps for
the others. So, as in SmoothQuant (Xiao et al. 2023), they are evened out, and the weights make up for it.
"""

from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np
import onnx
from safetensors.numpy import load_file

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.parts.predict.backbone import WIDTH, Backbone
from logicad_perception.parts.pretrained import BACKBONE, DEVIATION, MEAN
from logicad_perception.parts.train.onnx_graph import Graph, Linear
from logicad_perception.settings import SETTINGS

_HEADS = 6


def export_backbone(pictures: Sequence[Pixels], shown: Mask, *, int8: bool) -> bytes:
    """To two blocks' features. The `shown` patches of a few `pictures` tell how large each channel gets."""
    plain = _Transformer(shown.shape, None)
    if not int8:
        return plain.graph.serialise(plain.features)
    probe = Backbone(plain.graph.serialise(plain.inputs))
    seen = [probe.outputs(each, shown) for each in pictures[: SETTINGS.calibration_pictures]]
    rounded = _Transformer(shown.shape, map(np.concatenate, zip(*seen, strict=True)))
    return rounded.graph.serialise(rounded.features)


class _Transformer:
    """`inputs` name those of the layers that are evened out. With `samples` of each, it runs in integers."""

    def __init__(self, grid: tuple[int, ...], samples: Iterator[Floats] | None) -> None:
        self.graph, self.inputs, self._samples = Graph(), list[str](), samples
        weights = load_file(BACKBONE.weights())
        tokens, after = self._embedded(weights, grid), []
        for index in range(SETTINGS.blocks):
            own = {name.removeprefix(f"encoder.layer.{index}."): value for name, value in weights.items()}
            after.append(tokens := self._block(tokens, own))
        self.features = after[SETTINGS.middle_block - 1], tokens

    def _embedded(self, weights: Mapping[str, Floats], grid: tuple[int, ...]) -> str:
        kernel = weights["embeddings.patch_embeddings.projection.weight"].transpose(0, 2, 3, 1) / DEVIATION
        bias = weights["embeddings.patch_embeddings.projection.bias"] - (kernel * MEAN).sum((1, 2, 3))
        first, *others = weights["embeddings.position_embeddings"][0]
        planes = np.reshape(others, (round(len(others) ** 0.5), -1, WIDTH)).transpose(2, 0, 1)
        positions = [cv2.resize(each, grid[::-1], interpolation=cv2.INTER_CUBIC).ravel() for each in planes]

        graph = self.graph
        pixels = graph.add("Cast", graph.add("Flatten", "patches"), to=onnx.TensorProto.FLOAT)
        tokens = graph.linear(pixels, Linear(kernel.reshape(WIDTH, -1) / 255, bias), int8=False)
        tokens = graph.add("Add", tokens, graph.add("Gather", np.transpose(positions), "places"))
        tokens = graph.add("Concat", weights["embeddings.cls_token"][0] + first, tokens, axis=0)
        return graph.add("Unsqueeze", tokens, np.array([0]))

    def _block(self, tokens: str, weights: Mapping[str, Floats]) -> str:
        def layer(name: str) -> Linear:
            return Linear(weights[f"{name}.weight"], weights[f"{name}.bias"])

        graph = self.graph
        roles = [
            layer(f"attention.attention.{role}").after(*layer("norm1")) for role in ("query", "key", "value")
        ]
        attended = graph.add(
            "MultiHeadAttention", *self._normalised(tokens, roles), domain="com.microsoft", num_heads=_HEADS
        )
        merge = layer("attention.output.dense").before(weights["layer_scale1.lambda1"])
        tokens = graph.add("Add", tokens, self._linear(attended, merge))
        hidden = self._normalised(tokens, [layer("mlp.fc1").after(*layer("norm2"))])
        contract = layer("mlp.fc2").before(weights["layer_scale2.lambda1"])
        return graph.add(
            "Add", tokens, self._evened(graph.add("Gelu", *hidden, domain="com.microsoft"), contract)
        )

    def _normalised(self, tokens: str, layers: Sequence[Linear]) -> list[str]:
        """The outputs of layers that follow a normalisation, which can even out their inputs at no cost."""
        scale, shift = np.ones(WIDTH), np.zeros(WIDTH)
        if self._samples:
            sample = next(self._samples)
            rows = np.concatenate([each.weight for each in layers])
            sizes = np.linalg.norm(rows / np.abs(rows).max(1, keepdims=True), axis=0)
            scale, shift = np.sqrt(np.ptp(sample, axis=0) / sizes + 1e-6), (sample.min(0) + sample.max(0)) / 2
        self.inputs.append(
            self.graph.add("LayerNormalization", tokens, 1 / scale, -shift / scale, epsilon=1e-6)
        )
        return [self._linear(self.inputs[-1], each.after(scale, shift)) for each in layers]

    def _evened(self, value: str, layer: Linear) -> str:
        """The output of a layer whose largest inputs are scaled down first."""
        self.inputs.append(value)
        if self._samples:
            highest = np.abs(next(self._samples)).max(0)
            scale = np.maximum(highest / np.quantile(highest, SETTINGS.usual_channels), 1)
            value, layer = self.graph.add("Mul", value, 1 / scale), layer.after(scale, 0 * scale)
        return self._linear(value, layer)

    def _linear(self, value: str, layer: Linear) -> str:
        return self.graph.linear(value, layer, int8=self._samples is not None)
