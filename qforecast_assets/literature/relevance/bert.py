"""A BERT classifier's weights as an 8-bit ONNX graph, so that running it needs no PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

LAYERS, HEADS = 6, 12
INPUTS = "word", "token_type", "position"
EPSILON = 1e-12
# Seven bits a weight: with eight, processors without VNNI overflow, and give other scores.
LARGEST_WEIGHT = 63
FUSED = "com.microsoft"


class Graph:
    """Each method adds a step, and returns the name of its output."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def step(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"step{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def dense(self, x: str, name: str) -> str:
        weight, bias = self.parameters(name)
        scales = np.abs(weight).max(axis=1) / LARGEST_WEIGHT
        rounded = np.rint(weight / scales[:, None]).astype(np.int8).T
        return self.step("DynamicQuantizeMatMul", x, rounded, scales, "", bias, domain=FUSED)

    def norm(self, name: str, *terms: str) -> str:
        parameters = self.parameters(f"{name}.LayerNorm")
        return self.step("LayerNormalization", self.step("Sum", *terms), *parameters, epsilon=EPSILON)

    def add_and_norm(self, x: str, skip: str, name: str) -> str:
        return self.norm(name, self.dense(x, f"{name}.dense"), skip)

    def layer(self, asking: str, x: str, name: str) -> str:
        """New states for the tokens in `asking`, which attend to all of `x`."""
        roles = {"query": asking, "key": x, "value": x}
        projected = [self.dense(tokens, f"{name}.attention.self.{role}") for role, tokens in roles.items()]
        attended = self.step("MultiHeadAttention", *projected, num_heads=HEADS, domain=FUSED)
        mixed = self.add_and_norm(attended, asking, f"{name}.attention.output")
        widened = self.step("Gelu", self.dense(mixed, f"{name}.intermediate.dense"), domain=FUSED)
        return self.add_and_norm(widened, mixed, f"{name}.output")


def classifier_graph(weights: Mapping[str, np.ndarray]) -> bytes:
    """From one sequence's INPUTS to its score."""
    graph = Graph(weights)
    parts = [graph.step("Gather", weights[f"bert.embeddings.{name}_embeddings.weight"], name) for name in INPUTS]
    x = graph.norm("bert.embeddings", *parts)
    for number in range(LAYERS - 1):
        x = graph.layer(x, x, f"bert.encoder.layer.{number}")
    # Only the first token is classified, so the last layer is spared the others.
    x = graph.layer(graph.step("Gather", x, np.array([0]), axis=1), x, f"bert.encoder.layer.{LAYERS - 1}")
    score = graph.dense(graph.step("Tanh", graph.dense(x, "bert.pooler.dense")), "classifier")
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"]) for name in INPUTS]
    outputs = [helper.make_tensor_value_info(score, TensorProto.FLOAT, [1, 1, 1])]
    whole = helper.make_graph(graph.nodes, "classifier", inputs, outputs, graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    return bytes(helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString())
