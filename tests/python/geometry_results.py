"""Builds and runs tests/geometry/results.h, which says how rows and slots are laid out."""

import ctypes
import functools
import tempfile
from pathlib import Path

import numpy as np
from test_array import ROOT, compile_with

SOURCES = ROOT / "tests/geometry"
ARGUMENTS, SLOT, SLOTS, UNTOUCHED = 34, 17, 160, 77
ENTRIES = {"f": np.float32, "d": np.float64, "i": np.int64, "l": np.int64}
NOTE = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


def build(compiler, flags):
    """Returns a function like OpenClProgram.run."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "host.so"
        shared = ["-shared", "-fPIC", "-lm", "-o", path]
        compile_with(compiler, *flags.split(), SOURCES / "host.c", *shared)
        library = ctypes.CDLL(str(path))

    def run(name, inputs, outputs, note=None):
        getattr(library, name)(inputs.ctypes, outputs.ctypes, ctypes.c_int64(len(inputs)), note)

    return run


@functools.cache
def reference():
    """A build that cannot contract, and that stops at undefined behaviour."""
    checks = "-fsanitize=signed-integer-overflow,shift,bounds,float-cast-overflow"
    return build("gcc", f"-O0 -ffp-contract=off {checks} -fno-sanitize-recover=all")


def slots(run, letter, inputs, *note):
    outputs = np.zeros((len(inputs), SLOTS, SLOT), ENTRIES[letter])
    run(f"all_{letter}", inputs, outputs, *note)
    return outputs


@functools.cache
def slot_names(letter):
    """Without the prefix and the letter: vec3_add, quat_slerp, orthonormalize_3."""
    names = []
    slots(reference(), letter, np.zeros((1, ARGUMENTS), ENTRIES[letter]), NOTE(names.append))
    assert len(names) <= SLOTS
    short = [name.decode().removeprefix("snug_").removesuffix(f"_{letter}") for name in names]
    return [
        name.replace(f"{letter}_", "_", 1) if name[:3] in ("vec", "mat", "qua") else name
        for name in short
    ]


def rows(letter, a, b=0, s=0, t=0):
    """a and b are [row, i, j], in the order of mathematics, and padded here to 4 x 4."""
    inputs = np.zeros((len(a), ARGUMENTS), ENTRIES[letter])
    for start, given in (0, a), (16, b):
        matrices = np.zeros((len(a), 4, 4), ENTRIES[letter])
        if np.ndim(given):
            matrices[:, : np.shape(given)[1], : np.shape(given)[2]] = given
        inputs[:, start : start + 16] = matrices.transpose(0, 2, 1).reshape(-1, 16)
    factors = inputs.view(np.float64) if letter in "il" else inputs
    factors[:, 32], factors[:, 33] = s, t
    return inputs


def results(letter, inputs):
    """Each function's slots, by name."""
    outputs = slots(reference(), letter, inputs)
    return {name: outputs[:, slot] for slot, name in enumerate(slot_names(letter))}


def of_vectors(letter, *vectors, s=0, t=0):
    """The one slot of each function, for the vectors u, v, p and q."""
    a = np.array(vectors, ENTRIES[letter]).T[None]
    return {name: slot[0] for name, slot in results(letter, rows(letter, a, s=s, t=t)).items()}


def integer_rows(letter, count):
    """Integers of every size and at the limits, under ordinary, tying and absurd factors."""
    random, bits = np.random.default_rng(3), {"i": 32, "l": 64}[letter]
    lowest, highest = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    a = random.integers(lowest, highest, (count, 4, 4)) >> random.integers(0, bits, (count, 1, 4))
    edges = [lowest, lowest + 1, -highest // 2, -1, 0, 1, 2 ** (bits // 2), highest - 1, highest]
    a[::3] = random.choice(edges, a[::3].shape)
    special = [0, 0.5, 1, -1, 2, 1.5, 2.0**-64, 5e-324, 2.0**63, -(2.0**63), 2.0**64, np.nan]
    spread = random.normal(size=(2, count)) * 2.0 ** random.integers(-70, 64, (2, count))
    choices = [random.choice(special, (2, count)), random.random((2, count)), spread]
    s, t = np.choose(random.choice(3, (2, count), p=[0.45, 0.45, 0.1]), choices)
    return rows(letter, a, s=s, t=t)
