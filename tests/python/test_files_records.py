"""NumPy's structured arrays, and the opaque ones that ml_dtypes leaves."""

import ml_dtypes
import numpy as np
import pytest

POINT = [("x", "<f4"), ("y", ">f8")]
RECORDS = {
    "packed": np.dtype([("a", "u1"), ("b", "f8"), ("c", "i2", (2, 3))]),
    "aligned": np.dtype([("a", "u1"), ("b", "f8"), ("c", "i2")], align=True),
    "gaps": np.dtype(
        {"names": ["a", "b"], "formats": ["i2", "?"], "offsets": [3, 9], "itemsize": 16}
    ),
    "nested": np.dtype([("id", "u2"), ("line", [("ends", POINT, (2,)), ("w", "f2")], (3,))]),
    "repeated twice": np.dtype([("a", np.dtype(("i2", (2,))), (3,)), ("b", "u1")]),
    "titled": np.dtype([(("a title", "a"), "i4"), ("none", "f4", (0,))]),
    "Latin-1": np.dtype([("größe", "u1"), ("it's \"\\", "u1"), ("a\xa0\u200bb", "u1")]),
    "UTF-8": np.dtype([("温度 😀", "f4"), ("ö", "u1")]),
}


def fields_of(array, path):
    if array.dtype.names is None:
        return {path: array}
    prefix = f"{path}." if path else ""
    nested = (fields_of(array[name], prefix + name) for name in array.dtype.names)
    return {name: field for fields in nested for name, field in fields.items()}


def random_records(dtype, shape):
    data = np.random.default_rng(1).bytes(int(np.prod(shape)) * dtype.itemsize)
    return np.frombuffer(data, dtype).reshape(shape)


def assert_fields(path, expected):
    with np.load(path) as actual:
        assert list(actual) == list(expected)
        for name, field in expected.items():
            native = field.astype(field.dtype.newbyteorder("="))
            assert (actual[name].dtype, actual[name].shape) == (native.dtype, native.shape)
            assert actual[name].tobytes() == native.tobytes()


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
@pytest.mark.parametrize("kind", RECORDS)
@pytest.mark.parametrize(("shape", "order"), [((4, 5), "C"), ((4, 5), "F"), ((), "C"), ((0,), "C")])
def test_each_field_is_a_tensor(snug, tmp_path, kind, shape, order):
    records = random_records(RECORDS[kind], shape).copy(order)
    np.save(tmp_path / "in.npy", records)
    snug("convert", "in.npy", "out.npz")
    assert_fields(tmp_path / "out.npz", fields_of(records, ""))


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_fields_in_an_archive_follow_their_member(snug, tmp_path, save):
    arrays = {"plain": np.arange(3)}
    arrays |= {kind: random_records(RECORDS[kind], (7,)) for kind in ("nested", "packed")}
    save(tmp_path / "in.npz", **arrays)
    snug("convert", "in.npz", "out.npz")
    expected = [fields_of(array, name).items() for name, array in arrays.items()]
    assert_fields(tmp_path / "out.npz", dict(pair for pairs in expected for pair in pairs))


def test_unsupported_fields_spare_the_rest(snug, tmp_path):
    dtype = np.dtype([("name", "U3"), ("tag", "S2"), ("when", "M8[ns]"), ("z", "c8"), ("n", "i4")])
    records = random_records(dtype, (5,))
    np.save(tmp_path / "in.npy", records)
    snug("convert", "in.npy:n", "out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), records["n"])
    assert "<U3" in snug("convert", "in.npy:name", "out.npy", status=1).stderr


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("bf16", ml_dtypes.bfloat16),
        ("e5m2", ml_dtypes.float8_e5m2),
        ("e3m2", ml_dtypes.float6_e3m2fn),
        ("i4", ml_dtypes.int4),
    ],
)
def test_opaque_elements_need_their_type(snug, tmp_path, name, dtype):
    values = np.array([[-6, 0, 1], [2, -3, 4]], "f4").T
    np.save(tmp_path / "in.npy", values.astype(dtype))
    convert = ["convert", "in.npy", "out.npy", "--type", "f32"]
    assert "give their type" in snug(*convert, status=1).stderr
    assert "size" in snug(*convert, "--as", "f32", status=1).stderr
    snug(*convert, "--as", name)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), values)
