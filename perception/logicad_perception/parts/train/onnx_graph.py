"""Writing an ONNX graph node by node."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnx

from logicad_perception.arrays import Floats
from logicad_perception.settings import SETTINGS


class Linear(NamedTuple):
    """`weight` is outputs × inputs."""

    weight: Floats
    bias: Floats

    def after(self, scale: Floats, shift: Floats) -> "Linear":
        """The same as scaling and shifting each input first."""
        return Linear(self.weight * scale, self.bias + self.weight @ shift)

    def before(self, scale: Floats) -> "Linear":
        """The same as scaling each output then."""
        return Linear(self.weight * scale[:, None], self.bias * scale)


class Graph:
    """Its inputs are `patches`, as n × 14 × 14 × 3 bytes, and their `places` in the grid."""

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

    def linear(self, value: str, layer: Linear, *, int8: bool) -> str:
        if not int8:
            return self.add("Add", self.add("MatMul", value, layer.weight.T), layer.bias)
        step = np.abs(layer.weight).max(1) / SETTINGS.largest_weight
        whole = np.round(layer.weight.T / step).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", value, whole, step, "", layer.bias, domain="com.microsoft")

    def serialise(self, results: Sequence[str]) -> bytes:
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
