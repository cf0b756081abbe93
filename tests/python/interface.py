"""snug's interface as lines of text, each a fact that users may rely on.

Run with a build folder, this records them in tests/compatibility/interface.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Index, TranslationUnit

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "include"
RECORDS = ROOT / "tests/compatibility/interface"
PARTS = ["library", "headers", "macro-samples", "command-line"]
LIBRARY_HEADERS = re.compile(r"snug/(snug|dlpack|api/\w+)\.h$")

# One use of each macro that declares things or computes a constant.
SAMPLES = """
SNUG_ARRAY(nibbles, SNUG_I4, 12);
SNUG_SPACE(a); SNUG_SPACE(b); SNUG_SPACE(c);
SNUG_SPACE_PAIR(a, b); SNUG_SPACE_PAIR(b, c); SNUG_SPACE_PAIR(a, c); SNUG_SPACE_PATH(a, b, c);
SNUG_SPACE_FIELDS(a); SNUG_SPACE_PAIR_FIELDS(a, b);
enum { uint_3 = SNUG_UINT(3), int_3 = SNUG_INT(3), nibbles_mask = SNUG_ARRAY_MASK(nibbles) };
"""

# Names that only serve the others, and may change.
PRIVATE = re.compile(
    r"""(snug|SNUG)_(?i:math|geometry|pose|record|int320|minifloat|element)(_\w+)?
      | SNUG_IS_(SIGNED|FLOAT|ELEMENT)
      | snug_array_\w+ | SNUG_ARRAY_(?!MASK$)\w+
      | SNUG_SPACE_(?!(PAIR|PATH|FIELDS|PAIR_FIELDS)$)\w+
      | snug_block_(half\w*|nibble|five_bits|doubled_e2m1|k_\w+)
      | snug_(f32_power_of_two|e8m0_from_f32_carrying|nvfp4_half_scale)
      | snug_vec\w+_(is_ordinary|normalize_given)
      | SNUG_(FOLDED|STATIC|UNROLL|EACH_WORD|TYPE_IN|NARROW_FLOATS|BLOCK_TYPES|\w+_H)
      | nibbles_(format|encode|decode)
      | [bc]_\w+ | a_to_c_(?!\w+_via_b)\w+  # samples that those of the space a repeat
    """,
    re.VERBOSE,
)
PRIVATE_HEADERS = ("snug/geometry/template.h",)
# These depend on the release or the compiler, so only their names are promised.
VARYING = re.compile(r"SNUG_(VERSION\w*|MAX_DEPTH|TARGET|HAS_F64|GLOBAL|INLINE)")


def output_of(*command: str | Path, given: str | None = None) -> str:
    return subprocess.check_output(command, input=given, text=True)


def struct_facts(name: str, struct: Cursor) -> Iterator[str]:
    """Leaves out `reserved`, so that a field which takes its place is only an addition.

    Padding is recorded: callers leave it unset, so no field may move in.
    """
    yield f"struct {name}: size {struct.type.get_size()}, alignment {struct.type.get_align()}"
    fields = list(struct.type.get_fields())
    can_grow, end = any(field.spelling == "reserved" for field in fields), 0
    for field in fields:
        offset, size = field.get_field_offsetof() // 8, field.type.get_size()
        if can_grow and offset > end:
            yield f"padding {name}: at {end}, size {offset - end}"
        end = offset + size
        if field.spelling != "reserved":
            yield f"field {name}.{field.spelling}: {field.type.spelling} at {offset}, size {size}"


def type_facts(typedef: Cursor) -> Iterator[str]:
    name, meaning = typedef.spelling, typedef.underlying_typedef_type
    declaration = meaning.get_canonical().get_declaration()
    if declaration.kind == CursorKind.ENUM_DECL:
        yield f"enum {name}: size {meaning.get_size()}"
    elif declaration.kind != CursorKind.STRUCT_DECL:
        plain = meaning.get_canonical() if "typeof" in meaning.spelling else meaning
        yield f"type {name}: {plain.spelling}"
    elif declaration.is_definition():
        yield from struct_facts(name, declaration)
    else:
        yield f"handle {name}"


def macro_fact(name: str, definition: str) -> str:
    if definition.startswith("("):
        parameters = definition[1 : definition.index(")")].split(",")
        return f"macro {name}({', '.join(re.sub('[^.]+', '_', each) for each in parameters)})"
    return f"macro {name}" if VARYING.fullmatch(name) else f"macro {name} ={definition}"


def facts_of(cursor: Cursor, macros: dict[str, str]) -> Iterator[str]:
    name = cursor.spelling
    if cursor.kind == CursorKind.ENUM_DECL:
        for constant in cursor.get_children():
            if not PRIVATE.fullmatch(constant.spelling):
                yield f"constant {constant.spelling} = {constant.enum_value}"
    elif PRIVATE.fullmatch(name):
        return
    elif cursor.kind == CursorKind.FUNCTION_DECL:
        parameters = ", ".join(argument.type.spelling for argument in cursor.get_arguments())
        yield f"function {name}({parameters}) -> {cursor.result_type.spelling}"
    elif cursor.kind == CursorKind.VAR_DECL:
        yield f"variable {name}: {cursor.type.spelling}"
    elif cursor.kind == CursorKind.TYPEDEF_DECL:
        yield from type_facts(cursor)
    elif cursor.kind == CursorKind.MACRO_DEFINITION and name in macros:
        yield macro_fact(name, macros[name])


def header_facts(include: Path = INCLUDE) -> dict[str, list[str]]:
    """What C sees in the public headers. The headers' own #undef hides a macro."""
    headers = sorted(path.name for path in (include / "snug").glob("*.h"))
    source = "".join(f"#include <snug/{name}>\n" for name in headers) + SAMPLES
    flags = ["-std=c11", f"-I{include}"]
    definitions = output_of("cc", *flags, "-dM", "-E", "-xc", "-", given=source)
    macros = dict(re.findall(r"#define (\w+)(.*)", definitions))
    flags += ["-isystem", output_of("cc", "-print-file-name=include").strip()]  # libclang has none
    options = (
        TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
        | TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    )
    unit = Index.create().parse("samples.c", flags, [("samples.c", source)], options)
    if errors := [str(each) for each in unit.diagnostics if each.severity >= each.Error]:
        raise ValueError("\n".join(errors))

    facts: dict[str, list[str]] = {"library": [], "headers": [], "macro-samples": []}
    facts["headers"] += [f"header snug/{name}" for name in headers]
    for cursor in unit.cursor.get_children():
        path = str(cursor.location.file)
        if path == "samples.c":
            facts["macro-samples"] += facts_of(cursor, macros)
        elif path.startswith(str(include)) and not path.endswith(PRIVATE_HEADERS):
            part = "library" if LIBRARY_HEADERS.search(path) else "headers"
            facts[part] += facts_of(cursor, macros)
    return facts


def command_line_facts(program: Path) -> Iterator[str]:
    """The program makes its help from the tables that it parses by."""
    commands = output_of(program, "--help").partition("Commands:\n")[2].partition("\n\n")[0]
    for command in re.findall(r"^  (\S+)", commands, re.MULTILINE):
        yield f"snug {command}"
        options = output_of(program, command, "--help").partition("\nOptions:\n")[2]
        option = re.compile(r"^  (?:(-\w),|   ) (--\S+)( \S)?", re.MULTILINE)
        for letter, name, value in option.findall(options.partition("\n\n")[0]):
            yield f"snug {command} {name}{' VALUE' if value else ''}"
            if letter:
                yield f"snug {command} {letter} is {name}"


def current(build: Path) -> dict[str, list[str]]:
    return header_facts() | {"command-line": list(command_line_facts(build / "snug"))}


def recorded(part: str) -> list[str]:
    return (RECORDS / f"{part}.txt").read_text().splitlines()


if __name__ == "__main__":
    for part, facts in current(Path(sys.argv[1]).resolve()).items():
        (RECORDS / f"{part}.txt").write_text("".join(f"{fact}\n" for fact in dict.fromkeys(facts)))
