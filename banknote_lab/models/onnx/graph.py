"""Writing an ONNX graph as one would write NumPy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partialmethod
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

OPSET, IR_VERSION = 20, 9
"""The first to have RegexFullMatch."""
NUMBER, TEXT, INDEX = TensorProto.DOUBLE, TensorProto.STRING, TensorProto.INT64


class Graph:
    def __init__(self, names: Collection[str]) -> None:
        """No value inside the graph is given one of these names."""
        self._prefix = "_"
        while any(name.startswith(self._prefix) for name in names):
            self._prefix += "_"
        self._inputs: list[Any] = []
        self._nodes: list[Any] = []
        self._constants: dict[tuple[Any, ...], Any] = {}

    def column(self, name: str, kind: int) -> "Tensor":
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["rows", 1]))
        return Tensor(self, name)

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> "Tensor":
        return self.apply_for(1, operator, *operands, **attributes)[0]

    def apply_for(
        self, results: int, operator: str, *operands: Any, **attributes: Any
    ) -> list["Tensor"]:
        """An operand that is no Tensor becomes a constant: float64 or int64, as NumPy has it."""
        names = [f"{self._prefix}{operator}{len(self._nodes)}_{n}" for n in range(results)]
        inputs = [each.name if isinstance(each, Tensor) else self._kept(each) for each in operands]
        self._nodes.append(helper.make_node(operator, inputs, names, **attributes))
        return [Tensor(self, name) for name in names]

    def _kept(self, constant: Any) -> str:
        array = np.asarray(constant)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constants:
            name = f"{self._prefix}constant{len(self._constants)}"
            self._constants[key] = numpy_helper.from_array(array, name)
        return str(self._constants[key].name)

    def serialised(
        self, result: "Tensor", name: str, width: int, metadata: Mapping[str, str]
    ) -> bytes:
        nodes = [*self._nodes, helper.make_node("Identity", [result.name], [name])]
        output = helper.make_tensor_value_info(name, NUMBER, ["rows", width])
        model = helper.make_model(
            helper.make_graph(nodes, "model", self._inputs, [output], [*self._constants.values()]),
            producer_name="Banknote Lab",
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET)],
        )
        helper.set_model_props(model, dict(metadata))
        return bytes(model.SerializeToString())


@dataclass(frozen=True, eq=False)
class Tensor:
    graph: Graph
    name: str

    def then(self, operator: str, *operands: Any, **attributes: Any) -> "Tensor":
        return self.graph.apply(operator, self, *operands, **attributes)

    __add__ = partialmethod(then, "Add")
    __sub__ = partialmethod(then, "Sub")
    __mul__ = partialmethod(then, "Mul")
    __truediv__ = partialmethod(then, "Div")
    __matmul__ = partialmethod(then, "MatMul")
    __lt__ = partialmethod(then, "Less")
    __and__ = partialmethod(then, "And")
    __or__ = partialmethod(then, "Or")
    where = partialmethod(then, "Where")
    is_nan = partialmethod(then, "IsNaN")
    as_number = partialmethod(then, "Cast", to=NUMBER)
    as_index = partialmethod(then, "Cast", to=INDEX)

    def clip(self, low: float, high: float) -> "Tensor":
        return self.then("Clip", float(low), float(high))

    def filled(self, fill: Any) -> "Tensor":
        """With `fill` in place of NaN."""
        return self.is_nan().where(fill, self)

    def new_axis(self, axis: int) -> "Tensor":
        return self.then("Unsqueeze", [axis])

    def over(self, axis: int, reduction: str) -> "Tensor":
        """The Sum, Mean or Max along an axis."""
        return self.then(f"Reduce{reduction}", [axis], keepdims=0)

    def take(self, indices: Any, axis: int) -> "Tensor":
        return self.then("Gather", indices, axis=axis)

    def look_up_in(self, table: Any) -> "Tensor":
        """`table[self]`"""
        return self.graph.apply("Gather", table, self)


def side_by_side(columns: list[Tensor]) -> Tensor:
    return columns[0].then("Concat", *columns[1:], axis=-1)
