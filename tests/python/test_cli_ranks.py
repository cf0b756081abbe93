"""snug-mpi, against snug. The ranks talk through shared memory or over loopback alone."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from searches import MPI_ENVIRONMENT, VARIED, outputs, write_inputs

ENVIRONMENT = os.environ | MPI_ENVIRONMENT
SHARED_MEMORY, LOOPBACK = "self,vader", "self,tcp"
HUNG_SECONDS = 60


@pytest.fixture
def start(build_dir, tmp_path):
    """Starts a rank in each of `folders`, which lie under tmp_path."""
    if not (build_dir / "snug-mpi").exists() or not shutil.which("mpirun"):
        pytest.skip("snug-mpi needs Open MPI, and is not built with sanitizers")
    jobs = []

    def run(folders, arguments, transports=SHARED_MEMORY, quiet=True):
        command = ["mpirun", "--oversubscribe", "--mca", "btl", transports, *["--quiet"] * quiet]
        for folder in folders:
            command += ["-n", "1", "-wdir", tmp_path / folder, build_dir / "snug-mpi"]
            command += [*arguments.split(), ":"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        jobs.append(subprocess.Popen(command[:-1], env=ENVIRONMENT, text=True, **pipes))
        return jobs[-1]

    yield run
    for job in jobs:
        job.terminate()
        job.wait()


def finish(job, status=0):
    stdout, stderr = job.communicate(timeout=HUNG_SECONDS)
    assert job.returncode == status, stderr
    return subprocess.CompletedProcess(job.args, status, stdout, stderr)


@pytest.mark.parametrize(
    ("ranks", "transports", "arguments"),
    [
        (1, SHARED_MEMORY, VARIED[0]),
        *((2, LOOPBACK, arguments) for arguments in VARIED),
        *((3, SHARED_MEMORY, arguments) for arguments in VARIED),
        (3, LOOPBACK, f"{VARIED[-1]} --memory 2K"),
        (2, SHARED_MEMORY, "bits.safetensors scaled.safetensors queries.npy -k 2 --metric hamming"),
        (3, SHARED_MEMORY, "rows.npy rows.npy -k 6000 -o out.safetensors"),  # in several messages
        # With this many queries, the ranks tell each other how far to look.
        (2, LOOPBACK, "rows.npy many.npy -k 4 --structure summary"),
        (3, SHARED_MEMORY, "rows.npy many.npy -k 30 --metric dot --mask mask.npy"),
        (3, SHARED_MEMORY, "rows.npy many.npy -k 3 --metric dot --memory 200"),
        (3, SHARED_MEMORY, "one.npy many.npy -k 2 -o out.safetensors"),
        (2, SHARED_MEMORY, "scaled.safetensors many.npy -k 2 --rerank rows.npy --candidates 6"),
    ],
)
def test_the_answer_is_that_of_one_process(snug, start, tmp_path, ranks, transports, arguments):
    write_inputs(tmp_path, snug)
    *expected, files = outputs(snug("knn", *arguments.split()), tmp_path)
    result = finish(start("." * ranks, f"knn {arguments}", transports))
    stdout, stderr, written = outputs(result, tmp_path)
    assert [stdout, stderr.replace(f"rank 1 on {os.uname().nodename}: ", "")] == expected
    assert written == files


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("knn --help", 0), ("knn a b -k 0", 2), ("knn a b -k 1 --device cuda:99", 1)],
)
def test_help_and_refusals_are_printed_once(snug, start, arguments, status):
    expected = snug(*arguments.split(), status=status)
    result = finish(start("...", arguments), status)
    assert (result.stdout, result.stderr) == (expected.stdout, expected.stderr)


def test_other_commands_are_refused(start):
    assert finish(start("..", "info a"), 2).stderr.count("the one command") == 1


@pytest.fixture
def machines(tmp_path):
    """Folders a, b and c, each with its own copy of three files of rotations."""
    turns = np.random.default_rng(2).normal(size=(3, 10, 4))
    for folder in "abc":
        (tmp_path / folder).mkdir()
        for name, part in zip("xyz", turns, strict=True):
            np.save(tmp_path / folder / name, part)
    return tmp_path


def test_a_rank_opens_only_its_own_files(snug, start, machines):
    arguments = "knn x.npy y.npy z.npy ../a/x.npy -k 12 --metric so3"
    expected = snug(*arguments.split(), cwd=machines / "a").stdout
    for path in "a/y", "a/z", "b/x", "b/z", "c/x", "c/y":
        (machines / f"{path}.npy").unlink()
    assert finish(start("abc", arguments)).stdout == expected


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("x.npy", Path.unlink, "cannot open x.npy"),
        ("x.npy", lambda path: os.truncate(path, 200), "x.npy: truncated"),
        ("x.npy", lambda path: np.save(path, np.eye(10, 4)), "x.npy: row 6 has a zero quaternion"),
        ("x.npy", lambda path: np.save(path, np.ones((9, 4))), "x.npy is 9x4, but was 10x4"),
        ("y.npy", lambda path: np.save(path, np.ones((9, 4))), "its queries or its options differ"),
    ],
)
def test_a_fault_on_one_rank_ends_the_job(start, machines, name, spoil, cause):
    spoil(machines / "c" / name)
    before = set(machines.rglob("*"))
    result = finish(start("abc", "knn x.npy y.npy -k 2 --metric so3 -o out.npz"), 1)
    (message,) = result.stderr.splitlines()
    assert message.startswith(f"snug: rank 2 on {os.uname().nodename}: {cause}")
    assert set(machines.rglob("*")) == before


def test_a_rank_with_too_few_queries_to_share_radii_is_noticed(start, machines):
    for folder, count in ("a", 900), ("b", 900), ("c", 5):
        np.save(machines / folder / "y.npy", np.ones((count, 4)))
    assert (
        "its queries or its options differ"
        in finish(start("abc", "knn x.npy y.npy -k 2"), 1).stderr
    )


def endless_search(folder, last_value):
    """It would take hours: rows that are all alike defeat any pruning."""
    rows = np.zeros((600_000, 3), np.float32)
    np.save(folder / "queries", rows + np.float32([1, 2, 3]))
    rows[-1] = last_value
    np.save(folder / "rows", rows)
    return "knn rows.npy queries.npy -k 1 --metric reeds-shepp -o out.npz"


@pytest.mark.parametrize("transports", [SHARED_MEMORY, LOOPBACK])
def test_a_failure_stops_the_others_searches(start, tmp_path, transports):
    result = finish(start("..", endless_search(tmp_path, np.nan), transports), 1)
    (message,) = result.stderr.splitlines()
    assert "rows.npy: row 599999 has the value nan" in message
    assert sorted(os.listdir(tmp_path)) == ["queries.npy", "rows.npy"]


def searching_ranks(job):
    """Waits until both of a job's ranks have mapped their rows."""
    for _ in range(100 * HUNG_SECONDS):
        ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        if sum("rows.npy" in Path(f"/proc/{rank}/maps").read_text() for rank in ranks) == 2:
            return list(map(int, ranks))
        time.sleep(0.01)
    pytest.fail("the ranks did not start")


@pytest.mark.parametrize(("rank", "number"), [(0, signal.SIGTERM), (1, signal.SIGKILL)])
def test_a_killed_rank_ends_the_job(start, tmp_path, rank, number):
    if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
        pytest.skip("this system does not list a process's children")
    job = start("..", endless_search(tmp_path, 0), quiet=False)
    os.kill(searching_ranks(job)[rank], number)
    errors = finish(job, 128 + number).stderr
    assert errors.count(f"exited on signal {int(number)}") == 1
    assert "snug:" not in errors
    assert sorted(os.listdir(tmp_path)) == ["queries.npy", "rows.npy"]
