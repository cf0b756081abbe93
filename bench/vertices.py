"""Ten million vertices through a 4x4 matrix, in place and on one thread, against cglm loops."""

import argparse
from collections.abc import Callable
from ctypes import c_int, c_int64
from pathlib import Path
from typing import NamedTuple

import numpy as np
from binding import Array, Snug, address, load_library, touched
from report import Report
from script import argument_parser, print_heading, run_script
from timing import interleave_calls

COUNT = 10_000_000
SAMPLE = slice(0, COUNT, 717)  # whose answers are checked; it takes the last vertex too
SHIFTS = np.array([0, 10, 20])
# It turns, scales unevenly and moves, and keeps points inside the cube that SNORM holds.
MATRIX = np.array(
    [[0.6, -0.72, 0, 0.01], [0.64, 0.432, -0.6, -0.02], [0.48, 0.324, 0.8, 0.03], [0, 0, 0, 1]],
    np.float32,
)


class Case(NamedTuple):
    title: str
    vertex: np.dtype[np.void]
    by_snug: str
    by_cglm: str
    target: float | None = None


POINT = np.dtype([("position", "f4", 3)])
WIDE = np.dtype([("position", "f4", 3), ("normal", "f2", 3), ("rest", "u2", 7)])
PACKED = np.dtype([("position", "i2", 3), ("rest", "u2"), ("word", "u4")])
PACKED_TITLE = "12-byte vertices: 16-bit position and 10-10-10-2 normal"
CASES = {
    "vertices": Case("32-byte vertices: position and f16 normal", WIDE, "vertices", "vertices", 2),
    "points": Case("Dense f32 points", POINT, "points", "points"),
    "packed": Case(f"{PACKED_TITLE}, checked first for clipping", PACKED, "packed", "packed"),
    "unchecked": Case(f"{PACKED_TITLE}, with allow_partial", PACKED, "packed_unchecked", "packed"),
}


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return scaled


def make_vertices(vertex: np.dtype[np.void]) -> Array:
    random = np.random.default_rng(1)
    some = touched(COUNT // 100 * vertex.itemsize).view(vertex)
    points = random.uniform(-0.25, 0.25, (len(some), 3))
    normals = unit(random.standard_normal((len(some), 3)))
    some["position"] = np.rint(points * 32767) if vertex == PACKED else points
    if vertex == WIDE:
        some["normal"] = normals
    if vertex == PACKED:
        codes = (np.rint(normals * 511).astype(np.int64) & 1023) << SHIFTS
        some["word"] = codes.sum(axis=1) | random.integers(0, 4, len(some)) << 30
    vertices = touched(COUNT * vertex.itemsize)
    vertices.reshape(100, -1)[:] = some.view(np.uint8)
    return vertices.view(vertex)


def is_right(before: Array, after: Array) -> bool:
    """Against f64, to within a step of each stored type. Other fields must be as they were."""
    linear, is_packed = MATRIX[:3, :3].astype(float), before.dtype == PACKED
    given, moved = (each["position"] / (32767 if is_packed else 1) for each in (before, after))
    errors = np.abs(given @ linear.T + MATRIX[:3, 3] - moved)
    if errors.max() > (1 / 32767 if is_packed else 1e-7):
        return False
    if before.dtype == POINT:
        return True
    if is_packed:
        codes = (each["word"][:, None] >> SHIFTS & 1023 for each in (before, after))
        given, moved = (((each ^ 512) - 512) / 511 for each in codes)
        if not np.array_equal(before["word"] >> 30, after["word"] >> 30):
            return False
    else:
        given, moved = before["normal"].astype(float), after["normal"].astype(float)
    errors = np.abs(unit(given @ np.linalg.inv(linear)) - moved)
    return bool(errors.max() <= 1e-3) and np.array_equal(before["rest"], after["rest"])


class Bench:
    def __init__(self, build: Path, rounds: int) -> None:
        self.rounds = rounds
        self.report = Report({})
        self.snug = Snug(build, threads=1)
        self.jobs = load_library(build, "bench_vertices")
        self.columns = np.ascontiguousarray(MATRIX.T)

    def describe_peer(self) -> str:
        version = ".".join(map(str, (c_int * 3).in_dll(self.jobs, "cglm_version")))
        return f"cglm {version}: compiled with -O2 -march=native, and F16C for the halves"

    def job(self, name: str, vertices: Array) -> Callable[[], None]:
        def call() -> None:
            arguments = address(self.columns), address(vertices), c_int64(COUNT)
            if status := getattr(self.jobs, name)(*arguments):
                raise RuntimeError(f"{name} failed with status {status}")

        return call

    def run(self, case: Case) -> None:
        vertices = make_vertices(case.vertex)
        calls = {
            "snug": self.job(f"{case.by_snug}_by_snug", vertices),
            "cglm": self.job(f"{case.by_cglm}_by_cglm", vertices),
        }
        self.report.case(case.title)
        timings = interleave_calls(calls, self.rounds)
        for name, timing in timings.items():
            self.report.line(name, f"{timing.median * 1e3:.1f} ms")
        self.report.ratio(timings["cglm"].over(timings["snug"]), case.target)
        for name, call in calls.items():
            before = vertices[SAMPLE].copy()
            call()
            self.report.check(f"{name}'s are NumPy's", is_right(before, vertices[SAMPLE]))


def main(arguments: argparse.Namespace) -> int:
    bench = Bench(arguments.build, arguments.rounds)
    title = f"{COUNT:,} vertices through a 4x4 matrix, in place"
    print_heading(title, 1, bench.rounds, bench.snug.describe(), bench.describe_peer())
    for name in arguments.only:
        bench.run(CASES[name])
    return bench.report.finish()


if __name__ == "__main__":
    run_script(main, argument_parser(__doc__, CASES, rounds=9))
