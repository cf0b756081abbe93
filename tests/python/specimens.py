"""What the files in tests/compatibility/1.0.0 hold, worked out without snug.

Codes come from a hash of the type and shape, and values from NumPy, ml_dtypes and gguf. Scales and
offsets have so few bits that no product or sum rounds. An entry, once released, never changes.
"""

import hashlib
import math
from dataclasses import dataclass, field

import gguf
import ml_dtypes
import numpy as np

FLOATS = {
    "e2m1": ml_dtypes.float4_e2m1fn,
    "e2m3": ml_dtypes.float6_e2m3fn,
    "e3m2": ml_dtypes.float6_e3m2fn,
    "e4m3fn": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "e8m0": ml_dtypes.float8_e8m0fnu,
    "bf16": ml_dtypes.bfloat16,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}
INTEGERS = [f"u{bits}" for bits in (*range(1, 33), 64)] + [f"i{n}" for n in (*range(2, 33), 64)]
BLOCKS = {
    name: gguf.GGMLQuantizationType[name.upper()]
    for name in ["q8_0", "q4_0", "q4_1", "q5_0", "q5_1", "mxfp4", "nvfp4", "q4_k", "q5_k", "q6_k"]
}


@dataclass(frozen=True)
class Mapping:
    """As snug_mapping. A step of 0 is written here as the 1 that it means."""

    type: str = "f32"
    normalized: bool = False
    missing_code: int | None = None
    fill: float | None = None
    table: "Specimen | None" = None
    scale: "Specimen | None" = None
    offset: "Specimen | None" = None
    group: tuple[int, ...] = (0, 0)
    phase: tuple[int, ...] = (0, 0)
    step: tuple[int, ...] = (1, 1)


@dataclass(frozen=True)
class Specimen:
    type: str
    shape: tuple[int, ...]
    codes: bytes = field(repr=False)  # dense, low bits first
    mapping: Mapping | None = None


def width_of(type_name: str) -> int:
    if type_name in FLOATS:
        return ml_dtypes.finfo(FLOATS[type_name]).bits
    return 8 if type_name == "bool" else int(type_name[1:])


def hashed(type_name: str, shape: tuple[int, ...], mapping: Mapping | None = None) -> Specimen:
    count = math.prod(shape)
    if type_name in BLOCKS:
        length, size = gguf.GGML_QUANT_SIZES[BLOCKS[type_name]]
        bits = count // length * size * 8
    else:
        bits = count * width_of(type_name)
    size = (bits + 7) // 8
    digest = hashlib.shake_128(f"{type_name} {shape}".encode()).digest(size)
    if type_name == "bool":
        digest = bytes(byte & 1 for byte in digest)
    codes = (int.from_bytes(digest, "little") % 2**bits).to_bytes(size, "little")
    return Specimen(type_name, shape, codes, mapping)


def listed(type_name: str, values: object) -> Specimen:
    array = np.array(values).astype(FLOATS.get(type_name, np.int32))
    return Specimen(type_name, array.shape, array.tobytes())


def patterns_of(specimen: Specimen) -> np.ndarray:
    width, whole = width_of(specimen.type), int.from_bytes(specimen.codes, "little")
    patterns = [(whole >> i * width) % 2**width for i in range(math.prod(specimen.shape))]
    return np.array(patterns, np.uint64).reshape(specimen.shape)


def unmapped_values(specimen: Specimen) -> np.ndarray:
    if specimen.type in BLOCKS:
        data = np.frombuffer(specimen.codes, np.uint8).reshape(*specimen.shape[:-1], -1)
        return gguf.dequantize(data, BLOCKS[specimen.type])
    patterns, spare = patterns_of(specimen), 64 - width_of(specimen.type)
    if specimen.type in FLOATS:
        dtype = np.dtype(FLOATS[specimen.type])
        return patterns.astype(f"u{dtype.itemsize}").view(dtype)
    return patterns.view(np.int64) << spare >> spare if specimen.type[0] == "i" else patterns


def spread(groups: Specimen, mapping: Mapping, shape: tuple[int, ...]) -> np.ndarray:
    values = values_of(groups)
    for axis, size in enumerate(shape):
        if mapping.group[axis]:
            places = mapping.phase[axis] + np.arange(size) * mapping.step[axis]
            values = values.take(places // mapping.group[axis], axis)
    return values


@np.errstate(all="ignore")  # hashed floats may be NaN
def values_of(specimen: Specimen) -> np.ndarray:
    values, mapping = unmapped_values(specimen).astype(np.float64), specimen.mapping
    if not mapping:
        return values
    if mapping.table:
        values = values_of(mapping.table)[patterns_of(specimen)]
    if mapping.normalized:
        highest = 2 ** (width_of(specimen.type) - (specimen.type[0] == "i")) - 1
        values = np.maximum(values / highest, -1)
    if mapping.scale:
        values = values * spread(mapping.scale, mapping, specimen.shape)
    if mapping.offset:
        values = values + spread(mapping.offset, mapping, specimen.shape)
    if mapping.missing_code is not None:
        is_missing = patterns_of(specimen) == mapping.missing_code
        assert is_missing.any()
        values[is_missing] = np.nan if mapping.fill is None else mapping.fill
    return values.astype(FLOATS[mapping.type]).astype(np.float64)


def eighths(type_name: str, *shape: int) -> Specimen:
    return listed(type_name, np.arange(1, math.prod(shape) + 1).reshape(shape) / 8)


def mapped(type_name: str, shape: tuple[int, ...] = (5, 7), **fields) -> Specimen:
    rank = len(shape)
    defaults = {"group": (0,) * rank, "phase": (0,) * rank, "step": (1,) * rank}
    return hashed(type_name, shape, Mapping(**(defaults | fields)))


def of_each(type_names: list[str], shape: tuple[int, ...] = (3, 5)) -> dict[str, Specimen]:
    return {name: hashed(name, (2, 256) if name in BLOCKS else shape) for name in type_names}


SHAPES = {
    "scalar": hashed("i8", ()),
    "empty": hashed("f32", (0, 3)),
    "cube": hashed("i16", (2, 3, 4)),
}
TYPES = {
    **of_each(["bool", *INTEGERS, *FLOATS, *BLOCKS]),
    # These end on a byte, so safetensors holds them without a description.
    **{f"plain {name}": hashed(name, (2, 4)) for name in ("e2m1", "e2m3", "e3m2")},
    **SHAPES,
    "packed scalar": hashed("i5", ()),
    "packed empty": hashed("u3", (0, 3)),
    "packed cube": hashed("u3", (2, 3, 4)),
    'a "name"\\ in ünïcode': hashed("u4", (3,)),
}
MAPPINGS = {
    "per tensor": mapped("i8", scale=listed("f32", [[0.375]])),
    "per row": mapped("u4", scale=eighths("f32", 5, 1), offset=eighths("f32", 5, 1), group=(1, 0)),
    "per column": mapped("i3", scale=eighths("f16", 1, 7), group=(0, 1)),
    "per square": mapped("e4m3fn", scale=eighths("bf16", 3, 2), group=(2, 4)),
    "offset alone": mapped("u5", offset=listed("f32", [[-16]])),
    "microscaled": mapped("e2m1", (2, 8), scale=listed("e8m0", [[1, 4], [0.5, 8]]), group=(1, 4)),
    "scaled blocks": mapped("q4_0", (2, 32), scale=listed("f32", [[2], [0.5]]), group=(1, 0)),
    "cut groups": mapped("i4", scale=eighths("f32", 3, 5), group=(2, 3), phase=(1, 2), step=(1, 2)),
    "one axis": mapped("i4", (7,), scale=eighths("f32", 3), group=(3,)),
    "three axes": mapped("u2", (2, 3, 4), scale=eighths("f32", 2, 1, 2), group=(1, 0, 2)),
    "table": mapped("u2", table=listed("f32", [-1, -0.25, 0.5, 3])),
    "signed table": mapped("i3", table=eighths("f16", 8), scale=eighths("f32", 5, 1), group=(1, 0)),
    "genotypes": mapped("u2", table=listed("f32", [2, 0, 1, 0]), missing_code=1),
    "signed missing": mapped("i2", missing_code=2),
    "filled": mapped("u2", scale=listed("f32", [[0.5]]), missing_code=3, fill=-7.5),
    "unorm": mapped("u10", normalized=True),
    "snorm": mapped("i3", normalized=True),
    "f64": mapped(
        "u16", type="f64", scale=listed("f64", [[1 + 2**-30]]), offset=listed("f64", [[2**20]])
    ),
    "f64 fill": mapped("u1", type="f64", missing_code=0, fill=0.1),
    "64-bit missing": Specimen(
        "u64",
        (1, 3),
        np.array([5, 2**64 - 1, 2**64 - 2], np.uint64).tobytes(),
        Mapping(type="f64", missing_code=2**64 - 1),
    ),
    "snug.own prefix": mapped("u3"),
}
NUMPY_TYPES = ["bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "f32", "f64"]
GGUF_TYPES = ["i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64", *BLOCKS]
FILES = {
    "types.safetensors": TYPES,
    "mappings.safetensors": MAPPINGS,
    "cube.npy": {"": SHAPES["cube"]},
    "types.npz": of_each(NUMPY_TYPES) | SHAPES,
    "types.gguf": of_each(GGUF_TYPES) | {"cube": SHAPES["cube"]},
    "mesh.ply": {
        "position": eighths("f32", 4, 3),
        "color": hashed("u8", (4, 3)),
        "confidence": eighths("f64", 4),
        "faces": listed("i32", [[0, 1, 2], [1, 2, 3]]),
    },
    "table.csv": {"": listed("f64", [[0.1, -2.5e-300, np.inf], [1 / 3, 448, -np.inf]])},
}
LABELS = {"table.csv": (["first", "second, quoted"], ["a", "b", "ç"])}  # of rows, and of columns
