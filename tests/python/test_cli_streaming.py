"""snug knn on a base that is larger than the memory allowed."""

import os
import resource
import subprocess
import sys

import numpy as np
import pytest
from searches import SEARCHES, as_vecs, outputs, write_inputs

MIB = 1 << 20
ALLOWED = 32 * MIB
LARGE = (4 * ALLOWED // 1024, 256)  # of f32

# A child's peak starts from its parent's, so a small fresh interpreter is the parent.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_maxrss * 1024, usage.ru_inblock * 512)
"""


@pytest.mark.parametrize("arguments", SEARCHES)
def test_windows_give_the_plain_answer(snug, tmp_path, arguments):
    write_inputs(tmp_path, snug)
    plain = outputs(snug("knn", *arguments.split()), tmp_path)
    assert outputs(snug("knn", *arguments.split(), "--memory", "2K"), tmp_path) == plain


def test_a_mask_in_column_order(snug, tmp_path):
    np.save(tmp_path / "rows", np.arange(600.0))
    np.save(tmp_path / "query", np.zeros(1))
    np.save(tmp_path / "mask", np.asfortranarray(np.arange(600).reshape(20, 30) % 250 == 1))
    lines = snug("knn", "rows.npy", "query.npy", "-k", 9, "--mask", "mask.npy", "--memory", "8K")
    assert [line.split()[2] for line in lines.stdout.splitlines()[1:]] == ["1", "251", "501"]


def test_a_vector_of_blocks(snug, tmp_path):
    np.save(tmp_path / "values", np.arange(96, dtype=np.float32))
    snug("convert", "values.npy", "blocks.gguf", "--type", "q8_0")
    search = "knn", "blocks.gguf", "values.npy", "-k", 2, "--first", 70
    assert snug(*search, "--memory", "2K").stdout == snug(*search).stdout


def test_faults_are_named_by_their_row_in_the_file(snug, tmp_path):
    turns = np.ones((90, 4), np.float32)
    np.save(tmp_path / "good", turns)
    vecs = as_vecs(turns)
    vecs[71, 0] = 5
    vecs.tofile(tmp_path / "bad.fvecs")
    turns[83] = 0
    np.save(tmp_path / "bad", turns)
    for name, fault in ("bad.npy", "row 83 has a zero"), ("bad.fvecs", "row 71 has dimension 5"):
        for memory in "2K", "1.5GiB":
            options = "-k", 1, "--metric", "so3", "--memory", memory
            errors = snug("knn", "good.npy", name, "good.npy", *options, status=1).stderr
            assert errors.startswith(f"snug: {name}: {fault}")


@pytest.mark.parametrize("size", ["", "0", "-1G", "G", "1Q", "1GG", "nan", "1e30"])
def test_bad_sizes(snug, size):
    assert "needs a size" in snug("knn", "a", "b", "-k", 1, "--memory", size, status=2).stderr


@pytest.fixture(scope="module")
def large(build_dir, tmp_path_factory):
    """A folder with the same rows as base.npy, base.fvecs and eight parts, and their answer."""
    if not (build_dir / "libevicting.so").exists():
        pytest.skip("memory is measured only on Linux, and without sanitizers")
    folder = tmp_path_factory.mktemp("large")
    rows = np.random.default_rng(1).random(LARGE, np.float32)
    np.save(folder / "base", rows)
    as_vecs(rows).tofile(folder / "base.fvecs")
    for number, part in enumerate(np.split(rows, 8)):
        np.save(folder / f"part{number}", part)
    np.save(folder / "queries", rows[::2048] + 0.01)
    command = [build_dir / "snug", "knn", "base.npy", "queries.npy", "-k", "3"]
    yield folder, subprocess.check_output(command, cwd=folder, text=True)
    for path in folder.iterdir():
        path.unlink()


def forget(path):
    """Takes a file out of the system's cache."""
    with path.open("rb") as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(build_dir, folder, arguments):
    """The answer, the peak of resident bytes, and the bytes read from the disk."""
    search = [build_dir / "snug", "knn", *arguments.split(), "--threads", "2"]
    command = [sys.executable, "-S", "-c", MEASURE, "env"]
    command += [f"LD_PRELOAD={build_dir / 'libevicting.so'}", *search]
    *lines, usage = subprocess.check_output(command, cwd=folder, text=True).splitlines(True)
    return "".join(lines), *map(int, usage.split())


@pytest.mark.parametrize("name", ["base.npy", "base.fvecs"])
def test_one_pass_in_bounded_memory(build_dir, large, name):
    folder, plain = large
    forget(folder / name)
    answer, peak, read = measure(build_dir, folder, f"{name} queries.npy -k 3 --memory {ALLOWED}")
    assert answer == plain
    assert peak < ALLOWED
    if read == 0:
        pytest.skip("this file system does not count what is read")
    assert 0.9 < read / (folder / name).stat().st_size < 1.1


def test_reranking_stays_in_bounded_memory(build_dir, large):
    folder, plain = large
    arguments = "base.npy queries.npy -k 3 --rerank base.npy --candidates 60"
    answer, peak, _ = measure(build_dir, folder, f"{arguments} --memory {ALLOWED}")
    assert answer == plain
    assert peak < ALLOWED


def test_under_a_limit_on_address_space(snug, large):
    """Files are mapped whole, but only while they are searched."""
    folder, plain = large

    def limited(*base, status):
        return snug(
            *("knn", *base, "queries.npy", "-k", 3, "--threads", 1),
            cwd=folder,
            status=status,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (120 * MIB, 120 * MIB)),
        )

    assert limited(*(f"part{number}.npy" for number in range(8)), status=0).stdout == plain
    assert "ulimit -v" in limited("base.npy", status=1).stderr
