"""snug convert, against NumPy."""

import json
import resource

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file


@pytest.fixture
def convert(snug, tmp_path):
    """Converts an array with some options, and returns its decoded values and the messages."""

    def run(values, *options):
        np.save(tmp_path / "in.npy", values)
        messages = snug("convert", "in.npy", "out.safetensors", *options).stderr
        snug("convert", "out.safetensors", "decoded.npy", "--type", "f64")
        return np.load(tmp_path / "decoded.npy"), messages

    return run


def noise(*shape):
    return np.random.default_rng(2).normal(size=shape).astype(np.float32)


def test_casts_round_to_nearest_even(convert):
    values = noise(5, 7)
    assert np.array_equal(convert(values, "--type", "f16")[0], values.astype(np.float16))
    halves = np.arange(-7, 7, 0.5)
    decoded, messages = convert(halves, "--type", "i4")
    assert np.array_equal(decoded, np.rint(halves)) and messages == ""
    assert np.array_equal(convert(halves, "--type", "i4", "--truncate")[0], np.trunc(halves))


def test_warns_of_clipping_and_flattening(convert):
    decoded, messages = convert(np.array([-1, 3, 16, 99]), "--type", "u4")
    assert decoded.tolist() == [0, 3, 15, 15]
    assert "clipped 3 of 4 values" in messages and "flattened" not in messages
    decoded, messages = convert(np.array([0.1, 0.2]), "--type", "u8")
    assert decoded.tolist() == [0, 0]
    assert "flattened" in messages and "--scale" in messages and "clipped" not in messages


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--type e4m3fn", [1.25, 3, 448]),
        ("--type e4m3fn --no-saturation", [1.25, 3, np.nan]),
        ("--type e5m2 --no-saturation", [1.25, 3, np.inf]),
        ("--type e8m0", [1, 4, 2**17]),
        ("--type e8m0 --e8m0-rounding up", [2, 4, 2**17]),
        ("--type e8m0 --e8m0-rounding down", [1, 2, 2**16]),
    ],
)
def test_options_of_the_8_bit_floats(convert, options, expected):
    np.testing.assert_array_equal(convert(np.array([1.25, 3, 1e5]), *options.split())[0], expected)


def test_threshold(convert):
    values = np.arange(-6, 6).reshape(3, 4)
    assert np.array_equal(convert(values, "--threshold", "-2")[0], values > -2)


def fitted(matrix, rows, columns, steps):
    """The values after rounding each block to equal steps from its minimum to its maximum."""
    result = matrix.astype(np.float64)
    for top in range(0, matrix.shape[0], rows):
        for left in range(0, matrix.shape[1], columns):
            block = result[top : top + rows, left : left + columns]
            low, step = block.min(), np.ptp(block) / steps
            block[:] = low + np.rint((block - low) / (step or 1)) * step
    return result


@pytest.mark.parametrize("shape", [(7, 24), (7, 4, 6), (7, 2, 1, 2, 6), (24,)])
@pytest.mark.parametrize(
    ("scale", "rows", "columns"),
    [
        ("tensor", 7, 24),
        ("row", 1, 24),
        ("column", 7, 1),
        ("1x3", 1, 3),
        ("2x12", 2, 12),
        ("3x100", 3, 100),
    ],
)
def test_scale_groups(convert, shape, scale, rows, columns):
    values = noise(*shape)
    decoded, messages = convert(values, "--type", "u4", "--scale", scale)
    expected = fitted(values.reshape(-1, 24), rows, columns, 15).reshape(shape)
    np.testing.assert_allclose(decoded, expected, atol=1e-5)
    assert messages == ""


@pytest.mark.parametrize("order", ["C", "F"])
def test_groups_that_cut_across_axes_give_a_matrix(convert, order):
    values = noise(3, 4, 6).copy(order)
    decoded, messages = convert(values, "--type", "u4", "--scale", "1x5")
    np.testing.assert_allclose(decoded, fitted(values.reshape(3, 24), 1, 5, 15), atol=1e-5)
    assert "stored as a 3x24 matrix" in messages


@pytest.mark.parametrize("shape", [(0, 4), (4, 0), (0, 4, 6), (4, 0, 6), ()])
def test_empty_tensors_and_scalars(convert, shape):
    assert convert(np.ones(shape), "--type", "i8", "--scale", "2x3")[0].shape == shape


def test_nan_needs_a_missing_code(snug, convert):
    values = np.array([0, np.nan, 1, 2])
    decoded, _ = convert(values, "--type", "u2", "--scale", "tensor", "--missing")
    np.testing.assert_array_equal(decoded, values)
    assert "NaN" in snug("convert", "in.npy", "x.npy", "--type", "u8", status=1).stderr


def test_without_a_type_the_mapping_is_kept(snug, tmp_path, convert):
    decoded, _ = convert(noise(4, 8), "--type", "i8", "--scale", "row")
    snug("convert", "out.safetensors", "copy.safetensors")
    (entry,) = json.loads(snug("info", "copy.safetensors", "--json").stdout)["tensors"]
    assert (entry["type"], entry["mapping"]) == ("i8", True)
    snug("convert", "copy.safetensors", "copy.npy", "--type", "f64")
    assert np.array_equal(np.load(tmp_path / "copy.npy"), decoded)

    assert "--type f32" in snug("convert", "copy.safetensors", "lost.npy", status=1).stderr
    assert not (tmp_path / "lost.npy").exists()


def test_a_whole_file_keeps_names_and_metadata(snug, tmp_path):
    model = {"weight": noise(4, 8), "bias": noise(8), "half": noise(2, 2).astype(np.float16)}
    save_file(model, tmp_path / "a.safetensors", metadata={"licence": "MIT"})
    messages = snug("convert", "a.safetensors", "b.safetensors", "--type", "f16").stderr
    assert "converted 2 tensors to f16" in messages and "(already of that type): half" in messages
    converted = load_file(tmp_path / "b.safetensors")
    assert converted.keys() == model.keys()
    assert all(np.array_equal(converted[name], model[name].astype(np.float16)) for name in model)
    with safe_open(tmp_path / "b.safetensors", "numpy") as file:
        assert file.metadata()["licence"] == "MIT"

    assert "metadata" not in messages
    assert (
        "cannot hold 1 of the input's metadata" in snug("convert", "a.safetensors", "b.npz").stderr
    )

    options = ["--type", "i4", "--scale", "row"]
    messages = snug("convert", "a.safetensors", "c.safetensors", *options).stderr
    assert "left 1 tensor (not matrices): bias" in messages
    snug("convert", "c.safetensors:bias", "bias.npy")
    assert np.array_equal(np.load(tmp_path / "bias.npy"), model["bias"])
    assert "3 tensors" in snug("convert", "a.safetensors", "all.npy", status=2).stderr


def test_an_unloadable_tensor_is_never_dropped(snug, tmp_path):
    np.savez_compressed(tmp_path / "a.npz", fine=np.ones(2), waves=np.zeros(2, complex))
    assert "'waves'" in snug("convert", "a.npz", "b.npz", status=1).stderr
    assert not (tmp_path / "b.npz").exists()
    snug("convert", "a.npz:fine", "b.npz")
    assert np.load(tmp_path / "b.npz").files == ["fine"]


def test_converts_a_file_onto_itself(snug, tmp_path):
    np.save(tmp_path / "a.npy", noise(100, 100))
    snug("convert", "a.npy", "a.npy")
    assert np.array_equal(np.load(tmp_path / "a.npy"), noise(100, 100))


@pytest.mark.parametrize("output", ["out.npy", "out.npz", "out.safetensors"])
def test_a_file_size_limit_leaves_the_old_output(snug, tmp_path, output):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    np.save(tmp_path / "in.npy", noise(100, 100))
    (tmp_path / output).write_text("old")
    result = snug("convert", "in.npy", output, status=1, preexec_fn=limit_file_size)
    assert "File too large" in result.stderr
    assert (tmp_path / output).read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.npy", output]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("out.txt", "must end in .npy, .npz, .safetensors, .gguf, .ply, .csv or .tsv"),
        ("out.gguf --type q4_k", "can be read, but not encoded"),
        ("out.gguf --type q4_0 --scale row", "scales of its own"),
        ("out.npy --type f16 --no-saturation", "needs --type e4m3fn or e5m2"),
        ("out.npy --type f16 --e8m0-rounding up", "needs --type e8m0"),
        ("out.npy --type e8m0 --e8m0-rounding over", "not 'over'"),
        ("out.npy --only a", "--only needs --type"),
        ("out.npy --keep a", "--keep needs --type"),
        ("out.npy --as f33", "f33"),
        ("out.npy --delimiter ;;", "--delimiter needs one character"),
        ("out.npy --decimal ;", "--decimal needs"),
        ("out.npy --header --no-header", "cannot be combined"),
        ("out.npy --type f33", "f33"),
        ("out.npy --scale row", "--scale needs --type"),
        ("out.npy --truncate", "--truncate needs --type"),
        ("out.npy --type u4 --missing", "--missing needs --scale"),
        ("out.npy --type u4 --scale rows", "not 'rows'"),
        ("out.npy --type u4 --scale 0x4", "not '0x4'"),
        ("out.npy --type u4 --scale 4x", "not '4x'"),
        ("out.npy --type u4 --scale 4x4x4", "not '4x4x4'"),
        ("out.npy --type u4 --scale row --truncate", "cannot be combined"),
        ("out.npy --type u1 --scale row --threshold 1", "cannot be combined"),
        ("out.npy --type u8 --threshold 1", "gives u1"),
        ("out.npy --threshold nan", "needs a number"),
    ],
)
def test_bad_usage_is_refused_before_the_input_is_opened(snug, arguments, message):
    assert message in snug("convert", "absent.npy", *arguments.split(), status=2).stderr
