"""Holds the sources to the architecture: who calls whom, who allocates, and who knows a type."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MAY_USE = {
    "core": set(),
    "cpu": {"core"},
    "gpu": {"core"},
    "ops": {"core", "cpu", "gpu"},
    "search": {"core", "cpu", "ops"},
    "io": {"core", "ops"},
}


def sources(*folders):
    """The text of each file without its comments, by its path from the root."""
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return {
        str(path.relative_to(ROOT)): re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
        for path in paths
        if path.suffix in {".c", ".h", ".cl"}
    }


def symbols(build_dir, target, files, option):
    """The names that each of a target's C files defines or needs."""
    folder = build_dir / "CMakeFiles" / f"{target}.dir"
    objects = [f"{file}.o" for file in files if file.endswith(".c")]
    command = ["nm", "--print-file-name", "--extern-only", option, *objects]
    listing = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    names = defaultdict(set)
    for line in listing.stdout.splitlines():
        names[line.split(".o:")[0]].add(line.split()[-1])
    return names


@pytest.fixture(scope="module")
def library():
    return sources("src")


@pytest.fixture(scope="module")
def needs(build_dir, library):
    return symbols(build_dir, "snug_objects", library, "--undefined-only")


@pytest.fixture(scope="module")
def exported(build_dir):
    command = ["nm", "--format=just-symbols", "--dynamic", "--defined-only", "libsnug.so"]
    listing = subprocess.run(command, cwd=build_dir, check=True, capture_output=True, text=True)
    return set(re.findall(r"^snug_\w+", listing.stdout, flags=re.MULTILINE))


def layer_of(file):
    return file.split("/")[1]


def goes_up(file, layer):
    return layer != layer_of(file) and layer not in MAY_USE[layer_of(file)]


def includes(text):
    return re.findall(r'^\s*#\s*include\s*["<](.+)[">]', text, flags=re.MULTILINE)


def test_calls_go_down_the_layers(build_dir, library, needs):
    defined = symbols(build_dir, "snug_objects", library, "--defined-only")
    homes = {name: layer_of(file) for file, names in defined.items() for name in names}
    calls = [(file, name) for file, names in needs.items() for name in names & homes.keys()]
    assert ("src/ops/gather.c", "snug_set_error") in calls
    assert [(file, name) for file, name in calls if goes_up(file, homes[name])] == []


def test_includes_go_down_the_layers(library):
    used = {(file, name.split("/")[0]) for file, text in library.items() for name in includes(text)}
    assert ("src/ops/gather.c", "core") in used
    assert [
        (file, layer) for file, layer in used if layer in MAY_USE and goes_up(file, layer)
    ] == []


def test_little_reaches_past_the_table_of_a_back_end(library):
    used = {
        (file.removeprefix("src/"), name)
        for file, text in library.items()
        for name in includes(text)
        if layer_of(file) in {"ops", "search"} and name.startswith(("cpu/", "gpu/"))
    }
    assert used == {
        ("ops/devices.c", "cpu/cpu.h"),  # where the tables come from
        ("ops/device_list.c", "cpu/cpu.h"),
        ("ops/device_list.c", "gpu/devices.h"),
        ("ops/move.c", "gpu/runtime.h"),  # what only a GPU needs
        ("ops/placement.c", "gpu/resident.h"),
        ("ops/dlpack.c", "gpu/cuda_context.h"),
        ("search/one.c", "cpu/tree/seeker.h"),  # the caches that only the CPU has
        ("search/structure.c", "cpu/tree/tree.h"),
        ("search/summary.c", "cpu/prune/costs.h"),
        ("search/summary.c", "cpu/prune/sketch.h"),
    }


def test_programs_and_public_headers_use_nothing_private(library):
    users = sources("cli", "examples", "include")
    users |= {str(path): path.read_text() for path in (ROOT / "r/src").glob("*.[ch]")}
    private = tuple(f"/{file.removeprefix('src/')}" for file in library)
    used = [(file, name) for file, text in users.items() for name in includes(text)]
    assert ("cli/progress.h", "snug/snug.h") in used
    assert [(file, name) for file, name in used if f"/{name}".endswith(private)] == []


def test_only_codecs_and_fast_paths_name_a_narrow_float_or_block_type(library):
    narrow = re.compile(
        r"\b(SNUG|SNUG_CODEC|TYPE)_(b?f16|e\dm\d\w*|q\d_[01k]|mxfp4|nvfp4)\b(?!\()", re.I
    )
    codecs = re.compile(
        r"src/(io/|core/type\.|cpu/loops/\w+_codecs\.h|gpu/kernels/(operand|read|write|encode))"
    )
    naming = {file for file, text in library.items() if narrow.search(text)}
    assert {file for file in naming if not codecs.match(file)} == {
        "src/ops/dlpack.c",  # DLPack's numbers for them
        "src/gpu/blas.c",  # what cuBLAS multiplies
        "src/gpu/multiply.c",
        "src/gpu/product_blas.c",
        "src/gpu/kernels/product_weights.h",  # blocks times bytes
        "src/cpu/loops/coded_lines.h",  # where decoding first is quicker
        "src/cpu/transform/items.c",  # half floats in vertex buffers
        "src/cpu/x86/avx2.c",  # these override slots of the kernel table
        "src/cpu/x86/avx2_fast_matmul.c",
    }


@pytest.mark.parametrize(("header", "prefix"), [("operand.h", "TYPE"), ("apply.h", "OP")])
def test_kernels_number_things_as_the_api_does(header, prefix, library):
    """A kernel cannot include the API, so it has its own names for the numbers."""
    enum = re.search(
        rf"enum {{\s+{prefix}_.*?}};", library[f"src/gpu/kernels/{header}"], re.DOTALL
    )[0]
    checks = [
        f'_Static_assert((int){prefix}_{name} == (int)SNUG_{name.upper()}, "{name}");'
        for name in re.findall(rf"{prefix}_(\w+)", enum)
    ]
    program = "\n".join(["#include <snug/snug.h>", enum, *checks])
    command = ["cc", "-fsyntax-only", f"-I{ROOT}/include", "-xc", "-"]
    subprocess.run(command, input=program, text=True, check=True)


def test_the_library_allocates_only_where_tests_can_make_it_fail(needs):
    allocator = re.compile(
        r"\w*alloc|\w*memalign|reallocarray|strn?dup|\w*asprintf\w*|getline|getdelim|mmap\w*"
        r"|mremap|open_memstream|pthread_create"
    )
    found = {
        (file, name)
        for file, names in needs.items()
        for name in names
        if allocator.fullmatch(name) and not name.startswith(("snug_", "__asan"))
    }
    assert found == {
        ("src/core/memory.c", "calloc"),
        ("src/core/memory.c", "realloc"),
        ("src/core/buffer.c", "mmap"),
        ("src/cpu/pool.c", "pthread_create"),
    }


def test_every_function_meets_failing_allocations_or_makes_none(build_dir, exported):
    tables = [
        file
        for file, text in sources("tests/unit/operations").items()
        if re.search(r"const operation \w+\[\] =", text)
    ]
    failed = symbols(build_dir, "unit_operations", tables, "--undefined-only")
    frugal = symbols(
        build_dir, "test_no_allocation", ["tests/unit/test_no_allocation.c"], "--undefined-only"
    )
    assert "snug_matmul" in exported
    assert exported.difference(*failed.values(), *frugal.values()) == set()
