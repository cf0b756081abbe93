"""The built shared library, through ctypes."""

import ctypes
import math
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p

import numpy as np
import pytest


class SnugError(Exception):
    pass


class Library:
    def __init__(self, path):
        self.c = ctypes.CDLL(path)
        self.c.snug_error.restype = c_char_p
        self.c.snug_tensor_data.restype = c_void_p
        self.c.snug_tensor_bytes.restype = c_int64
        self.c.snug_device_live_bytes.restype = c_int64

    def make(self, function, *arguments, result_type=c_void_p):
        """Calls a function whose last parameter is its result."""
        result = result_type()
        if getattr(self.c, function)(*arguments, byref(result)) != 0:
            raise SnugError(self.c.snug_error().decode())
        return result

    def type(self, name):
        return self.make("snug_type_find", name.encode(), result_type=c_int)

    def wrap(self, array, type_name, shape):
        """A tensor over the bytes of a contiguous array, which must outlive it."""
        sizes = (c_int64 * len(shape))(*shape)
        data = c_void_p(array.ctypes.data)
        return self.make("snug_tensor_wrap", data, self.type(type_name), len(shape), sizes)

    def converted(self, tensor, type_name):
        """The bytes of a tensor's values in another type. Releases the tensor."""
        try:
            result = self.make("snug_convert", tensor, self.type(type_name), None)
        finally:
            self.c.snug_tensor_release(tensor)
        data = ctypes.string_at(self.c.snug_tensor_data(result), self.c.snug_tensor_bytes(result))
        self.c.snug_tensor_release(result)
        return np.frombuffer(data, np.uint8)

    def encode(self, values, type_name):
        values = np.ascontiguousarray(values)
        source = self.wrap(values, f"f{8 * values.itemsize}", values.shape)
        return self.converted(source, type_name)

    def decode(self, data, type_name, shape, dtype=np.float32):
        data = np.ascontiguousarray(data)
        values = self.converted(self.wrap(data, type_name, shape), f"f{8 * dtype().itemsize}")
        assert values.size == math.prod(shape) * dtype().itemsize
        return values.view(dtype).reshape(shape)


def load(build_dir):
    path = build_dir / "libsnug.so"
    if any(runtime in path.read_bytes() for runtime in (b"__asan_init", b"__tsan_init")):
        pytest.skip("Python cannot load a library that was built with this sanitizer")
    return Library(path)
