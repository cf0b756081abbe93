"""The interface against its record. docs/compatibility.md says what may change."""

import re
import shutil

import interface
import pytest
from test_library import defined


@pytest.fixture(scope="module")
def current(build_dir):
    return interface.current(build_dir)


def absent(facts, others):
    return "\n".join(sorted(set(facts) - set(others)))


@pytest.mark.parametrize("part", interface.PARTS)
def test_all_that_was_promised_still_holds(current, part):
    broken = absent(interface.recorded(part), current[part])
    assert not broken, f"users rely on these, which have gone or changed:\n{broken}"


@pytest.mark.parametrize("part", interface.PARTS)
def test_all_that_is_public_is_recorded(current, part):
    new = absent(current[part], interface.recorded(part))
    assert not new, f"promise these by `make record`, or list them in interface.PRIVATE:\n{new}"


def test_the_shared_library_exports_the_recorded_functions(build_dir):
    functions = re.findall(r"function (\w+)", "\n".join(interface.recorded("library")))
    assert defined(build_dir / "libsnug.so", "--dynamic") == set(functions)


def test_every_statement_of_the_version_agrees(snug):
    header = (interface.INCLUDE / "snug/snug.h").read_text()
    version = re.search(r'#define SNUG_VERSION "(.*)"', header)[1]
    assert ".".join(re.findall(r"#define SNUG_VERSION_\w+ (\d+)", header)) == version
    assert f"\nVersion: {version}\n" in (interface.ROOT / "r/DESCRIPTION").read_text()
    assert snug("--version").stdout == f"snug {version}\n"


def test_each_kind_of_change_to_a_header_is_noticed(tmp_path):
    shutil.copytree(interface.INCLUDE, tmp_path / "include")
    edits = [  # the header, before, after, and the start of the fact that must go
        ("snug.h", "_ALL_AXES 0x7FFF", "_ALL_AXES 0x7FFE", "macro SNUG_ALL_AXES"),
        ("api/base.h", "SNUG_Q6_K = 169", "SNUG_Q6_K = 170", "constant SNUG_Q6_K"),
        ("api/base.h", "(64 + (bits))", "(65 + (bits))", "constant int_3"),
        ("api/base.h", "double lowest, highest", "double highest, lowest", "field snug_type_info."),
        ("api/base.h", "_list(int64_t ", "_list(int ", "function snug_device_list"),
        ("api/base.h", "double done", "float done", "type snug_progress"),
        ("api/base.h", "int threads;", "int threads; bool more;", "padding snug_run"),
        ("dlpack.h", "reserved[", "reserved[1 + ", "struct snug_dlpack_options"),
        ("number.h", "snug_f64_is_na", "snug_f64_is_missing", "function snug_f64_is_na"),
        ("array.h", "name##_max_size", "name##_capacity", "function nibbles_max_size"),
    ]
    for name, before, after, _ in edits:
        path = tmp_path / "include/snug" / name
        assert before in path.read_text()
        path.write_text(path.read_text().replace(before, after))
    facts = interface.header_facts(tmp_path / "include")
    gone = "\n".join(absent(interface.recorded(part), facts[part]) for part in facts)
    assert [fact for *_, fact in edits if fact not in gone] == []
