"""NumPy and the safetensors package open what snug writes, and snug opens what they write."""

import gzip
import json
import re
import resource
import struct
import subprocess
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors import deserialize, safe_open
from safetensors.numpy import load_file, save_file

ROOT = Path(__file__).resolve().parents[2]
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
DTYPES = ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]


def sample(dtype, shape=(2, 3, 5)):
    generator = np.random.default_rng(1)
    if dtype == "?":
        return generator.random(shape) < 0.5
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(generator.bytes(size), dtype).reshape(shape)


def every_array():
    shapes = {"scalar": (), "empty": (3, 0, 2), "dir/größe 😀": (7,)}
    return {dtype: sample(dtype) for dtype in DTYPES} | {
        name: sample("f4", shape) for name, shape in shapes.items()
    }


def assert_same(actual, expected):
    native = expected.astype(expected.dtype.newbyteorder("="))
    assert (actual.dtype, actual.shape) == (native.dtype, native.shape)
    assert actual.tobytes() == native.tobytes()


def assert_all_same(actual, expected):
    assert set(actual) == set(expected)
    for name, array in expected.items():
        assert_same(actual[name], array)


def entries(snug, path):
    tensors = json.loads(snug("info", path, "--json").stdout)["tensors"]
    return {entry["name"]: entry for entry in tensors}


@pytest.fixture(scope="module")
def documented_load():
    """The decoder that the manual gives to readers without snug."""
    manual = (ROOT / "docs/safetensors.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    return names["load"]


@pytest.mark.parametrize("dtype", DTYPES + [">u2", ">i8", ">f2", ">f8"])
@pytest.mark.parametrize(("order", "version"), [("C", (1, 0)), ("F", (2, 0)), ("C", (3, 0))])
def test_npy(snug, tmp_path, dtype, order, version):
    array = sample(dtype).copy(order)
    with open(tmp_path / "in.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    snug("convert", "in.npy", "out.npy")
    assert_same(np.load(tmp_path / "out.npy"), array)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_to_safetensors(snug, tmp_path, save):
    arrays = every_array() | {"large": sample("u2", (700, 900)).T}
    save(tmp_path / "in.npz", **arrays)
    snug("convert", "in.npz", "out.safetensors")
    assert_all_same(load_file(tmp_path / "out.safetensors"), arrays)


def test_safetensors_to_npz(snug, tmp_path):
    save_file(every_array(), tmp_path / "in.safetensors")
    snug("convert", "in.safetensors", "out.npz")
    assert_all_same(np.load(tmp_path / "out.npz"), every_array())
    with zipfile.ZipFile(tmp_path / "out.npz") as archive:
        assert archive.testzip() is None
        kinds = {(member.compress_type, member.date_time) for member in archive.infolist()}
    assert kinds == {(zipfile.ZIP_STORED, (1980, 1, 1, 0, 0, 0))}


def test_every_stored_tensor_is_aligned(snug, tmp_path):
    np.savez(tmp_path / "in.npz", **{dtype: sample(dtype, (3,)) for dtype in DTYPES})
    snug("convert", "in.npz", "out.safetensors")
    data = (tmp_path / "out.safetensors").read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    assert list(header) == DTYPES
    for dtype, entry in header.items():
        assert (start + entry["data_offsets"][0]) % np.dtype(dtype).itemsize == 0


@pytest.mark.parametrize("header_bytes", [0x088B1F, 0x080000])
def test_a_header_length_that_looks_like_gzip_or_idx(snug, tmp_path, header_bytes):
    header = b'{"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}'.ljust(header_bytes)
    (tmp_path / "in").write_bytes(struct.pack("<Q", header_bytes) + header + b"x")
    assert list(entries(snug, "in")) == ["a"]


def test_metadata_is_kept_and_the_description_is_renewed(snug, tmp_path):
    metadata = {"format": "pt", 'odd "key"{': "line\nbreak \\ ö", "empty": ""}
    weights = np.arange(12, dtype="f4").reshape(3, 4)
    save_file({"w": weights}, tmp_path / "in.safetensors", metadata)
    snug("convert", "in.safetensors", "packed.safetensors", "--type", "u4", "--scale", "row")
    with safe_open(tmp_path / "packed.safetensors", "numpy") as file:
        assert file.metadata().keys() == metadata.keys() | {"snug.description"}
        assert set(file.keys()) == {"snug.w.codes", "snug.w.scale", "snug.w.offset"}
    assert list(entries(snug, "packed.safetensors")) == ["w"]
    snug("convert", "packed.safetensors", "out.safetensors", "--type", "f32")
    with safe_open(tmp_path / "out.safetensors", "numpy") as file:
        assert file.metadata() == metadata


@pytest.mark.parametrize("name", ["u1", "u3", "u4", "u12", "u31", "i2", "i5", "i24"])
def test_the_manual_decodes_packed_integers(snug, tmp_path, documented_load, name):
    count = 2 ** int(name[1:])
    lowest = -count // 2 if name[0] == "i" else 0
    codes = np.random.default_rng(2).integers(lowest, lowest + count, (5, 7))
    np.save(tmp_path / "in.npy", codes)
    snug("convert", "in.npy", "out.safetensors", "--type", name)
    np.testing.assert_array_equal(documented_load(tmp_path / "out.safetensors", "tensor"), codes)


def assert_decoders_agree(snug, path, name, documented_load):
    snug("convert", f"{path}:{name}", "values.npy", "--type", "f32")
    values = np.load(path.parent / "values.npy")
    np.testing.assert_allclose(documented_load(path, name), values, rtol=1e-6, atol=1e-6)
    return values


@pytest.mark.parametrize(
    ("name", "stored", "dtype"),
    [
        ("e2m1", "F4", ml_dtypes.float4_e2m1fn),
        ("e2m3", "F6_E2M3", ml_dtypes.float6_e2m3fn),
        ("e3m2", "F6_E3M2", ml_dtypes.float6_e3m2fn),
        ("e4m3fn", "F8_E4M3", ml_dtypes.float8_e4m3fn),
        ("e5m2", "F8_E5M2", ml_dtypes.float8_e5m2),
        ("e8m0", "F8_E8M0", ml_dtypes.float8_e8m0fnu),
        ("bf16", "BF16", ml_dtypes.bfloat16),
    ],
)
@pytest.mark.parametrize("rows", [3, 4])
def test_narrow_floats_use_safetensors_own_dtypes_if_they_end_on_a_byte(
    snug, tmp_path, documented_load, name, stored, dtype, rows
):
    original = np.random.default_rng(4).uniform(0.1, 5, (rows, 5)).astype("f4")
    np.save(tmp_path / "in.npy", original)
    snug("convert", "in.npy", "out.safetensors", "--type", name)
    ((key, tensor),) = deserialize((tmp_path / "out.safetensors").read_bytes())
    is_plain = original.size * ml_dtypes.finfo(dtype).bits % 8 == 0
    assert (key, tensor["dtype"]) == (
        ("tensor", stored) if is_plain else ("snug.tensor.codes", "U8")
    )
    values = documented_load(tmp_path / "out.safetensors", "tensor")
    np.testing.assert_array_equal(values.astype("f4"), original.astype(dtype).astype("f4"))


@pytest.mark.parametrize("name", ["q8_0", "q4_1", "mxfp4"])
def test_the_manual_decodes_blocks(snug, tmp_path, documented_load, name):
    np.save(tmp_path / "in.npy", np.random.default_rng(5).normal(size=(3, 64)).astype("f4"))
    snug("convert", "in.npy", "out.safetensors", "--type", name)
    assert list(load_file(tmp_path / "out.safetensors")) == ["snug.tensor.codes"]
    assert_decoders_agree(snug, tmp_path / "out.safetensors", "tensor", documented_load)


@pytest.mark.parametrize("name", ["u4", "i3", "i8", "u16", "f16", "e2m1", "e4m3fn"])
@pytest.mark.parametrize("scale", ["tensor", "row", "column", "2x3"])
def test_the_manual_decodes_fitted_mappings(snug, tmp_path, documented_load, name, scale):
    original = np.random.default_rng(3).uniform(-1, 1, (5, 7)).astype("f4")
    np.save(tmp_path / "in.npy", original)
    snug("convert", "in.npy", "out.safetensors", "--type", name, "--scale", scale)
    values = assert_decoders_agree(snug, tmp_path / "out.safetensors", "tensor", documented_load)
    np.testing.assert_allclose(values, original, atol=0.17)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("fill", [{}, {"fill_bits": "0xfff0000000000000"}])
def test_a_description_written_from_the_manual(snug, tmp_path, documented_load, normalized, fill):
    stored = {
        "c": np.array([0x10, 0x32, 0x98, 0xFE], "u1"),
        "s": np.array([[2, 3, 5, 7, 11]], "f2"),
        "t": np.linspace(-1, 2, 16),
    }
    axes = {"group": ["0", "3"], "phase": ["0", "0"], "step": ["1", "4"]}
    tensor = {
        "codes": {"data": "c", "type": "i4", "shape": [2, 4]},
        "scale": {"data": "s", "type": "f16", "shape": [1, 5]},
        "mapping": {"type": "f64", "normalized": normalized, "missing_code": "0xe"} | axes | fill,
    }
    if not normalized:
        tensor["table"] = {"data": "t", "type": "f64", "shape": [16]}
    description = json.dumps({"version": 1, "tensors": {"w": tensor}})
    save_file(stored, tmp_path / "in.safetensors", {"snug.description": description})
    snug("convert", "in.safetensors", "copy.safetensors")
    for path in tmp_path / "in.safetensors", tmp_path / "copy.safetensors":
        values = assert_decoders_agree(snug, path, "w", documented_load)
        np.testing.assert_equal(values[1, 2], -np.inf if fill else np.nan)


def test_unsupported_arrays_do_not_stop_the_rest(snug, tmp_path):
    odd = {
        "complex": np.zeros(2, "c8"),
        "object": np.array([{}, None]),
        "record": np.zeros(2, [("a", "f4", (2,)), ("it's", [("b", "O")])]),
        "opaque": np.zeros(2, "V2"),
        "text": np.array(["a", "bc"]),
        "date": np.zeros(2, "M8[ns]"),
    }
    np.savez_compressed(tmp_path / "in.npz", good=sample("f4"), **odd)
    listed = entries(snug, "in.npz")
    assert {name for name, entry in listed.items() if entry["problem"]} == set(odd)
    assert all(listed[name]["shape"] == [2] for name in odd)
    snug("convert", "in.npz:good", "out.npy")
    assert_same(np.load(tmp_path / "out.npy"), sample("f4"))


def test_gzip_members_are_joined(snug, tmp_path):
    array = sample("f4", (500, 400))
    data = bytes([0, 0, 0x0D, 2]) + struct.pack(">II", *array.shape) + array.byteswap().tobytes()
    pieces = [data[:2], b"", data[2:300_001], data[300_001:]]
    (tmp_path / "in-idx2.gz").write_bytes(b"".join(map(gzip.compress, pieces)))
    snug("convert", "in-idx2.gz", "out.npy")
    assert_same(np.load(tmp_path / "out.npy"), array)


@pytest.mark.skipif(not FASHION_MNIST.exists(), reason="dataset-fashion-mnist is not installed")
def test_fashion_mnist(snug, tmp_path):
    path = FASHION_MNIST / "t10k-images-idx3-ubyte.gz"
    snug("convert", path, "out.npy")
    pixels = np.frombuffer(gzip.decompress(path.read_bytes()), "u1", offset=16)
    assert_same(np.load(tmp_path / "out.npy"), pixels.reshape(10000, 28, 28))


def is_sanitized(build_dir):
    return re.search(r"SNUG_SANITIZE:STRING=\w", (build_dir / "CMakeCache.txt").read_text())


@pytest.mark.parametrize(
    "arguments",
    [
        "out.npy --type f32",
        "out.npz --type f32",
        "out.gguf --type f32",
        "out.safetensors --type f32 --scale tensor",
        "out.safetensors --type u4 --scale 1x2",
        "out.safetensors --type i4 --scale column",
    ],
)
def test_converting_one_large_tensor_takes_little_memory(snug, build_dir, tmp_path, arguments):
    """The limit counts private memory, and not mapped files."""
    if is_sanitized(build_dir):
        pytest.skip("sanitizers reserve more memory than the limit")
    limit = 96 << 20
    np.lib.format.open_memmap(tmp_path / "in.npy", "w+", "f2", (2, 1 << 24)).flush()

    def set_limit():
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))

    snug("convert", "in.npy", *arguments.split(), "--threads", 2, preexec_fn=set_limit)
    output = tmp_path / arguments.split()[0]
    assert entries(snug, output).popitem()[1]["shape"] == [2, 1 << 24]
    output.unlink()


def test_a_build_without_libraries_names_the_packages(build_dir, tmp_path):
    if is_sanitized(build_dir):
        pytest.skip("plain cc cannot link a sanitized library")
    sources = [*ROOT.glob("src/io/*.c"), *ROOT.glob("cli/*.c"), build_dir / "libsnug.a"]
    flags = [f"-I{ROOT}/include", f"-I{ROOT}/src", "-lm", "-lpthread"]
    sleef = subprocess.run(["pkg-config", "--libs", "sleef"], capture_output=True, text=True)
    flags += sleef.stdout.split()  # the library's own kernels may call it
    subprocess.run(["cc", "-O2", *sources, *flags, "-o", tmp_path / "bare"], check=True)

    def convert(source, target):
        command = [tmp_path / "bare", "convert", source, target]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr

    (tmp_path / "idx").write_bytes(b"\0\0\x08\1\0\0\0\2\5\6")
    (tmp_path / "idx.gz").write_bytes(gzip.compress((tmp_path / "idx").read_bytes()))
    assert convert("idx", "a.npy") == convert("a.npy", "b.npy") == ""
    assert np.load(tmp_path / "b.npy").tolist() == [5, 6]
    assert "zlib1g-dev" in convert("idx.gz", "a.npy")
    assert "libzip-dev" in convert("idx", "a.npz")
    assert "libcjson-dev" in convert("idx", "a.safetensors")
    assert "libcsv-dev" in convert("idx", "a.csv")
