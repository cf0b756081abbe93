"""Writes specimens to files, and reads them back, through the shared library.

Run with a build and a new folder, this writes every file of specimens.py there.
"""

import ctypes
import sys
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p
from dataclasses import replace
from pathlib import Path

import numpy as np
import shared_library
from shared_library import Library
from specimens import FILES, LABELS, Mapping, Specimen

Axes = c_int64 * 16
PARTS = ("table", "scale", "offset")
GROUPING = ("group", "phase", "step")


class CLayout(ctypes.Structure):  # its start
    _fields_ = [("type", c_int), ("rank", c_int), ("shape", Axes)]


class CMapping(ctypes.Structure):
    _fields_ = [
        ("type", c_int),
        *((name, c_bool) for name in ("normalized", "has_missing", "has_fill")),
        ("missing_code", c_uint64),
        ("fill", c_double),
        *((name, c_void_p) for name in PARTS),
        *((name, Axes) for name in GROUPING),
        ("reserved", c_uint64 * 4),
    ]


class CMember(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("tensor", c_void_p),
        ("type", c_int),
        *((name, c_void_p) for name in ("convert", "quantize")),
        *((name, POINTER(c_char_p)) for name in ("row_labels", "column_labels")),
        ("reserved", c_uint64 * 6),
    ]


def tensor_of(library: Library, specimen: Specimen) -> c_void_p:
    codes = library.wrap(np.frombuffer(specimen.codes, np.uint8), specimen.type, specimen.shape)
    if not (mapping := specimen.mapping):
        return codes
    parts = {name: getattr(mapping, name) for name in PARTS if getattr(mapping, name)}
    fields = CMapping(
        type=library.type(mapping.type),
        normalized=mapping.normalized,
        has_missing=mapping.missing_code is not None,
        has_fill=mapping.fill is not None,
        missing_code=mapping.missing_code or 0,
        fill=mapping.fill or 0,
        **{name: tensor_of(library, part) for name, part in parts.items()},
        **{name: Axes(*getattr(mapping, name)) for name in GROUPING},
    )
    return library.make("snug_map", codes, byref(fields))


def write(library: Library, path: Path) -> None:
    labels = {
        name: (c_char_p * len(words))(*map(str.encode, words))
        for name, words in zip(
            ("row_labels", "column_labels"), LABELS.get(path.name, ()), strict=False
        )
    }
    members = [
        CMember(name=name.encode(), tensor=tensor_of(library, specimen), **labels)
        for name, specimen in FILES[path.name].items()
    ]
    array = (CMember * len(members))(*members)
    if library.c.snug_save_all(bytes(path), c_int64(len(members)), array, None) != 0:
        raise shared_library.SnugError(library.c.snug_error().decode())


def pointed_at(library: Library, function: str, kind: type, *arguments: object):
    """What a function's result points to, or None."""
    call = library.c[function]
    call.restype = POINTER(kind)
    result = call(*arguments)
    return result.contents if result else None


def type_name(library: Library, number: int) -> str:
    return pointed_at(library, "snug_type_describe", c_char_p, number).value.decode()


def specimen_of(library: Library, tensor: c_void_p) -> Specimen:
    layout = pointed_at(library, "snug_tensor_layout", CLayout, tensor)
    name = type_name(library, layout.type)
    codes = library.converted(library.make("snug_codes", tensor), name).tobytes()
    specimen = Specimen(name, tuple(layout.shape[: layout.rank]), codes)
    if not (fields := pointed_at(library, "snug_tensor_mapping", CMapping, tensor)):
        return specimen
    parts = {name: c_void_p(getattr(fields, name)) for name in PARTS if getattr(fields, name)}
    mapping = Mapping(
        type=type_name(library, fields.type),
        normalized=fields.normalized,
        missing_code=fields.missing_code if fields.has_missing else None,
        fill=fields.fill if fields.has_fill else None,
        **{name: specimen_of(library, part) for name, part in parts.items()},
        **{name: tuple(getattr(fields, name)[: layout.rank]) for name in GROUPING},
    )
    return replace(specimen, mapping=mapping)


def read(library: Library, path: Path, name: str) -> tuple[Specimen, np.ndarray]:
    """What is stored, and its values."""
    tensor = library.make("snug_load", bytes(path), name.encode() or None)
    specimen = specimen_of(library, tensor)
    return specimen, library.converted(tensor, "f64").view(np.float64).reshape(specimen.shape)


if __name__ == "__main__":
    build, folder = map(Path, sys.argv[1:])
    folder.mkdir()
    for file_name in FILES:
        write(shared_library.load(build.resolve()), folder / file_name)
