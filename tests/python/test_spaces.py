"""Mixing spaces is a compile error, and keeping them costs nothing. No build is needed."""

import re

import pytest
from geometry_results import SOURCES
from test_array import INCLUDE, LANGUAGES, compile_with, run

VALUES = """object_vec4f in_object, world_vec4f in_world, object_vec2l object_cell,
    world_vec2l world_cell, object_to_world_mat4f model, world_to_eye_mat4f view,
    eye_to_world_mat4f camera, object_field positions, world_field places,
    world_to_eye_field views""".replace("\n", "")

# A statement, what makes it right, and what makes it wrong.
CASES = [
    ("world_to_eye_mat4f_apply(view, {})", "in_world", "in_object"),
    ("world_to_eye_mat4f_apply(view, {})", "world_vec4f_tag(in_object.raw)", "in_object.raw"),
    ("world_to_eye_mat4f_apply({}, in_world)", "view", "model"),
    ("{}_vec4f v = world_to_eye_mat4f_apply(view, in_world)", "eye", "world"),
    ("world_to_eye_mat4f_apply_point(view, {}_vec3f_zero())", "world", "object"),
    ("world_vec4f_add(in_world, {})", "in_world", "in_object"),
    ("world_vec4f_dot(in_world, {})", "in_world", "in_object"),
    ("world_vec2l_add(world_cell, {})", "world_cell", "object_cell"),
    ("{} = world_vec2l_negate(world_cell).value", "world_cell", "object_cell"),
    ("object_to_eye_mat4f_via_world({})", "view, model", "model, view"),
    ("object_to_eye_mat4f_via_world({}, model)", "view", "camera"),
    ("{} = world_to_eye_mat4f_invert(view).value", "camera", "view"),
    ("{} = world_to_eye_mat4f_transpose(view)", "view", "camera"),
    ("object_field_set_vec4f(positions, {})", "in_object", "in_world"),
    ("object_field_get_vec4f({})", "positions", "places"),
    ("{} = object_field_get_vec4f(positions).value", "in_object", "in_world"),
    ("world_to_eye_field_set_mat4f(views, {})", "view", "camera"),
    ("{} = world_to_eye_field_get_mat4f(views).value", "view", "camera"),
]

# With its tags, or with "snug" for each of them.
JOB = """
void job({eye}_vec3f *seen, const {object}_vec3f *points, const {object_to_world}_mat4f *model,
         const {world_to_eye}_mat4f *view, int count) {{
    const {object_to_eye}_mat4f both = {object_to_eye}_mat4f_{product}(*view, *model);
    for (int i = 0; i < count; i++)
        seen[i] = {eye}_vec3f_negate({object_to_eye}_mat4f_apply_point(both, points[i]));
}}
"""
TAGS = ["object", "eye", "object_to_world", "world_to_eye", "object_to_eye"]


@pytest.mark.parametrize("compiler", LANGUAGES)
def test_each_mix_up_is_an_error_and_its_control_is_not(compiler, tmp_path):
    """Warnings are off, so that none can stand in for an error."""
    statements = [statement.format(part) for statement, *parts in CASES for part in parts]
    functions = [f"void f{i}({VALUES}) {{ {each}; }}" for i, each in enumerate(statements)]
    source = tmp_path / "cases.c"
    source.write_text('#include "spaces.h"\n#line 1\n' + "\n".join(functions))
    flags = [*LANGUAGES[compiler], "-w", "-fsyntax-only", INCLUDE, f"-I{SOURCES}"]
    flags += ["-ferror-limit=0"] if "clang" in compiler else []
    report = run(compiler, *flags, source, succeeds=False)
    places = set(re.findall(r"(\w+\.[ch]):(\d+):\d+: (?:fatal )?error", report))
    assert places == {("cases.c", str(2 * i + 2)) for i in range(len(CASES))}


def test_spaces_compile_as_cpp_without_a_warning():
    compile_with("clang++", "-fsyntax-only", SOURCES / "spaces.c")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_spaces_add_nothing_to_the_machine_code(compiler, tmp_path):
    def assembly(tags, product):
        source = tmp_path / "job.c"
        source.write_text('#include "spaces.h"\n' + JOB.format(**tags, product=product))
        return compile_with(compiler, "-O2", "-march=native", f"-I{SOURCES}", "-S", "-o-", source)

    tagged = assembly({tag: tag for tag in TAGS}, "via_world")
    assert "job:" in tagged
    plain = assembly(dict.fromkeys(TAGS, "snug"), "multiply")
    if compiler == "clang":
        assert tagged == plain
    else:  # GCC picks other registers, and so a few other moves
        assert tagged.count("\n") <= 1.05 * plain.count("\n")


def test_nvcc_compiles_fields_and_spaces(tmp_path):
    flags = ["-arch=sm_90", "-Werror=all-warnings", INCLUDE]
    run("nvcc", *flags, "-c", SOURCES / "fields.cu", "-o", tmp_path / "fields.o")
