"""Every sample and every link in README.md and docs/."""

import json
import shutil
import sys

import numpy as np
import pytest
from manual import files
from manual.pages import PAGES, ROOT, broken_references, samples_of
from manual.programs import check_cmake, check_opencl, check_program
from manual.shell import check_shell
from manual.workshop import Workshop
from safetensors import safe_open


def check_python(sample, workshop):
    code = f"{sample.given}\n{sample.code}{sample.then}"
    if sample.not_run:
        compile(code, str(sample), "exec")
        pytest.skip(f"{sample} is parsed but not run: {sample.not_run}")
    workshop.run(sys.executable, "-Werror", "-c", code)


def check_json(sample, workshop):
    json.loads(sample.code)


CHECKS = {
    "c": check_program,
    "cpp": check_program,
    "cuda": check_program,
    "opencl": check_opencl,
    "cmake": check_cmake,
    "sh": check_shell,
    "console": check_shell,
    "python": check_python,
    "json": check_json,
}
SAMPLES = [
    sample
    for page in PAGES
    for sample in samples_of(page.read_text(encoding="utf-8"), str(page.relative_to(ROOT)))
    if sample.kind != "r"  # scripts/r_samples.R runs those, once the package is installed
]


def check(sample, workshop):
    assert sample.kind in CHECKS, f"{sample} must be marked as r, or one of {', '.join(CHECKS)}"
    CHECKS[sample.kind](sample, workshop)


@pytest.fixture(scope="module")
def seeded(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeded")
    files.write_all(Workshop(build_dir, folder))
    return folder


@pytest.fixture
def workshop(build_dir, seeded, tmp_path):
    return Workshop(build_dir, shutil.copytree(seeded, tmp_path / "sample"))


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_sample(sample, workshop):
    check(sample, workshop)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_references(page):
    assert not list(broken_references(page))


def test_the_description_shown_is_the_one_written(snug, tmp_path):
    (shown,) = (
        each.code for each in SAMPLES if (each.page, each.kind) == ("docs/safetensors.md", "json")
    )
    np.savez(tmp_path / "in.npz", w=np.arange(15, dtype="f4").reshape(3, 5))
    snug("convert", "in.npz", "out.safetensors", "--type", "u4", "--scale", "row")
    with safe_open(tmp_path / "out.safetensors", "numpy") as file:
        assert json.loads(file.metadata()["snug.description"]) == json.loads(shown)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```\nsnug devices\n```", "must be marked as"),
        ("```rust\nfn main() {}\n```", "must be marked as"),
        ("```sh\nsnug devices\n", "belongs to no sample"),
        ("<!-- given: int a; -->\n\n```c\n```", "belongs to no sample"),
        ("\n```c\nint a;\nsnug_release(0);\n```", r"page:4:.*snug_release"),
        ('```c\nprintf("%d", 0.5);\n```', "format"),
        ('```c\nsnug_tensor *a;\nsnug_load("absent.npy", NULL, &a);\n```', "a call failed"),
        ("<!-- then: assert(one() == 2); -->\n```c\nint one(void) { return 1; }\n```", "Assert"),
        ("```sh\nsnug info absent.npy | head -1\n```", "exit status 1"),
        ("```sh\nmake\nsnug info absent.npy\n```", "exit status 1"),
        ("```sh\nrm a.npy\n```", "neither known"),
        ("```sh\nmake tests\n```", "no target tests"),
        ("```sh\nmake test FOLDER=a\n```", "takes no FOLDER"),
        ("```sh\nmake CMAKE_FLAGS=-DSNUG_FASTER=ON\n```", "nothing reads SNUG_FASTER"),
        ("```sh\nmake\nbuild/absent\n```", "the build has no absent"),
        ("```sh\nsh scripts/{install,absent}.sh\n```", "there is no scripts"),
        ("```sh\nsnug knn a.npy a.npy --device cuda --neighbour 3\n```", "no --neighbour"),
        ("```console\n$ snug eval '1 + 1'\nc0\n3\n```", "prints\nc0\n2"),
        ("```console\n$ snug info a.npy\n```", "prints\nname"),
        ("```python\n1 / 0\n```", "ZeroDivisionError"),
        ("```json\n{,}\n```", "Expecting"),
    ],
)
def test_a_wrong_sample_fails(text, complaint, workshop):
    with pytest.raises((AssertionError, json.JSONDecodeError), match=complaint):
        try:
            for sample in samples_of(text, "page"):
                check(sample, workshop)
        except pytest.skip.Exception as skipped:
            pytest.fail(f"skipped: {skipped}")


def test_wrong_references_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# A `b`, c\n```sh\n# d\n```\n")
    (tmp_path / "page.md").write_text(
        "# Top\n[a](other.md#a-b-c) [b](other.md#d) [c](gone.md) [d](#top) [e](#end) "
        "`src/{core,cpu}` `sh src/gone.sh`"
    )
    broken = list(broken_references(tmp_path / "page.md"))
    assert broken == ["other.md#d", "gone.md", "#end", "src/gone.sh"]
