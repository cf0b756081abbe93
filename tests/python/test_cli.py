"""What all commands share, and the two that only list things: info and devices."""

import gzip
import json
import os
import re
import shlex
import struct

import numpy as np
import pytest
from safetensors.numpy import save_file

COMMANDS = ["info", "convert", "eval", "matmul", "knn", "devices"]


def table(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_overview_lists_every_command(snug):
    overview = snug("--help").stdout
    assert re.findall(r"^  (\w+)  +[A-Z]", overview, re.MULTILINE) == COMMANDS
    assert snug(status=2).stderr == overview


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_common_options(snug, command):
    text = snug(command, "--help").stdout
    assert f"Examples:\n  snug {command}" in text
    assert "--device" in text and "--threads" in text
    assert max(map(len, text.splitlines())) <= 80


def test_examples_in_the_help_run(snug, tmp_path):
    rows = np.random.default_rng(1).integers(0, 256, (40, 64), np.uint8)
    for name in "images", "queries", "train", "test", "part1", "part2":
        np.save(tmp_path / name, rows)
    members = dict.fromkeys(["images", "vectors", "points", "probes"], rows)
    np.savez(tmp_path / "data.npz", valid=np.ones(40, bool), **members)
    model = dict.fromkeys(["embedding", "weight"], rows.astype(np.float32))
    save_file(model, tmp_path / "model.safetensors")
    rows.tofile(tmp_path / "mesh.bin")
    snug("convert", "mesh.bin:raw=u8,shape=40x3", "scan.ply")
    np.savetxt(tmp_path / "run.txt", rows[:, :8] + 0.5)
    np.save(tmp_path / "arm.npy", rows[:, :3])
    idx = struct.pack(">4B2I", 0, 0, 8, 2, *rows.shape) + rows.tobytes()
    (tmp_path / "images-idx3-ubyte.gz").write_bytes(gzip.compress(idx))
    snug("convert", "train.npy", "train-u4.safetensors", "--type", "u4", "--scale", "tensor")
    for name in "train", "test":
        snug("convert", f"{name}.npy", f"{name}-u1.safetensors", "--threshold", 127)

    for command in [], *([each] for each in COMMANDS):
        text = snug(*command, "--help").stdout.replace("\\\n", "")
        examples = re.findall(r"^  snug (.*)", text, re.MULTILINE)
        assert examples
        for example in examples:
            snug(*shlex.split(example))


def test_version(snug):
    assert re.fullmatch(r"snug \d+\.\d+\.\d+\n", snug("--version").stdout)
    assert snug("knn", "--version").stdout == snug("--version").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("frobnicate", "'frobnicate' is not a command"),
        ("info", "too few arguments"),
        ("info a b", "too many arguments"),
        ("info a --jason", "unknown option '--jason'"),
        ("info a -xy", "unknown option '-x'"),
        ("info a --json=1", "takes no value"),
        ("info a --threads", "--threads needs a value"),
        ("info a --threads 0", "--threads needs a whole number"),
        ("info a --threads 2x", "not '2x'"),
        ("info a --threads 99999999999999999999", "--threads needs a whole number"),
        ("info a --device abacus", "abacus"),
        ("devices extra", "too many arguments"),
    ],
)
def test_bad_usage(snug, arguments, message):
    result = snug(*arguments.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_devices(snug):
    header, cpu, *others = table(snug("devices", "--device", "cpu", "--threads", 1))
    assert header == ["name", "available", "description"]
    assert cpu[:2] == ["cpu", "yes"]
    assert all(available in ("yes", "no") and why for _, available, why in others)
    assert "portable" in snug("devices", env=os.environ | {"SNUG_ISA": "portable"}).stdout


def test_an_absent_device_is_a_failure(snug):
    assert "cuda" in snug("devices", "--device", "cuda:99", status=1).stderr


def test_info_lists_each_tensor(snug, tmp_path):
    np.savez(tmp_path / "a.npz", cube=np.zeros((2, 3, 4), np.float16), one=np.int32(7))
    assert table(snug("info", "a.npz")) == [
        ["name", "type", "shape", "bytes", "note"],
        ["cube", "f16", "2x3x4", "48", ""],
        ["one", "i32", "scalar", "4", ""],
    ]
    assert json.loads(snug("info", "--json", "a.npz:cube").stdout)["tensors"] == [
        {
            "name": "cube",
            "type": "f16",
            "shape": [2, 3, 4],
            "bytes": 48,
            "mapping": False,
            "problem": None,
        }
    ]


def test_info_of_a_file_without_tensors(snug, tmp_path):
    save_file({}, tmp_path / "none.safetensors")
    assert json.loads(snug("info", "none.safetensors", "--json").stdout) == {"tensors": []}


def test_info_says_why_a_tensor_cannot_be_loaded(snug, tmp_path):
    np.savez(tmp_path / "a.npz", waves=np.zeros(2, complex), fine=np.zeros(2))
    _, waves, fine = table(snug("info", "a.npz"))
    assert waves[4].startswith("cannot be loaded: ") and fine[4] == ""
    assert json.loads(snug("info", "a.npz", "--json").stdout)["tensors"][0]["problem"]


@pytest.mark.parametrize("file", ["a.npz", "12:30.npz", "a:b/c:d.npz"])
@pytest.mark.parametrize("name", ["x", "layer:0", ":"])
def test_colons_in_file_and_tensor_names(snug, tmp_path, file, name):
    (tmp_path / "a:b").mkdir()
    (tmp_path / "12").touch()
    np.savez(tmp_path / file, other=np.zeros(1), **{name: np.zeros(5)})
    assert len(table(snug("info", file))) == 3
    assert table(snug("info", f"{file}:{name}"))[1:] == [[name, "f64", "5", "40", ""]]


def test_a_file_name_may_look_like_an_option(snug, tmp_path):
    np.save(tmp_path / "-a.npy", np.zeros(3))
    assert table(snug("info", "--", "-a.npy"))[1][2] == "3"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("\x1b[2Jred", r"\x1b[2Jred"),
        ("tab\tline\n", r"tab\x09line\x0a"),
        ("\x9b1m\u202e", r"\xc2\x9b1m\xe2\x80\xae"),
        ('größe "重" \\ 🙂', 'größe "重" \\ 🙂'),
    ],
)
def test_names_stay_text(snug, tmp_path, name, shown):
    save_file({name: np.zeros(1)}, tmp_path / "a.safetensors")
    assert table(snug("info", "a.safetensors"))[1][0] == shown
    listing = snug("info", "a.safetensors", "--json").stdout
    assert json.loads(listing)["tensors"][0]["name"] == name
    assert listing.replace("\n", "").isprintable()
    assert f"'{shown}?'" in snug("info", f"a.safetensors:{name}?", status=1).stderr


def test_bytes_that_are_not_utf8_are_escaped(snug):
    word = os.fsdecode(b"\xff\xc0\x80\xed\xa0\x80\xe2\x82")
    assert r"'\xff\xc0\x80\xed\xa0\x80\xe2\x82'" in snug(word, status=2).stderr


def test_bad_files(snug, tmp_path):
    assert "No such file" in snug("info", "absent.npy", status=1).stderr
    np.save(tmp_path / "a.npy", np.zeros(100))
    assert "no tensor named 'b'" in snug("info", "a.npy:b", status=1).stderr
    os.truncate(tmp_path / "a.npy", 200)
    assert "a.npy" in snug("info", "a.npy", status=1).stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", ["--help", "info a.npy", "knn a.npy a.npy -k 50"])
def test_a_failed_write_to_standard_output_is_reported(snug, tmp_path, arguments):
    np.save(tmp_path / "a.npy", np.eye(50))
    with open("/dev/full", "w") as full:
        result = snug(*arguments.split(), stdout=full, status=1)
    assert "cannot write to standard output: No space left" in result.stderr
