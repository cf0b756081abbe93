"""snug/array.h under each compiler, with warnings as errors."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/array"
INCLUDE = f"-I{ROOT / 'include'}"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
LANGUAGES = {
    "gcc": ["-xc", "-std=c11"],
    "clang": ["-xc", "-std=c11"],
    "g++": ["-xc++", "-std=c++11"],
    "clang++": ["-xc++", "-std=c++20"],
}


def run(program, *arguments, succeeds=True):
    """Returns what the program printed."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    result = subprocess.run([program, *arguments], check=False, capture_output=True, text=True)
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout + result.stderr


def compile_with(compiler, *arguments, succeeds=True):
    return run(compiler, *LANGUAGES[compiler], *WARNINGS, INCLUDE, *arguments, succeeds=succeeds)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", LANGUAGES)
def test_arrays_work_without_the_library(compiler, level, tmp_path):
    compile_with(compiler, level, SOURCES / "interface.c", "-lm", "-o", tmp_path / "program")
    run(tmp_path / "program")


@pytest.mark.parametrize("compiler", LANGUAGES)
def test_the_tensor_functions_compile(compiler):
    """CMake links and runs this program, so that it gets the build's sanitizers."""
    compile_with(compiler, "-fsyntax-only", SOURCES / "every_type.c")


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("SNUG_ARRAY(a, SNUG_Q4_0, 32);", "not a block type"),
        ("SNUG_ARRAY(a, SNUG_UINT(40), 2);", "not a block type"),
        ("SNUG_ARRAY(a, SNUG_U4, -1);", "length of 0 or more"),
        ("SNUG_ARRAY(a, SNUG_U4, 2); void f(const a *x) { a_begin(x); }", "const"),
        (
            "SNUG_ARRAY(a, SNUG_U4, 2); void f(a *x) { a_reference_set(a_const_back(x), 1); }",
            "a_const_reference",
        ),
    ],
)
def test_misuse_does_not_compile(compiler, code, complaint, tmp_path):
    source = tmp_path / "misuse.c"
    source.write_text(f"#include <snug/array.h>\n{code}\n")
    assert complaint in compile_with(compiler, "-fsyntax-only", source, succeeds=False)


def test_device_code_keeps_small_arrays_in_registers(tmp_path):
    flags = ["-arch=sm_90", "-Werror=all-warnings", "-Xptxas=-v", INCLUDE]
    report = run("nvcc", *flags, "-c", SOURCES / "kernels.cu", "-o", tmp_path / "kernels.o")
    usage = dict(re.findall(r"Function properties for (\w+)\n\s*(.*)", report))
    assert {"convert_through_floats", "round_to_e8m0", "decode_q6_k"} <= usage.keys()
    nothing = "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"
    assert usage == dict.fromkeys(usage, nothing)
