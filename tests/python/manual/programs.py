"""Samples in C and its dialects, and in CMake."""

import re
import shutil

import pytest
from device_compilers import OpenClProgram

from manual.pages import ROOT

# A sample often ends with results that it does not use.
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-variable", "-Wno-unused-but-set-variable"]
WARNINGS += ["-Wno-unused-function"]
SUFFIXES = {"c": "c", "cpp": "cpp", "cuda": "cu"}

FILE_SCOPE = re.compile(
    r"""^\#(?!pragma)[^\n]*                                      # a directive
      | ^(SNUG_[A-Z_]+\(|typedef\ |template\ ?<)[^\n{]*$         # a declaration of one line
      | ^(typedef\ )?struct\ [\w ]*\{([^\n]*\}[\w ]*;|.*?^\}[\w ]*;)
      | ^(?!else\b)\w[\w *&:<>]*[ *&]\w+\([^;{}=]*\)\ \{([^\n]*\}$|.*?^\}$)  # a function""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
IMPLIED = "#include <snug/snug.h>\n#include <assert.h>\n#include <stdio.h>\n"
# Samples leave out most checks of a status, but every failure leaves its message.
LAST_WORD = """
#include <snug/snug.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((destructor)) static void fail_if_a_call_did(void) {
    if (*snug_error()) fprintf(stderr, "a call failed: %s\\n", snug_error()), _Exit(1);
}
"""


def as_program(sample):
    """Definitions stay outside `main` and statements go in it, under the page's line numbers."""
    place = f'\n#line {sample.line} "{sample.page}"\n'
    if re.search(r"^int main\(", sample.code, re.MULTILINE):
        return place + sample.code + LAST_WORD
    outside, inside, end = "", "", 0
    for definition in FILE_SCOPE.finditer(sample.code):
        statements, end = sample.code[end : definition.start()], definition.end()
        outside += "\n" * statements.count("\n") + definition[0]
        inside += statements + "\n" * definition[0].count("\n")
    body = sample.given + place + inside + sample.code[end:] + sample.then
    return f"{IMPLIED}{place}{outside}\nint main(void) {{\n{body}\n}}\n{LAST_WORD}"


def compiler_for(kind, workshop):
    sanitizers = workshop.setting("SNUG_SANITIZE")
    if kind == "c":
        flags = [
            "-std=c11",
            "-Wpedantic",
            *WARNINGS,
            *[f"-fsanitize={sanitizers}"] * bool(sanitizers),
        ]
        return [workshop.setting("CMAKE_C_COMPILER"), *flags]
    if sanitizers:
        pytest.skip("only the C compiler is sure to link with this build's sanitizer")
    if kind == "cpp":
        return ["c++", "-std=c++17", "-Wpedantic", *WARNINGS]
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")
    unused = ["--diag-suppress", "177,550"]
    return ["nvcc", "-Werror", "all-warnings", *unused, "-Xcompiler", ",".join(WARNINGS)]


def check_program(sample, workshop):
    source = workshop.folder / f"sample.{SUFFIXES[sample.kind]}"
    source.write_text(as_program(sample), encoding="utf-8")
    linked = [f"-L{workshop.build}", "-lsnug", "-lm", "-o", "sample"]
    workshop.run(*compiler_for(sample.kind, workshop), f"-I{ROOT}/include", source, *linked)
    if reason := sample.not_run or (sample.kind == "cuda" and "it needs a card"):
        pytest.skip(f"{sample} is linked but not run: {reason}")
    workshop.run("./sample", environment={"LD_LIBRARY_PATH": str(workshop.build)})


def check_opencl(sample, workshop):
    OpenClProgram(f"{sample.given}\n{sample.code}{sample.then}", ["-Werror", f"-I{ROOT}/include"])


def check_cmake(sample, workshop):
    """Configures a project whose program is `app`. FetchContent takes the checkout as it is."""
    if workshop.setting("SNUG_SANITIZE"):
        pytest.skip("a plain project cannot link with this build's sanitizer")
    project = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app app.c)\n"
    code = f"{sample.given}\n{sample.code}{sample.then}"
    (workshop.folder / "CMakeLists.txt").write_text(code if "project(" in code else project + code)
    is_installed = "find_package" in code
    offline = ["-DFETCHCONTENT_FULLY_DISCONNECTED=ON", f"-DFETCHCONTENT_SOURCE_DIR_SNUG={ROOT}"]
    found = workshop.install() if is_installed else None
    workshop.run("cmake", "-Werror=dev", *offline, "-S.", "-Bout", environment=found)
    if not is_installed:
        pytest.skip(f"{sample} is configured but not built: that would compile all of snug again")
    workshop.run("cmake", "--build", "out")
