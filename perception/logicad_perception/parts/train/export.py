"""The first blocks of DINOv2 as an ONNX graph over any subset of a photo's patches.

Writing the graph down takes a fraction of a second. Tracing and quantising it would take most of the time
that teaching has.
"""

import cv2
import numpy as np
import onnx
from safetensors.numpy import load_file

from logicad_perception.arrays import Floats
from logicad_perception.parts.predict.backbone import WIDTH
from logicad_perception.parts.pretrained import BACKBONE, DEVIATION, MEAN
from logicad_perception.settings import SETTINGS

_HEADS = 6


def export_backbone(grid: tuple[int, int], *, int8: bool) -> bytes:
    """From `patches` (n × 14 × 14 × 3 bytes) and their `places` in the grid to two blocks' features."""
    weights = load_file(BACKBONE.weights())
    graph = _Graph()

    kernel = weights["embeddings.patch_embeddings.projection.weight"].transpose(0, 2, 3, 1) / DEVIATION
    bias = weights["embeddings.patch_embeddings.projection.bias"] - (kernel * MEAN).sum((1, 2, 3))
    first, *others = weights["embeddings.position_embeddings"][0]
    positions = np.reshape(others, (round(len(others) ** 0.5), -1, WIDTH)).transpose(2, 0, 1)
    resized = [cv2.resize(plane, grid[::-1], interpolation=cv2.INTER_CUBIC).ravel() for plane in positions]

    pixels = graph.add("Cast", graph.add("Flatten", "patches"), to=onnx.TensorProto.FLOAT)
    tokens = graph.linear(pixels, kernel.reshape(WIDTH, -1) / 255, bias, int8=False)
    tokens = graph.add("Add", tokens, graph.add("Gather", np.transpose(resized), "places"))
    tokens = graph.add("Concat", weights["embeddings.cls_token"][0] + first, tokens, axis=0)
    tokens = graph.add("Unsqueeze", tokens, np.array([0]))
    after = [tokens := _block(graph, tokens, weights, index, int8) for index in range(SETTINGS.blocks)]
    return graph.serialise(after[SETTINGS.middle_block - 1], tokens)


def _block(graph: "_Graph", tokens: str, backbone: dict[str, Floats], index: int, int8: bool) -> str:
    weights = {name.removeprefix(f"encoder.layer.{index}."): value for name, value in backbone.items()}

    def normalise(value: str, name: str) -> str:
        scale, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return graph.add("LayerNormalization", value, scale, bias, epsilon=1e-6)

    def linear(value: str, name: str, scale: Floats | None = None) -> str:
        weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        if scale is not None:
            weight, bias = weight * scale[:, None], bias * scale
        return graph.linear(value, weight, bias, int8=int8 and f"{index}.{name}" not in SETTINGS.float_layers)

    normal = normalise(tokens, "norm1")
    roles = [linear(normal, f"attention.attention.{role}") for role in ("query", "key", "value")]
    attended = graph.add("MultiHeadAttention", *roles, domain="com.microsoft", num_heads=_HEADS)
    change = linear(attended, "attention.output.dense", weights["layer_scale1.lambda1"])
    tokens = graph.add("Add", tokens, change)
    hidden = graph.add("Gelu", linear(normalise(tokens, "norm2"), "mlp.fc1"), domain="com.microsoft")
    return graph.add("Add", tokens, linear(hidden, "mlp.fc2", weights["layer_scale2.lambda1"]))


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | Floats, domain: str = "", **attributes: float) -> str:
        """Adds a node over named values and constants, and gives the name of its result."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"value{len(self._nodes)}"
        self._nodes.append(
            onnx.helper.make_node(operator, names, [result], None, None, domain, None, **attributes)
        )
        return result

    def linear(self, value: str, weight: Floats, bias: Floats, *, int8: bool) -> str:
        if not int8:
            return self.add("Add", self.add("MatMul", value, weight.T), bias)
        step = np.abs(weight).max(1) / SETTINGS.largest_weight
        whole = np.round(weight.T / step).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", value, whole, step, "", bias, domain="com.microsoft")

    def serialise(self, *results: str) -> bytes:
        describe = onnx.helper.make_tensor_value_info
        inputs = [
            describe("patches", onnx.TensorProto.UINT8, ["n", 14, 14, 3]),
            describe("places", onnx.TensorProto.INT64, ["n"]),
        ]
        outputs = [describe(result, onnx.TensorProto.FLOAT, None) for result in results]
        graph = onnx.helper.make_graph(self._nodes, "backbone", inputs, outputs, self._constants)
        opsets = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        return bytes(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())

    def _constant(self, value: Floats) -> str:
        name = f"constant{len(self._constants)}"
        single = value.astype(np.float32) if value.dtype.kind == "f" else value
        self._constants.append(onnx.numpy_helper.from_array(single, name))
        return name
