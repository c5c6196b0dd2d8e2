"""NVIDIA's Parakeet TDT checkpoint to four int8 ONNX graphs, with numpy alone and one tensor in memory at a time.

The subsampler and the encoder are a FastConformer. The predictor is an LSTM over the tokens so far. The joint network
gives, for one frame and one prediction, the odds of each token and of how many frames it lasts.
"""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Array: TypeAlias = npt.NDArray[Any]
_Weights: TypeAlias = Callable[[str], Array]

_ALIGNMENT = 1 << 16  # ONNX Runtime maps a tensor from the file if it starts on a page.
_NORM_EPSILON = 1e-5
# Seven bits. With eight, a processor that has AVX2 but not VNNI overflows, and nine words in ten are wrong.
_LARGEST_WEIGHT = 63


def parakeet(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())

    def weights(name: str) -> Array:
        with safe_open(source / "model.safetensors", "np") as file:  # Closed, so that its pages do not add up.
            return np.asarray(file.get_tensor(name))

    _subsampler(_Graph(target / "subsampler.onnx", weights))
    _encoder(_Graph(target / "encoder.onnx", weights), config["encoder_config"])
    _predictor(_Graph(target / "predictor.onnx", weights), config["num_decoder_layers"])
    _joint(_Graph(target / "joint.onnx", weights), config["vocab_size"], len(config["durations"]))
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)


class _Graph:
    """A value is its name. Large constants go straight to a file beside the graph's."""

    def __init__(self, path: Path, weights: _Weights) -> None:
        self.weights, self._path, self._data = weights, path, path.with_suffix(".weights")
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Array | Sequence[int], **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, count: int, *inputs: str | Array | Sequence[int], **attributes: Any) -> list[str]:
        names = [each if isinstance(each, str) else self._constant(np.asarray(each)) for each in inputs]
        outputs = [f"value{len(self._nodes)}.{position}" for position in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def split(self, value: str, parts: int) -> list[str]:
        return self.ops("Split", parts, value, axis=-1, num_outputs=parts)

    def silu(self, value: str) -> str:
        return self.op("Mul", value, self.op("Sigmoid", value))

    def norm(self, value: str, name: str) -> str:
        return self.op("LayerNormalization", value, self.weights(f"{name}.weight"), self.weights(f"{name}.bias"))

    def linear(self, value: str, weight: Array, bias: Array | None = None) -> str:
        """In int8, with a scale for each output."""
        weight = weight.reshape(len(weight), -1)
        scales = np.abs(weight).max(axis=1).clip(1e-12) / _LARGEST_WEIGHT
        levels = np.round(weight / scales[:, None]).astype(np.int8).T
        more: list[str | Array] = [] if bias is None else ["", bias]
        return self.op("DynamicQuantizeMatMul", value, levels, scales, *more, domain="com.microsoft")

    def save(self, inputs: dict[str, int], outputs: dict[str, str]) -> None:
        """`inputs` gives each one's type, and `outputs` each one's value."""
        self._nodes += [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            self._nodes,
            self._path.stem,
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        self._path.write_bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _constant(self, array: Array) -> str:
        tensor = numpy_helper.from_array(array, f"constant{len(self._constants)}")
        if array.nbytes > _ALIGNMENT:
            with self._data.open("ab") as file:
                file.write(bytes(-file.tell() % _ALIGNMENT))
                onnx.external_data_helper.set_external_data(tensor, self._data.name, file.tell(), array.nbytes)
                file.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        # A copy, as a message keeps the memory of a field that was cleared.
        self._constants.append(TensorProto.FromString(tensor.SerializeToString()))
        return tensor.name


def _encoder(graph: _Graph, config: dict[str, Any]) -> None:
    """From the `subsampled` features to `frames`, a row for each 80 ms."""
    weights, value = graph.weights, "subsampled"
    attention, convolution = _Attention(graph, value, config), _Convolution(graph, value, config)

    def feed_forward(value: str, name: str) -> str:
        hidden = graph.silu(graph.linear(value, weights(f"{name}.linear1.weight")))
        return graph.linear(hidden, weights(f"{name}.linear2.weight") / 2)

    for layer in (f"encoder.layers.{number}" for number in range(config["num_hidden_layers"])):
        for block, name, norm in (
            (feed_forward, "feed_forward1", "feed_forward1"),
            (attention.of, "self_attn", "self_att"),
            (convolution.of, "conv", "conv"),
            (feed_forward, "feed_forward2", "feed_forward2"),
        ):
            value = graph.op("Add", value, block(graph.norm(value, f"{layer}.norm_{norm}"), f"{layer}.{name}"))
        value = graph.norm(value, f"{layer}.norm_out")
    frames = graph.op("Gemm", value, weights("encoder_projector.weight"), weights("encoder_projector.bias"), transB=1)
    graph.save({"subsampled": TensorProto.FLOAT}, {"frames": frames})


def _subsampler(graph: _Graph) -> None:
    """From `features`, a row for each 10 ms, to an eighth as many."""

    def layer(name: str) -> tuple[Array, Array]:
        return graph.weights(f"encoder.subsampling.{name}.weight"), graph.weights(f"encoder.subsampling.{name}.bias")

    halving: dict[str, Any] = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
    value = graph.op("Relu", graph.op("Conv", graph.op("Unsqueeze", "features", [0, 1]), *layer("layers.0"), **halving))
    for number in (2, 5):
        kernel, bias = layer(f"layers.{number}")
        value = graph.op("Conv", value, kernel, bias, group=len(kernel), **halving)
        value = graph.op("Relu", graph.op("Conv", value, *layer(f"layers.{number + 1}")))
    value = graph.op("Reshape", graph.op("Transpose", value, perm=[2, 0, 1, 3]), [0, -1])
    graph.save({"features": TensorProto.FLOAT}, {"subsampled": graph.op("Gemm", value, *layer("linear"), transB=1)})


def _frame_numbers(graph: _Graph, frames: str) -> tuple[str, str]:
    """How many there are, and a column of their numbers."""
    count = graph.op("Gather", graph.op("Shape", frames), np.array(0))
    return count, graph.op("Unsqueeze", graph.op("Range", np.array(0), count, np.array(1)), [1])


class _Attention:
    """With Transformer-XL's relative positions. All layers share the positions' sines."""

    def __init__(self, graph: _Graph, frames: str, config: dict[str, Any]) -> None:
        self._graph, self._heads, size, op = graph, config["num_attention_heads"], config["hidden_size"], graph.op
        count, column = _frame_numbers(graph, frames)
        last = op("Sub", count, np.array(1))
        distances = op("Cast", op("Range", last, op("Neg", count), np.array(-1)), to=TensorProto.FLOAT)
        rates = (10_000 ** -(np.arange(0, size, 2) / size)).astype(np.float32)[:, None]
        angles = op("Mul", op("Unsqueeze", distances, [1, 2]), rates)
        self._positions = op("Reshape", op("Concat", op("Sin", angles), op("Cos", angles), axis=2), [0, -1])
        # Where query i's score for its distance from key j lies, once all queries' scores are in one row.
        row_starts = op("Add", op("Mul", column, op("Add", last, last)), last)
        self._places = op("Add", row_starts, op("Transpose", column))

    def of(self, value: str, name: str) -> str:
        graph, op, weights = self._graph, self._graph.op, self._graph.weights
        biases = [weights(f"{name}.bias_{each}")[:, None] for each in "uv"]
        scale = np.float32(biases[0].shape[-1] ** -0.5)

        def by_head(value: str, order: list[int]) -> str:
            return op("Transpose", op("Reshape", value, [0, self._heads, -1]), perm=order)

        fused = [weights(f"{name}.{each}_proj.weight") * (scale if each == "q" else 1) for each in "qkv"]
        queries, keys, values = graph.split(graph.linear(value, np.concatenate(fused)), len(fused))
        queries, positions = by_head(queries, [1, 0, 2]), weights(f"{name}.relative_k_proj.weight")
        by_content, by_distance = (
            op("MatMul", op("Add", queries, bias * scale), by_head(each, [1, 2, 0]))
            for bias, each in zip(biases, (keys, graph.linear(self._positions, positions)), strict=True)
        )
        scores = op("Add", by_content, op("Gather", op("Flatten", by_distance), self._places, axis=1))
        mixed = op("Transpose", op("MatMul", op("Softmax", scores), by_head(values, [1, 0, 2])), perm=[1, 0, 2])
        return graph.linear(op("Flatten", mixed), weights(f"{name}.o_proj.weight"))


class _Convolution:
    """As matrix products and a weighted sum of neighbours, which ONNX Runtime does far faster than 1,024 groups."""

    def __init__(self, graph: _Graph, frames: str, config: dict[str, Any]) -> None:
        self._graph, self._reach = graph, config["conv_kernel_size"] // 2
        self._neighbours = graph.op("Add", _frame_numbers(graph, frames)[1], np.arange(config["conv_kernel_size"]))

    def of(self, value: str, name: str) -> str:
        graph, op, weights = self._graph, self._graph.op, self._graph.weights
        value, gate = graph.split(graph.linear(value, weights(f"{name}.pointwise_conv1.weight")), 2)
        padded = op("Pad", op("Mul", value, op("Sigmoid", gate)), [self._reach, 0, self._reach, 0])
        # The batch norm is folded into the kernel.
        scale = weights(f"{name}.norm.weight") / np.sqrt(weights(f"{name}.norm.running_var") + _NORM_EPSILON)
        shift = weights(f"{name}.norm.bias") - scale * weights(f"{name}.norm.running_mean")
        kernel = weights(f"{name}.depthwise_conv.weight")[:, 0].T * scale
        summed = op("ReduceSum", op("Mul", op("Gather", padded, self._neighbours), kernel), [1], keepdims=0)
        return graph.linear(graph.silu(op("Add", summed, shift)), weights(f"{name}.pointwise_conv2.weight"))


def _predictor(graph: _Graph, layers: int) -> None:
    """One step for a batch of `tokens`. A row of `state` holds each layer's output and then its cell."""
    op, weights = graph.op, graph.weights
    value = op("Cast", op("Gather", weights("decoder.embedding.weight").astype(np.float16), "tokens"), to=1)
    old, new = graph.split("state", 2 * layers), []
    for layer in range(layers):
        weight = np.hstack([weights(f"decoder.lstm.weight_{each}_l{layer}") for each in ("ih", "hh")])
        bias = weights(f"decoder.lstm.bias_ih_l{layer}") + weights(f"decoder.lstm.bias_hh_l{layer}")
        admit, keep, news, show = graph.split(
            graph.linear(op("Concat", value, old[2 * layer], axis=1), weight, bias), 4
        )
        kept = op("Mul", op("Sigmoid", keep), old[2 * layer + 1])
        cell = op("Add", kept, op("Mul", op("Sigmoid", admit), op("Tanh", news)))
        value = op("Mul", op("Sigmoid", show), op("Tanh", cell))
        new += [value, cell]
    projector = (weights(f"decoder.decoder_projector.{each}") for each in ("weight", "bias"))
    graph.save(
        {"tokens": TensorProto.INT64, "state": TensorProto.FLOAT},
        {"prediction": op("Gemm", value, *projector, transB=1), "next_state": op("Concat", *new, axis=1)},
    )


def _joint(graph: _Graph, tokens: int, durations: int) -> None:
    """From `sums` of a frame and a prediction to probabilities. `mask` is added to the tokens' logits."""
    logits = graph.linear(
        graph.op("Relu", "sums"), graph.weights("joint.head.weight"), graph.weights("joint.head.bias")
    )
    of_tokens, of_durations = graph.ops("Split", 2, logits, [tokens, durations], axis=-1)
    graph.save(
        {"sums": TensorProto.FLOAT, "mask": TensorProto.FLOAT},
        {
            "tokens": graph.op("Softmax", graph.op("Add", of_tokens, "mask")),
            "durations": graph.op("Softmax", of_durations),
        },
    )
