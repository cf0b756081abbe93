"""Inputs that need describing (raw bytes, opaque arrays, tables), and tables as output."""

import gzip
import os

import ml_dtypes
import numpy as np
import pytest

BYTES = np.arange(96, dtype=np.uint8)


@pytest.fixture
def read(snug, tmp_path):
    """The values of an input, as f64."""
    BYTES.tofile(tmp_path / "a.bin")

    def run(word, *options):
        snug("convert", word, "values.npy", "--type", "f64", *options)
        return np.load(tmp_path / "values.npy")

    return run


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("u8", BYTES),
        ("i32,shape=-1x3", BYTES.view("<i4").reshape(-1, 3)),
        ("u16,endian=big,offset=2", BYTES[2:].view(">u2")),
        ("u8,shape=2x3,offset=5", BYTES[5:11].reshape(2, 3)),
        ("f16,shape=-1x3,offset=12,strides=32x2", BYTES.view("<f2").reshape(3, 16)[:, 6:9]),
        ("u8,shape=12x8,strides=1x12", BYTES.reshape(8, 12).T),
        ("u8,shape=96,offset=95,strides=-1", BYTES[::-1]),
        ("u8,shape=-1x4,offset=3,strides=4x-1", BYTES.reshape(-1, 4)[:, ::-1]),
        ("u4,offset=4bit,strides=1", BYTES >> 4),
        ("u2,shape=-1x2,strides=1x2bit", np.stack([BYTES & 3, BYTES >> 2 & 3], 1)),
        ("q8_0,offset=62", BYTES[62:64].view("<f2").astype(np.float32) * BYTES[64:]),
    ],
)
def test_raw_bytes(read, description, expected):
    assert np.array_equal(read(f"a.bin:raw={description}"), expected)


@pytest.mark.parametrize(
    ("description", "status", "message"),
    [
        ("f33", 2, "f33"),
        ("u8,size=3", 2, "cannot read 'size=3'"),
        ("u8,shape=3x", 2, "cannot read 'shape=3x'"),
        ("u8,shape=" + "1x" * 16 + "1", 2, "cannot read"),
        ("u8,offset=-1", 2, "cannot read"),
        ("u8,offset=9223372036854775807", 2, "cannot read"),
        ("u8,shape=2x2,strides=1", 2, "one stride for each axis"),
        ("u8,strides=0", 2, "rows that follow one another"),
        ("u8,shape=-1x0", 2, "rows that follow one another"),
        ("u8,shape=-1x7", 1, "5 bytes are left over"),
        ("u8,shape=97", 1, "a.bin"),
        ("u8,shape=2x-1", 1, "a.bin"),
        ("u8,offset=96", 1, "a.bin"),
        ("u8,shape=-1x4,strides=1x1000000000000000000", 1, "a.bin"),
        ("u8,strides=1000000000000000000,shape=10", 1, "a.bin"),
    ],
)
def test_bad_descriptions_of_raw_bytes(snug, tmp_path, description, status, message):
    BYTES.tofile(tmp_path / "a.bin")
    assert message in snug("info", f"a.bin:raw={description}", status=status).stderr


def test_gzipped_bytes_are_not_taken_for_raw_ones(snug, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(BYTES.tobytes()))
    assert "gunzip" in snug("info", "a.gz:raw=u8", status=1).stderr


def test_knn_mixes_raw_bytes_with_other_inputs(snug, tmp_path):
    BYTES.tofile(tmp_path / "a.bin")
    np.save(tmp_path / "query.npy", [8.0, 9, 10, 13])
    lines = snug("knn", "a.bin:raw=u8,shape=-1x4", "query.npy", "-k", 1).stdout.splitlines()
    assert lines[1:] == ["0\t0\t2\t2"]


def test_as_names_the_type_of_opaque_elements(snug, read, tmp_path):
    np.save(tmp_path / "a.npy", np.array([1.5, -3], ml_dtypes.bfloat16))
    assert "cannot load" in snug("convert", "a.npy", "b.npy", status=1).stderr
    assert read("a.npy", "--as", "bf16").tolist() == [1.5, -3]
    assert "\tbf16\t" in snug("info", "a.npy", "--as", "bf16").stdout


def test_records_become_named_columns(snug, tmp_path):
    np.save(tmp_path / "a.npy", np.array([(1, 2.5), (4, 0.1)], [("id", "u1"), ("x", "f4")]))
    assert snug("convert", "a.npy").stdout == "id\tx\n1\t2.5\n4\t0.1\n"


def test_a_field_of_a_structured_array(read, tmp_path):
    records = np.array([(1, (2.5, 3)), (4, (5.5, 6))], [("id", "u1"), ("at", "f4", 2)])
    np.save(tmp_path / "a.npy", records)
    assert np.array_equal(read("a.npy:at"), records["at"])


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1,5\n2,5\n", "--delimiter ,", [[1, 5], [2, 5]]),
        ("1,5\n2,5\n", "--decimal ,", [[1.5], [2.5]]),
        ("1\t5\n2\t5\n", "--delimiter tab --header", [[2, 5]]),
        ("1  5\n2 5\n", "--delimiter space --no-header", [[1, 5], [2, 5]]),
        ("0.1;2049\n", "--as f16", np.array([[0.1, 2049]], np.float16)),
    ],
)
def test_options_for_tables(read, tmp_path, text, options, expected):
    (tmp_path / "a.csv").write_text(text)
    assert np.array_equal(read("a.csv", *options.split()), expected)


def test_labels_are_kept(snug, tmp_path):
    (tmp_path / "a.csv").write_text("name;x;y\nann;1,5;2\nbob;3;4,25\n")
    snug("convert", "a.csv", "b.tsv", "--type", "f16")
    text = (tmp_path / "b.tsv").read_text()
    assert [line.split("\t")[1:] for line in text.splitlines()][0] == ["x", "y"]
    assert text.splitlines()[1:] == ["ann\t1.5\t2.0", "bob\t3.0\t4.25"]
    assert snug("convert", "a.csv", "--type", "f16").stdout == text


def test_without_an_output_a_table_is_printed(snug, tmp_path):
    np.save(tmp_path / "a.npy", np.array([[0.1, 2.5], [3.25, -1e30]], np.float32))
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    header, *rows = snug("convert", "a.npy", env=environment).stdout.splitlines()
    assert header == "c0\tc1" and rows[0] == "0.1\t2.5"
    assert np.array_equal(np.loadtxt(rows, np.float32), np.load(tmp_path / "a.npy"))
    assert [path.name for path in tmp_path.iterdir()] == ["a.npy"]


@pytest.mark.parametrize(("output", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
@pytest.mark.parametrize("search", ["-k 2", "-k 1000000000000", "--radius 1.5", "--radius -1"])
def test_knn_writes_the_table_that_it_prints(snug, tmp_path, output, delimiter, search):
    np.save(tmp_path / "a.npy", [[0, 0], [1, 1], [np.nan, 0], [5, 5]])
    arguments = ["knn", "a.npy", "a.npy", *search.split()]
    header, *printed = (line.split("\t") for line in snug(*arguments).stdout.splitlines())
    snug(*arguments, "-o", output)
    names, *rows = (line.split(delimiter) for line in (tmp_path / output).read_text().splitlines())
    assert names == header
    assert [row[:3] for row in rows] == [row[:3] for row in printed]
    assert [float(row[3]) for row in rows] == [float(row[3]) for row in printed]
