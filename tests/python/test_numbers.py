"""Every number format against its reference: ml_dtypes, the gguf package and the sample files."""

from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
import pytest
import shared_library

SAMPLES = Path(__file__).resolve().parents[3] / "shared/data/formats"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"{SAMPLES} is absent")

FLOATS = {
    "e2m1": ml_dtypes.float4_e2m1fn,
    "e2m3": ml_dtypes.float6_e2m3fn,
    "e3m2": ml_dtypes.float6_e3m2fn,
    "e4m3fn": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "e8m0": ml_dtypes.float8_e8m0fnu,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
}
INTEGERS = {
    "u2": ml_dtypes.uint2,
    "u4": ml_dtypes.uint4,
    "i2": ml_dtypes.int2,
    "i4": ml_dtypes.int4,
}
BITS = (
    {name: ml_dtypes.finfo(dtype).bits for name, dtype in FLOATS.items()}
    | {f"{kind}{bits}": bits for kind in "ui" for bits in (2, 4, 8, 16)}
    | {"bool": 8}
)
WRITABLE = ["q8_0", "q4_0", "q4_1", "q5_0", "q5_1", "mxfp4"]
BLOCKS = [*WRITABLE, "nvfp4", "q4_k", "q5_k", "q6_k"]


@pytest.fixture(scope="module")
def library(build_dir):
    return shared_library.load(build_dir)


@pytest.fixture
def random():
    return np.random.default_rng(3)


def assert_same_numbers(actual, expected):
    """Down to the sign of zero. Any NaN matches any NaN."""
    np.testing.assert_array_equal(actual, expected)
    np.testing.assert_array_equal(
        np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0])
    )


# ---- Plain types ----


def packed(codes, bits):
    places = (codes.astype(np.uint32)[:, None] >> np.arange(bits) & 1).astype(np.uint8)
    return np.packbits(places, bitorder="little")


def decode_codes(library, name, count, dtype):
    return library.decode(packed(np.arange(count), BITS[name]), name, (count,), dtype)


def every_value(name):
    dtype = np.dtype((FLOATS | INTEGERS)[name])
    with np.errstate(invalid="ignore"):
        return np.arange(2 ** BITS[name], dtype=f"u{dtype.itemsize}").view(dtype).astype(np.float64)


@needs_samples
@pytest.mark.parametrize("name", BITS)
def test_every_code_decodes_as_in_the_tables(library, name):
    table = np.load(SAMPLES / f"tables/{name}.npy")
    for dtype in (np.float32, np.float64):
        assert_same_numbers(decode_codes(library, name, len(table), dtype), table)


@pytest.mark.parametrize("name", FLOATS | INTEGERS)
def test_every_code_decodes_as_in_ml_dtypes(library, name):
    values = every_value(name)
    assert_same_numbers(decode_codes(library, name, len(values), np.float32), values)


@pytest.mark.parametrize("name", FLOATS)
def test_floats_round_as_in_ml_dtypes(library, name, random):
    """Inside the finite range and from f32, where the two mean to agree."""
    values = every_value(name)
    values = np.unique(values[np.isfinite(values)])
    marks = np.concatenate([values, (values[1:] + values[:-1]) / 2]).astype(np.float32)
    between = random.uniform(values[:-1], values[1:]).astype(np.float32)
    inputs = np.concatenate([np.nextafter(marks, side) for side in (-np.inf, marks, np.inf)])
    inputs = np.concatenate([inputs, between]).clip(values[0], values[-1]).astype(np.float32)
    expected = inputs.astype(FLOATS[name])
    codes = expected.view(f"u{expected.itemsize}")
    np.testing.assert_array_equal(library.encode(inputs, name), packed(codes, BITS[name]))


# ---- Block types: each function below gives rows of 32 values ----


def ggml_type(name):
    return gguf.GGMLQuantizationType[name.upper()]


def signs(random, shape):
    return random.choice([-1.0, 1.0], shape)


def normal(random):
    return random.normal(size=(3000, 32)) * 2.0 ** random.integers(-30, 12, (3000, 1))


def off_centre(random):
    return random.normal(size=(500, 32)) + random.uniform(-1000, 1000, (500, 1))


def ties(random):
    """Halfway between codes, and one f32 to either side, under each type's exact scale."""
    blocks = []
    spans = [(-127, 127, 2), (-8, 8, 2), (-16, 16, 2), (0, 15, 2), (0, 31, 2), (-7, 7, 4)]
    for low, high, step in spans:
        block = (random.integers(low * step, high * step + 1, (300, 32)) / step).astype(np.float32)
        block = np.where(block, np.nextafter(block, block * random.integers(0, 3, block.shape)), 0)
        block[:, :2] = low, high
        blocks.append(random.permuted(block.clip(low, high), axis=1))
    blocks = np.concatenate(blocks)
    return blocks * random.choice([1, -1, 0.125, 3, 0.1], (len(blocks), 1))


def zeros(random):
    some = np.where(random.random((200, 32)) < 0.9, 0, random.normal(size=(200, 32)))
    return np.concatenate([np.zeros((1, 32)), some, abs(some)])


def negative_zeros(random):
    """Never as a block's extreme: there the gguf package and ggml's C keep different signs."""
    blocks = np.where(random.random((100, 32)) < 0.5, -0.0, random.normal(size=(100, 32)))
    blocks[:, 7], blocks[:, 20] = -1, 1
    return blocks


def constant(random):
    return np.repeat(normal(random)[:300, :1], 32, axis=1)


def opposite_extremes(random):
    blocks = random.uniform(-1, 1, (500, 32))
    blocks[:, :3] = signs(random, (500, 3))
    return random.permuted(blocks, axis=1) * random.uniform(0.1, 50, (500, 1))


def tiny(random):
    """Scales that are subnormal or zero in f16, but whose inverse is finite in f32."""
    return random.normal(size=(1000, 32)) * 2.0 ** random.integers(-118, -8, (1000, 1))


def just_below_powers_of_two(random):
    powers = np.repeat(2.0 ** np.arange(-110, 15), 64).astype(np.float32)
    peaks = (powers.view(np.int32) - np.tile(np.arange(64, dtype=np.int32), 125)).view(np.float32)
    blocks = random.uniform(-0.9, 0.9, (len(peaks), 32))
    blocks[:, 5] = signs(random, len(peaks))
    return blocks * peaks[:, None]


DATA = [
    normal,
    off_centre,
    ties,
    zeros,
    negative_zeros,
    constant,
    opposite_extremes,
    tiny,
    just_below_powers_of_two,
]


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("name", WRITABLE)
def test_blocks_encode_to_the_bytes_of_gguf(library, name, data, random):
    blocks = data(random).astype(np.float32)
    expected = gguf.quantize(blocks, ggml_type(name))
    actual = library.encode(blocks, name).reshape(expected.shape)
    wrong = np.flatnonzero((actual != expected).any(axis=1))
    assert wrong.size == 0, [rows[wrong[0]].tolist() for rows in (blocks, actual, expected)]


@pytest.mark.parametrize("name", BLOCKS)
def test_random_bytes_decode_as_in_gguf(library, name, random):
    length, size = gguf.GGML_QUANT_SIZES[ggml_type(name)]
    data = random.integers(0, 256, (1000, 2 * size), np.uint8)
    with np.errstate(all="ignore"):
        expected = gguf.dequantize(data, ggml_type(name))
    assert_same_numbers(library.decode(data, name, (1000, 2 * length)), expected)


@needs_samples
@pytest.mark.parametrize("name", BLOCKS)
def test_blocks_match_the_sample_files(library, name):
    file = "gguf/blocks_fp4.gguf" if name.endswith("fp4") else "gguf/blocks.gguf"
    tensors = {tensor.name: tensor.data for tensor in gguf.GGUFReader(SAMPLES / file).tensors}
    rows = [line.split("\t") for line in (SAMPLES / "manifest.tsv").read_text("utf-8").split("\n")]
    expected = next(np.load(SAMPLES / row[4]) for row in rows if row[:2] == [file, name.upper()])
    data = tensors[name.upper()]
    assert_same_numbers(library.decode(data, name, expected.shape), expected)
    if name in WRITABLE:
        np.testing.assert_array_equal(library.encode(tensors["source"], name), data.ravel())
