"""What the built library exports and imports, and its header as C++."""

import re
import subprocess
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
PRINTING_OR_ENDING = re.compile(
    r"_*(v?[fd]?printf(_chk)?|puts|putchar|perror|stdout|stderr|abort|exit|Exit|assert_fail)"
)


def symbols(library, *options):
    command = ["nm", "--format=just-symbols", *options, library]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {name.split("@")[0] for name in listing.split()}


def defined(library, *options):
    """Names that start with an underscore come from the compiler and its sanitizers."""
    return {name for name in symbols(library, "--defined-only", *options) if name[0] != "_"}


def test_the_shared_library_exports_exactly_the_header(build_dir):
    names = ("snug.h", "api/*.h", "dlpack.h")
    text = "".join(path.read_text() for name in names for path in (INCLUDE / "snug").glob(name))
    header = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    declared = set(re.findall(r"\b(snug_\w+)\(", header))
    assert defined(build_dir / "libsnug.so", "--dynamic") == declared


def test_the_static_library_defines_only_snug_names(build_dir):
    names = defined(build_dir / "libsnug.a", "--extern-only")
    assert "snug_version" in names
    assert {name for name in names if not name.startswith("snug_")} == set()


def test_the_library_never_prints_aborts_or_exits(build_dir):
    imported = symbols(build_dir / "libsnug.so", "--dynamic", "--undefined-only")
    assert "calloc" in imported
    assert set(filter(PRINTING_OR_ENDING.fullmatch, imported)) == set()


def test_the_header_is_cxx_with_c_linkage(tmp_path):
    source = tmp_path / "user.cpp"
    source.write_text("#include <snug/snug.h>\nint main() { return !snug_version(); }\n")
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{INCLUDE}"]
    subprocess.run(["c++", *flags, "-c", source], check=True, cwd=tmp_path)
    assert "snug_version" in symbols(tmp_path / "user.o", "--undefined-only")
