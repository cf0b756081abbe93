"""The gguf package opens what snug writes, and snug opens what it writes."""

import json
import struct

import gguf
import numpy as np
import pytest
from gguf import GGMLQuantizationType, GGUFEndian, GGUFReader, GGUFValueType, GGUFWriter
from safetensors import safe_open
from safetensors.numpy import save_file

WEIGHTS = np.random.default_rng(1).normal(size=(3, 64)).astype("f4")
NUMBERS = {
    "UINT8": 255,
    "INT8": -128,
    "UINT16": 65534,
    "INT16": -300,
    "UINT32": 2**32 - 2,
    "INT32": -70000,
    "UINT64": 2**64 - 2,
    "INT64": -(2**63) + 1,
    "FLOAT32": 1.5,
    "FLOAT64": 0.1,
    "BOOL": True,
}


def write_model(path, tensors, alignment=None, **keywords):
    writer = GGUFWriter(path, "llama", **keywords)
    if alignment:
        writer.add_custom_alignment(alignment)
    writer.add_file_type(0)
    writer.add_string("general.name", 'größe "1"\n')
    writer.add_string("quantize.imatrix.file", "imatrix.dat")
    writer.add_uint32("split.tensors.count", len(tensors))
    writer.add_array("tokenizer.ggml.tokens", ["a", "", "\0"])
    writer.add_array("tokenizer.ggml.scores", [0.5, -2.0])
    writer.add_array("nested", [[1, 2], [3]])
    for kind, value in NUMBERS.items():
        writer.add_key_value(f"number.{kind}", value, GGUFValueType[kind])
    for name, array in tensors.items():
        writer.add_tensor(name, array)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def metadata_of(path):
    """Each key's types, and the numbers and bytes that make up its value."""
    return {
        key: (field.types, [part.tolist() for part in field.parts[3:]])
        for key, field in GGUFReader(path).fields.items()
        if not key.startswith("GGUF.")
    }


def values_of(path):
    return {key: field.contents() for key, field in GGUFReader(path).fields.items()}


@pytest.mark.parametrize("alignment", [None, 8, 4096])
@pytest.mark.parametrize("order", [GGUFEndian.LITTLE, GGUFEndian.BIG])
def test_a_copy_is_the_file_that_gguf_would_write(snug, tmp_path, order, alignment):
    dtypes = ["i1", "i2", "i4", "i8", "f2", "f4", "f8"]
    tensors = {dtype: (WEIGHTS[:, :5] * 30).astype(dtype) for dtype in dtypes}
    write_model(tmp_path / "little.gguf", tensors, alignment)
    write_model(tmp_path / "in.gguf", tensors, alignment, endianess=order)
    snug("convert", "in.gguf", "out.gguf")
    assert (tmp_path / "out.gguf").read_bytes() == (tmp_path / "little.gguf").read_bytes()


@pytest.mark.parametrize("name", ["q8_0", "q4_0", "q4_1", "q5_0", "q5_1", "mxfp4", "f16", "bf16"])
def test_converted_models_keep_what_is_still_true(snug, tmp_path, name):
    write_model(tmp_path / "in.gguf", {"w": WEIGHTS})
    snug("convert", "in.gguf", "out.gguf", "--type", name)
    kind = GGMLQuantizationType[name.upper()]
    (tensor,) = GGUFReader(tmp_path / "out.gguf").tensors
    assert (tensor.name, tensor.tensor_type, tensor.shape.tolist()) == ("w", kind, [64, 3])
    assert tensor.data.tobytes() == gguf.quantize(WEIGHTS, kind).tobytes()

    values = values_of(tmp_path / "out.gguf")
    file_type = None if name == "mxfp4" else gguf.LlamaFileType[f"MOSTLY_{name.upper()}"]
    assert values.get("general.file_type") == file_type
    assert values.get("general.quantization_version") == (None if "16" in name else 2)
    assert "quantize.imatrix.file" not in values
    before, after = metadata_of(tmp_path / "in.gguf"), metadata_of(tmp_path / "out.gguf")
    del before["general.file_type"], before["quantize.imatrix.file"]
    assert {key: after[key] for key in before} == before


def test_one_tensor_of_a_shard_is_no_shard(snug, tmp_path):
    write_model(tmp_path / "in.gguf", {"a": WEIGHTS, "b": WEIGHTS[:1].astype("f2")})
    snug("convert", "in.gguf:b", "out.gguf")
    values = values_of(tmp_path / "out.gguf")
    assert "split.tensors.count" not in values
    assert values["general.file_type"] == gguf.LlamaFileType.MOSTLY_F16


def test_strings_cross_to_safetensors(snug, tmp_path):
    write_model(tmp_path / "in.gguf", {"w": WEIGHTS})
    snug("convert", "in.gguf", "out.safetensors")
    with safe_open(tmp_path / "out.safetensors", "numpy") as file:
        np.testing.assert_array_equal(file.get_tensor("w"), WEIGHTS)
        assert file.metadata() == {
            "general.architecture": "llama",
            "general.name": 'größe "1"\n',
            "quantize.imatrix.file": "imatrix.dat",
        }


def test_strings_cross_from_safetensors_unless_gguf_reserves_their_keys(snug, tmp_path):
    metadata = {"format": "pt", "general.alignment": "7", "general.file_type": "x", "": "y"}
    save_file({"w": WEIGHTS}, tmp_path / "in.safetensors", metadata)
    snug("convert", "in.safetensors", "out.gguf")
    values = values_of(tmp_path / "out.gguf")
    assert metadata_of(tmp_path / "out.gguf").keys() == {"format", "general.file_type"}
    assert (values["format"], values["general.file_type"]) == ("pt", 0)


def test_blocks_pass_through_safetensors_unchanged(snug, tmp_path):
    np.save(tmp_path / "in.npy", WEIGHTS)
    snug("convert", "in.npy", "first.gguf", "--type", "q5_1")
    snug("convert", "first.gguf", "middle.safetensors")
    snug("convert", "middle.safetensors", "last.gguf")
    assert (tmp_path / "last.gguf").read_bytes() == (tmp_path / "first.gguf").read_bytes()


def one_tensor(kind, order):
    """A file with 512 zeroed elements of a type."""
    length, size = gguf.GGML_QUANT_SIZES[kind]
    header = b"GGUF" + struct.pack(f"{order}IQQQ1sIQIQ", 3, 1, 0, 1, b"w", 1, 512, kind, 0)
    return header.ljust(64, b"\0") + bytes(512 // length * size)


# The gguf package still gives Q8_1 the two f32 that ggml has since narrowed to f16.
@pytest.mark.parametrize("kind", [k for k in GGMLQuantizationType if k.name != "Q8_1"], ids=repr)
def test_every_type_is_listed_with_its_name_and_size(snug, tmp_path, kind):
    contents = one_tensor(kind, "<")
    (tmp_path / "in.gguf").write_bytes(contents)
    (entry,) = json.loads(snug("info", "in.gguf", "--json").stdout)["tensors"]
    assert (entry["type"], entry["bytes"]) == (kind.name.lower(), len(contents) - 64)


def test_big_endian_blocks_are_not_misread(snug, tmp_path):
    (tmp_path / "in.gguf").write_bytes(one_tensor(GGMLQuantizationType.Q8_0, ">"))
    result = snug("convert", "in.gguf:w", "out.npy", "--type", "f32", status=1)
    assert "big-endian" in result.stderr
