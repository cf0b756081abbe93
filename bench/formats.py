"""The types whose conversion is timed: their sizes, inputs, and right answers."""

import importlib
from typing import Any, NamedTuple

import numpy as np
from binding import Array

BLOCK = 32  # elements; each format takes whole bytes for so many


class Format(NamedTuple):
    name: str
    block_bytes: int  # for BLOCK elements
    numpy_name: str | None = None  # in NumPy or ml_dtypes; None for integers and ggml's blocks

    @property
    def bits(self) -> int:
        return 8 * self.block_bytes // BLOCK

    @property
    def is_integer(self) -> bool:
        return self.name[0] in "ui"

    @property
    def dtype(self) -> Any:
        importlib.import_module("ml_dtypes")  # teaches NumPy the names
        return np.dtype(str(self.numpy_name))

    @property
    def lowest(self) -> int:
        """Of an integer type."""
        return -(1 << (self.bits - 1)) if self.name[0] == "i" else 0

    def bytes_for(self, count: int) -> int:
        return count // BLOCK * self.block_bytes

    def fill(self, values: Array, noise: Array) -> None:
        """Turns standard normal noise into values that use the type's range."""
        if self.is_integer:
            span = (1 << self.bits) - 1
            np.multiply(noise, span / 6, out=values)
            values += self.lowest + span / 2
            np.clip(values, self.lowest, self.lowest + span, out=values)
        elif self.name == "bool":
            np.greater(noise, 0, out=values)
        elif self.name == "e8m0":
            np.exp2(noise, out=values)
        else:
            np.copyto(values, noise)

    def encode(self, values: Array) -> Array:
        """The bytes of the values, by NumPy, ml_dtypes or the gguf package."""
        if self.is_integer:
            return pack(np.rint(values).astype(np.int32), self.bits)
        if self.numpy_name:
            return pack(values.astype(self.dtype).view(f"u{self.dtype.itemsize}"), self.bits)
        return self._gguf("quantize", values)

    def round(self, values: Array) -> Array:
        """The values after a trip through the type."""
        if self.is_integer:
            return np.asarray(np.rint(values))
        if self.numpy_name:
            return values.astype(self.dtype).astype(np.float32)
        return self._gguf("dequantize", self.encode(values))

    def _gguf(self, function: str, array: Array) -> Array:
        gguf = importlib.import_module("gguf")
        kind = gguf.GGMLQuantizationType[self.name.upper()]
        return np.asarray(getattr(gguf.quants, function)(array, kind))


def pack(codes: Array, bits: int) -> Array:
    """The low bits of each code, densely, low bits first."""
    spread = (codes[:, None] >> np.arange(bits)) & 1
    return np.packbits(spread.astype(np.uint8), bitorder="little")


FORMATS = {
    each.name: each
    for each in [
        Format("bool", 32, "bool"),
        Format("u1", 4),
        Format("u2", 8),
        Format("i2", 8),
        Format("u4", 16),
        Format("i4", 16),
        Format("e2m1", 16, "float4_e2m1fn"),
        Format("u8", 32),
        Format("i8", 32),
        Format("e4m3fn", 32, "float8_e4m3fn"),
        Format("e5m2", 32, "float8_e5m2"),
        Format("e8m0", 32, "float8_e8m0fnu"),
        Format("u16", 64),
        Format("i16", 64),
        Format("f16", 64, "float16"),
        Format("bf16", 64, "bfloat16"),
        Format("q8_0", 34),
        Format("q4_0", 18),
        Format("mxfp4", 17),
    ]
}
