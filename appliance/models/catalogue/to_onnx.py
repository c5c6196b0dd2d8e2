"""Resemblyzer's speaker encoder, from the PyTorch checkpoint in its wheel to an ONNX file, with no PyTorch."""

import pickle
import struct
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

Weights = dict[str, npt.NDArray[np.float32]]

_CHECKPOINT = "resemblyzer/pretrained.pt"
_HEADER_PICKLES = 3  # A magic number, the format's version, and the machine's byte order.
_LAYERS = 3
_GATE_ORDER = [0, 3, 1, 2]  # PyTorch stores input, forget, cell, output; ONNX wants input, output, forget, cell.


def resemblyzer(source: Path, target: Path) -> None:
    with zipfile.ZipFile(next(source.glob("*.whl"))) as wheel:
        with wheel.open(_CHECKPOINT) as checkpoint:
            weights = read_checkpoint(checkpoint)
        (target / "LICENSE").write_bytes(wheel.read(next(n for n in wheel.namelist() if n.endswith("/LICENSE"))))
    onnx.save(lstm_encoder(weights), target / "model.onnx")


class _Tensor(NamedTuple):
    storage: str
    offset: int
    shape: tuple[int, ...]


class _DataUnpickler(pickle.Unpickler):
    """A pickle can name any function to be run. This one is given only what describes a tensor."""

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch", "FloatStorage":
                return name
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda storage, offset, shape, *_: _Tensor(storage, offset, shape)
        raise pickle.UnpicklingError(f"the checkpoint asks for {module}.{name}")

    def persistent_load(self, pid: Any) -> Any:
        return pid[2]


def read_checkpoint(file: IO[bytes]) -> Weights:
    """PyTorch's format from before 1.6: five pickles, then each storage's length and numbers."""
    *_, content, keys = (_DataUnpickler(file).load() for _ in range(_HEADER_PICKLES + 2))
    storages = {}
    for key in keys:
        [length] = struct.unpack("<q", file.read(8))
        storages[key] = np.frombuffer(file.read(4 * length), "<f4")
    return {
        name: storages[storage][offset : offset + np.prod(shape)].reshape(shape)
        for name, (storage, offset, shape) in content["model_state"].items()
    }


def lstm_encoder(weights: Weights) -> onnx.ModelProto:
    """From `mels` (frame, window, band) to `embeddings` (window, dimension), not yet of unit length."""
    size, bands = weights["lstm.weight_hh_l0"].shape[1], weights["lstm.weight_ih_l0"].shape[1]

    def gates(name: str) -> npt.NDArray[np.float32]:
        stacked = weights[f"lstm.{name}"]
        return stacked.reshape(4, size, -1)[_GATE_ORDER].reshape(1, *stacked.shape)

    constants: dict[str, npt.NDArray[Any]] = {
        "weight": weights["linear.weight"],
        "bias": weights["linear.bias"],
        "axis0": np.array([0]),
        "axis1": np.array([1]),
    }
    nodes, frames = [], "mels"
    for n in range(_LAYERS):
        layer = {
            f"W{n}": gates(f"weight_ih_l{n}"),
            f"R{n}": gates(f"weight_hh_l{n}"),
            f"B{n}": np.hstack([gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")]),
        }
        constants |= layer
        nodes.append(helper.make_node("LSTM", [frames, *layer], [f"all{n}", f"last{n}"], hidden_size=size))
        if n < _LAYERS - 1:
            nodes.append(helper.make_node("Squeeze", [f"all{n}", "axis1"], [frames := f"frames{n}"]))
    nodes += [
        helper.make_node("Squeeze", [f"last{_LAYERS - 1}", "axis0"], ["state"]),
        helper.make_node("Gemm", ["state", "weight", "bias"], ["linear"], transB=1),
        helper.make_node("Relu", ["linear"], ["embeddings"]),
    ]
    graph = helper.make_graph(
        nodes,
        "speaker_encoder",
        [helper.make_tensor_value_info("mels", onnx.TensorProto.FLOAT, ["frames", "windows", bands])],
        [helper.make_tensor_value_info("embeddings", onnx.TensorProto.FLOAT, ["windows", len(constants["bias"])])],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    # Left to itself, onnx writes its newest format, which onnxruntime may not read yet.
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
