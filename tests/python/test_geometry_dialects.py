"""snug/geometry.h gives the same bits under every compiler. No build is needed."""

import re

import numpy as np
from device_compilers import OpenClProgram
from geometry_results import ARGUMENTS, ENTRIES, SOURCES, build, integer_rows, reference, slots
from test_array import INCLUDE, run
from test_math import assert_same_bits


def arguments(letter):
    """Ordinary numbers, then any bits, then special values."""
    if letter in "il":
        return integer_rows(letter, 256)
    random, real, shape = np.random.default_rng(1), ENTRIES[letter], (256, ARGUMENTS)
    limits = np.finfo(real)
    special = [0, -0.0, 1, -1, 0.5, np.inf, np.nan, limits.max, limits.smallest_subnormal]
    bits = np.frombuffer(random.bytes(256 * ARGUMENTS * limits.dtype.itemsize), real)
    parts = [random.normal(size=shape), bits.reshape(shape), random.choice(special, shape)]
    return np.concatenate([part.astype(real) for part in parts])


def assert_agrees(runner):
    for letter in ENTRIES:
        actual, expected = (
            slots(each, letter, arguments(letter)) for each in (runner, reference())
        )
        same = np.testing.assert_array_equal if letter in "il" else assert_same_bits
        same(actual, expected)


def test_cpp_that_contracts_all_it_can_agrees():
    assert_agrees(build("g++", "-O2 -march=native -ffp-contract=fast"))


def test_opencl_agrees():
    options = ["-cl-std=CL1.2", "-cl-fp32-correctly-rounded-divide-sqrt", INCLUDE, f"-I{SOURCES}"]
    assert_agrees(OpenClProgram((SOURCES / "device.h").read_text(), options).run)


def test_opencl_needs_no_f64(tmp_path):
    source = tmp_path / "narrow.cl"
    source.write_text(
        '#define SNUG_HAS_F64 0\n#define double absent\n#include "device.h"\nSNUG_SPACE(world);\n'
    )
    run("clang", "-cl-std=CL1.2", "-Werror", "-fsyntax-only", INCLUDE, f"-I{SOURCES}", source)


def test_nvcc_compiles_device_code_with_nothing_approximate(tmp_path):
    flags = ["-x=cu", "-arch=sm_90", "--prec-div=false", "--prec-sqrt=false", INCLUDE]
    flags += ["-Werror=all-warnings", "-ptx"]
    run("nvcc", *flags, SOURCES / "device.h", "-o", tmp_path / "device.ptx")
    ptx = (tmp_path / "device.ptx").read_text()
    assert set(re.findall(r"\.entry all_(\w+)", ptx)) == set(ENTRIES)
    assert not re.findall(r"(\w+)\.(?:approx|full)", ptx)
