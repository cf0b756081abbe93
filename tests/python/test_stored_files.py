"""Files that snug 1.0.0 wrote keep their meaning, and files from a later format are refused."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import shared_library
import specimen_files
from specimens import FILES, LABELS, values_of

KEPT = Path(__file__).resolve().parents[1] / "compatibility/1.0.0"


@pytest.fixture(scope="module")
def library(build_dir):
    return shared_library.load(build_dir)


def assert_holds_its_specimens(library, path):
    for name, expected in FILES[path.name].items():
        stored, values = specimen_files.read(library, path, name)
        assert stored == expected, name
        np.testing.assert_array_equal(values, values_of(expected), err_msg=name, strict=True)


def description_of(path):
    data = path.read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return json.loads(header["__metadata__"]["snug.description"])


@pytest.mark.parametrize("name", FILES)
def test_a_kept_file_has_the_same_types_mappings_and_values(library, name):
    assert_holds_its_specimens(library, KEPT / name)


@pytest.mark.parametrize("name", FILES)
def test_a_kept_file_lists_its_tensors_and_no_others(snug, name):
    rows = [line.split("\t") for line in snug("info", KEPT / name).stdout.splitlines()[1:]]
    listed = [row[0] for row in rows if not row[-1].startswith("part of")]
    assert listed == list(FILES[name])


def test_a_kept_table_has_its_labels(snug):
    rows = list(csv.reader(snug("convert", KEPT / "table.csv").stdout.splitlines(), "excel-tab"))
    assert ([row[0] for row in rows[1:]], rows[0][1:]) == LABELS["table.csv"]


@pytest.mark.parametrize("name", FILES)
def test_what_is_written_today_means_the_same(library, tmp_path, name):
    specimen_files.write(library, tmp_path / name)
    assert_holds_its_specimens(library, tmp_path / name)
    if name.endswith(".safetensors"):  # so that 1.0.0, which refuses unknown fields, reads it
        assert description_of(tmp_path / name) == description_of(KEPT / name)


@pytest.mark.parametrize(
    ("name", "version", "later", "message"),
    [
        ("mappings.safetensors", b'version\\":1', b'version\\":2', "needs a later snug"),
        ("cube.npy", b"NUMPY\1\0", b"NUMPY\4\0", ".npy version 4.0 is not supported"),
        ("types.npz", b"NUMPY\1\0", b"NUMPY\4\0", ".npy version 4.0 is not supported"),
        ("types.gguf", b"GGUF\3\0", b"GGUF\4\0", "GGUF version 4 is not supported"),
        ("mesh.ply", b"endian 1.0", b"endian 2.0", "version 1.0"),
    ],
)
def test_a_later_version_is_refused(snug, tmp_path, name, version, later, message):
    (tmp_path / name).write_bytes((KEPT / name).read_bytes().replace(version, later))
    assert message in snug("convert", name, "out.safetensors", status=1).stderr
    assert not (tmp_path / "out.safetensors").exists()
