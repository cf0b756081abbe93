"""The part of snug's C API that the benchmarks call, through ctypes."""

import ctypes
import sys
import weakref
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_uint64, c_void_p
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


class IndexOptions(ctypes.Structure):
    _fields_ = [("metric", c_int), ("reserved", c_uint64 * 12)]


class Layout(ctypes.Structure):
    """The start of a snug_layout."""

    _fields_ = [("type", c_int), ("rank", c_int), ("shape", c_int64 * MAX_RANK)]


class DeviceInfo(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("description", c_char_p), ("available", c_bool)]


# The functions that return something other than a status.
RESULT_TYPES: dict[str, Any] = {
    "snug_version": c_char_p,
    "snug_error": c_char_p,
    "snug_device_describe": POINTER(DeviceInfo),
    "snug_tensor_layout": POINTER(Layout),
    "snug_tensor_data": c_void_p,
    "snug_tensor_release": None,
    "snug_index_release": None,
}


def load_library(build: Path, name: str) -> ctypes.CDLL:
    extension = "dylib" if sys.platform == "darwin" else "so"
    return ctypes.CDLL(str(build.resolve() / f"lib{name}.{extension}"))


class Handle:
    """Owns a tensor or an index, and keeps alive the Python objects whose memory it borrows."""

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
        self._options = byref(RunOptions(Run(threads=threads)))
        self._copy_options = byref(ConvertOptions(Run(threads=threads), allow_partial=True))

    def describe(self) -> str:
        kernels = self._c.snug_device_describe(None).contents.description
        return f"snug {self._c.snug_version().decode()}: {kernels.decode()}"

    def wrap(self, array: Array) -> Handle:
        array = np.ascontiguousarray(array)
        element = self._find("type", f"{array.dtype.kind}{8 * array.itemsize}")
        data, shape = c_void_p(array.ctypes.data), (c_int64 * array.ndim)(*array.shape)
        return self._tensor("tensor_wrap_const", data, element, array.ndim, shape, borrowed=array)

    def view(self, array: Array, type_name: str, count: int) -> Handle:
        """A writable vector of `count` elements in the bytes of a contiguous array."""
        data, element = c_void_p(array.ctypes.data), self._find("type", type_name)
        return self._tensor("tensor_wrap", data, element, 1, byref(c_int64(count)), borrowed=array)

    def copy(self, source: Handle, target: Handle) -> None:
        """In one pass, with allow_partial."""
        self._call("copy", source, target, self._copy_options)

    def to_numpy(self, tensor: Handle, dtype: type[np.generic]) -> Array:
        """A copy of a row-major tensor whose type is `dtype`."""
        layout = self._c.snug_tensor_layout(tensor).contents
        array = np.empty(layout.shape[: layout.rank], dtype)
        ctypes.memmove(array.ctypes.data, self._c.snug_tensor_data(tensor), array.nbytes)
        return array

    def load(self, path: Path) -> Handle:
        return self._tensor("load", bytes(path), None)

    def save(self, path: Path, tensor: Handle) -> None:
        self._call("save", bytes(path), tensor)

    def convert(self, tensor: Handle, type_name: str) -> Handle:
        return self._tensor("convert", tensor, self._find("type", type_name), self._options)

    def quantize(self, tensor: Handle, type_name: str) -> Handle:
        """With one scale for the whole tensor."""
        return self._tensor("quantize", tensor, self._find("type", type_name), self._options)

    def index(self, rows: Handle, metric: str) -> Handle:
        options, pointer = IndexOptions(self._find("metric", metric)), c_void_p()
        self._call("index_new", rows, byref(options), byref(pointer))
        return Handle(pointer, self._c.snug_index_release, rows)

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
