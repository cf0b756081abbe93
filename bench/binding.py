"""The part of snug's C API that the benchmarks call, through ctypes."""

import ctypes
import sys
import weakref
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
MAX_RANK = 16


class Neighbours(NamedTuple):
    """Both have a row for each query."""

    indices: Array
    distances: Array


class Run(ctypes.Structure):
    _fields_ = [
        ("device", c_void_p),
        ("progress", c_void_p),
        ("progress_context", c_void_p),
        ("threads", c_int),
        ("reserved", c_uint64 * 4),
    ]


class RunOptions(ctypes.Structure):
    """Stands for any options struct that starts with a snug_run: zeros give the defaults."""

    _fields_ = [("run", Run), ("defaults", c_uint64 * 64)]


class ConvertOptions(ctypes.Structure):
    _fields_ = [
        ("run", Run),
        ("report", c_void_p),
        ("e8m0_rounding", c_int),
        ("truncate", c_bool),
        ("no_saturation", c_bool),
        ("allow_partial", c_bool),
        ("reserved", c_uint64 * 6),
    ]


class QuantizeOptions(ctypes.Structure):
    _fields_ = [
        ("run", Run),
        ("report", c_void_p),
        ("group", c_int64 * MAX_RANK),
        ("mapping_type", c_int),
        ("keep_missing", c_bool),
        ("reserved", c_uint64 * 6),
    ]


class EvaluateOptions(ctypes.Structure):
    _fields_ = [
        ("run", Run),
        ("report", c_void_p),
        ("type", c_int),
        ("overflow_to_missing", c_bool),
        ("allow_partial", c_bool),
        ("reserved", c_uint64 * 6),
    ]


class MatmulOptions(ctypes.Structure):
    _fields_ = [
        ("run", Run),
        ("report", c_void_p),
        ("type", c_int),
        ("transpose_a", c_bool),
        ("transpose_b", c_bool),
        ("fast", c_bool),
        ("reserved", c_uint64 * 8),
    ]


class Binding(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("tensor", c_void_p)]


class IndexOptions(ctypes.Structure):
    _fields_ = [("metric", c_int), ("structure", c_int), ("defaults", c_uint64 * 32)]


STRUCTURES = ["auto", "scan", "tree", "summary"]


class Layout(ctypes.Structure):
    """The start of a snug_layout."""

    _fields_ = [("type", c_int), ("rank", c_int), ("shape", c_int64 * MAX_RANK)]


class DeviceInfo(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("description", c_char_p), ("available", c_bool)]


# The functions that return something other than a status.
RESULT_TYPES: dict[str, Any] = {
    "snug_version": c_char_p,
    "snug_error": c_char_p,
    "snug_index_bytes": c_int64,
    "snug_device_describe": POINTER(DeviceInfo),
    "snug_tensor_layout": POINTER(Layout),
    "snug_tensor_data": c_void_p,
    "snug_tensor_release": None,
    "snug_expr_release": None,
    "snug_index_release": None,
}


def load_library(build: Path, name: str) -> ctypes.CDLL:
    extension = "dylib" if sys.platform == "darwin" else "so"
    return ctypes.CDLL(str(build.resolve() / f"lib{name}.{extension}"))


def address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


def touched(size: int) -> Array:
    """Bytes that start on a cache line, with every page in place."""
    room = np.full(size + 64, 0xA5, np.uint8)
    start = -room.ctypes.data % 64
    return room[start : start + size]


def _type_name(array: Array) -> str:
    return "bool" if array.dtype == bool else f"{array.dtype.kind}{8 * array.itemsize}"


def _rank_and_shape(shape: Sequence[int]) -> tuple[int, object]:
    return len(shape), (c_int64 * len(shape))(*shape)


class Handle:
    """Owns one of snug's objects, and keeps alive the Python objects whose memory it borrows."""

    def __init__(self, pointer: c_void_p, release: Any, borrowed: object = None) -> None:
        self._as_parameter_ = pointer
        self._borrowed = borrowed
        weakref.finalize(self, release, pointer)


class Snug:
    """The shared library of one build, run on a fixed number of threads."""

    def __init__(self, build: Path, threads: int) -> None:
        self._c = load_library(build, "snug")
        for function, result in RESULT_TYPES.items():
            getattr(self._c, function).restype = result
        self._run = Run(threads=threads)
        self._options = byref(RunOptions(self._run))
        self._copy_options = byref(ConvertOptions(self._run, allow_partial=True))

    def describe(self) -> str:
        kernels = self._c.snug_device_describe(None).contents.description
        return f"snug {self._c.snug_version().decode()}: {kernels.decode()}"

    def wrap(self, array: Array) -> Handle:
        array = np.ascontiguousarray(array)
        element, shape = self._find("type", _type_name(array)), _rank_and_shape(array.shape)
        return self._tensor("tensor_wrap_const", address(array), element, *shape, borrowed=array)

    def view(self, array: Array, type_name: str, *shape: int) -> Handle:
        """A writable row-major tensor in the bytes of a contiguous array."""
        data, element = address(array), self._find("type", type_name)
        return self._tensor("tensor_wrap", data, element, *_rank_and_shape(shape), borrowed=array)

    def target(self, array: Array) -> Handle:
        """A contiguous array as a writable tensor of its own type and shape."""
        return self.view(array, _type_name(array), *array.shape)

    def transpose(self, tensor: Handle) -> Handle:
        return self._tensor("transpose", tensor, None, borrowed=tensor)

    def copy(self, source: Handle, target: Handle) -> None:
        """In one pass, with allow_partial."""
        self._call("convert_into", source, target, self._copy_options)

    def to_numpy(self, tensor: Handle, dtype: type[np.generic]) -> Array:
        """A copy of a row-major tensor whose type is `dtype`."""
        layout = self._c.snug_tensor_layout(tensor).contents
        array = np.empty(layout.shape[: layout.rank], dtype)
        ctypes.memmove(array.ctypes.data, self._c.snug_tensor_data(tensor), array.nbytes)
        return array

    def load(self, path: Path, name: str | None = None) -> Handle:
        return self._tensor("load", bytes(path), name.encode() if name else None)

    def save(self, path: Path, tensor: Handle) -> None:
        self._call("save", bytes(path), tensor)

    def convert(self, tensor: Handle, type_name: str) -> Handle:
        return self._tensor("convert", tensor, self._find("type", type_name), self._options)

    def quantize(
        self, tensor: Handle, type_name: str, group: Sequence[int] = (), keep_missing: bool = False
    ) -> Handle:
        """By default with one scale for the whole tensor. A group of (1, 0) is one for each row."""
        options = QuantizeOptions(self._run, group=tuple(group), keep_missing=keep_missing)
        return self._tensor("quantize", tensor, self._find("type", type_name), byref(options))

    def parse(self, text: str, **tensors: Handle) -> Handle:
        pairs = [Binding(name.encode(), each._as_parameter_) for name, each in tensors.items()]
        bindings, pointer = (Binding * len(pairs))(*pairs), c_void_p()
        self._call("expr_parse", text.encode(), c_int64(len(pairs)), bindings, byref(pointer))
        return Handle(pointer, self._c.snug_expr_release, tensors)

    def evaluate(self, expression: Handle) -> Handle:
        return self._tensor("evaluate", expression, self._options)

    def evaluation(self, expression: Handle, target: Handle) -> Callable[[], None]:
        """A call of snug_evaluate_into that is ready to be timed: one pass, with allow_partial."""
        options = byref(EvaluateOptions(self._run, allow_partial=True))
        return partial(self._call, "evaluate_into", expression, target, options)

    def matmul(self, a: Handle, b: Handle, **options: bool) -> Handle:
        """The options are transpose_a, transpose_b and fast."""
        return self._tensor("matmul", a, b, byref(MatmulOptions(self._run, **options)))

    def matmul_into(self, a: Handle, b: Handle, target: Handle, **options: bool) -> None:
        settings = byref(MatmulOptions(self._run, **options))
        self._call("matmul_into", c_double(1), a, b, c_double(0), target, settings)

    def index(self, rows: Handle, metric: str, structure: str = "scan") -> Handle:
        options = IndexOptions(self._find("metric", metric), STRUCTURES.index(structure))
        pointer = c_void_p()
        self._call("index_new", rows, byref(options), byref(pointer))
        return Handle(pointer, self._c.snug_index_release, rows)

    def prepare(self, index: Handle) -> Handle:
        self._call("index_prepare", index, byref(self._run))
        return index

    def index_bytes(self, index: Handle) -> int:
        return int(self._c.snug_index_bytes(index))

    def nearest(self, index: Handle, queries: Handle, k: int) -> Neighbours:
        return self._search("index_nearest", index, queries, c_int64(k))

    def rerank(self, index: Handle, queries: Handle, candidates: Array, k: int) -> Neighbours:
        return self._search("index_rerank", index, queries, self.wrap(candidates), c_int64(k))

    def _call(self, function: str, *arguments: object) -> None:
        if getattr(self._c, f"snug_{function}")(*arguments) != 0:
            raise RuntimeError(self._c.snug_error().decode())

    def _find(self, kind: str, name: str) -> int:
        value = c_int()
        self._call(f"{kind}_find", name.encode(), byref(value))
        return value.value

    def _tensor(self, function: str, *arguments: object, borrowed: object = None) -> Handle:
        pointer = c_void_p()
        self._call(function, *arguments, byref(pointer))
        return Handle(pointer, self._c.snug_tensor_release, borrowed)

    def _search(self, function: str, *arguments: object) -> Neighbours:
        results = c_void_p(), c_void_p()
        self._call(function, *arguments, self._options, *map(byref, results))
        indices, distances = (Handle(each, self._c.snug_tensor_release) for each in results)
        return Neighbours(self.to_numpy(indices, np.int64), self.to_numpy(distances, np.float64))
