"""DLPack between NumPy and the library."""

import ctypes
import gc
import weakref
from ctypes import c_char_p, c_double, c_int64, c_void_p, py_object

import numpy as np
import pytest
import shared_library

# A capsule keeps the address of its name.
NAME, USED_NAME = b"dltensor_versioned", b"used_dltensor_versioned"
DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
VIEWS = {
    "dense": lambda a: a,
    "transposed": lambda a: a.transpose(2, 0, 1),
    "stepped": lambda a: a[1:, ::2, 1::3],
    "reversed": lambda a: a[::-1, :, ::-2],
    "broadcast": lambda a: np.broadcast_to(a[:, :1], (2, 3, 7, 5)),
    "scalar": lambda a: a[1, 2, 3, ...],
    "empty": lambda a: a[:, :0],
}


def python_api(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


new_capsule = python_api("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
capsule_pointer = python_api("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
rename_capsule = python_api("PyCapsule_SetName", ctypes.c_int, py_object, c_char_p)


@pytest.fixture(scope="module")
def library(build_dir):
    return shared_library.load(build_dir)


def from_numpy(library, array):
    capsule = array.__dlpack__(max_version=(1, 0))
    managed = c_void_p(capsule_pointer(capsule, NAME))
    rename_capsule(capsule, USED_NAME)
    return library.make("snug_from_dlpack", managed)


def to_numpy(library, tensor):
    """Releases the tensor."""
    managed = library.make("snug_to_dlpack", tensor, None)
    library.c.snug_tensor_release(tensor)

    class Producer:
        def __dlpack__(self, **_):
            return new_capsule(managed, NAME, None)

    return np.from_dlpack(Producer())


def numbers(dtype):
    return (np.arange(60).reshape(3, 4, 5) % 53 - 7).astype(dtype)


@pytest.mark.parametrize("view", VIEWS)
def test_views_come_in_and_go_back_without_a_copy(library, view):
    for dtype in DTYPES:
        array = VIEWS[view](numbers(dtype))
        values = library.converted(from_numpy(library, array), "f64").view(np.float64)
        np.testing.assert_array_equal(values, array.astype(np.float64).ravel())

        back = to_numpy(library, from_numpy(library, array))
        np.testing.assert_array_equal(back, array, strict=True)
        assert back.flags.writeable == array.flags.writeable
        if array.size:
            assert (back.ctypes.data, back.strides) == (array.ctypes.data, array.strides)


def test_writes_reach_the_array_unless_it_is_read_only(library):
    array = np.zeros((2, 3), np.float16)
    writable = from_numpy(library, array.T)
    array.flags.writeable = False
    read_only = from_numpy(library, array)
    assert library.c.snug_set_f64(writable, (c_int64 * 2)(2, 0), c_double(1.5)) == 0
    assert library.c.snug_set_f64(read_only, (c_int64 * 2)(0, 0), c_double(7)) != 0
    assert b"read-only" in library.c.snug_error()
    assert array.tolist() == [[0, 0, 1.5], [0, 0, 0]]
    library.c.snug_tensor_release(writable)
    library.c.snug_tensor_release(read_only)


def test_a_tensor_keeps_its_array_alive(library):
    array = numbers("f4")
    watch = weakref.ref(array)
    tensor = from_numpy(library, array)
    del array
    assert watch() is not None
    library.c.snug_tensor_release(tensor)
    assert watch() is None


def test_an_array_keeps_its_tensor_alive(library):
    before = library.c.snug_device_live_bytes(None)
    tensor = library.make("snug_tensor_new", None, library.type("i16"), 1, (c_int64 * 1)(50))
    array = to_numpy(library, tensor)
    assert library.c.snug_device_live_bytes(None) == before + 100
    assert array.tolist() == [0] * 50
    del array
    assert library.c.snug_device_live_bytes(None) == before


def test_a_refused_array_is_let_go(library):
    array = numbers("c8")
    watch = weakref.ref(array)
    with pytest.raises(shared_library.SnugError, match="code 5 with 64 bits"):
        from_numpy(library, array)
    del array
    gc.collect()
    assert watch() is None
