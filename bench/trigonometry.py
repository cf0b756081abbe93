"""The functions of snug/math.h, as expressions on one thread and in cache, against libmvec."""

import argparse
import platform
from collections.abc import Callable
from ctypes import c_int64
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from binding import Array, Snug, address, load_library, touched
from report import Report
from script import argument_parser, print_heading, run_script
from timing import interleave_calls

BYTES = 256 << 10  # of each array
REPEATS = 200
PEER_INSTRUCTIONS = {"portable": "sse2", "avx2": "avx2", "avx512": "avx512f"}  # by snug's kernels
MOST_ULPS = {"snug": 2.5, "libmvec": 4}


class Function(NamedTuple):
    exact: np.ufunc
    reach: float  # of the arguments
    has_target: bool = True


class Width(NamedTuple):
    real: type[np.floating]
    suffix: str  # of a function's name in C
    target: float


FUNCTIONS = {
    "sin": Function(np.sin, 100),
    "cos": Function(np.cos, 100),
    "asin": Function(np.arcsin, 1, has_target=False),
    "acos": Function(np.arccos, 1),
    "atan": Function(np.arctan, 10, has_target=False),
    "atan2": Function(np.arctan2, 10),
}
WIDTHS = {"f32": Width(np.float32, "f", 1), "f64": Width(np.float64, "", 0.8)}


def repeat(call: Callable[[], object]) -> None:
    for _ in range(REPEATS):
        call()


def ulps_off(results: Array, exact: Array) -> float:
    return float(np.max(np.abs(results - exact) / np.spacing(np.abs(exact).astype(results.dtype))))


class Bench:
    def __init__(self, build: Path, rounds: int) -> None:
        self.rounds = rounds
        self.report = Report({})
        self.snug = Snug(build, threads=1)
        self.peer = load_library(build, "bench_trigonometry")
        kernels = self.snug.describe().split(": ")[1].split()[0]
        self.instructions = PEER_INSTRUCTIONS[kernels.partition("-")[0]]

    def run(self, name: str, function: Function, width: Width) -> None:
        count = BYTES // np.dtype(width.real).itemsize
        a, b, ours, theirs = (touched(BYTES).view(width.real) for _ in range(4))
        a[:], b[:] = np.random.default_rng(1).uniform(-function.reach, function.reach, (2, count))
        operands = dict(zip("ab"[: function.exact.nin], (a, b), strict=False))

        tensors = {letter: self.snug.wrap(array) for letter, array in operands.items()}
        expression = self.snug.parse(f"{name}({', '.join(operands)})", **tensors)
        loop = getattr(self.peer, f"{self.instructions}_{name}{width.suffix}")
        calls: dict[str, Callable[[], object]] = {
            "snug": self.snug.evaluation(expression, self.snug.target(ours)),
            "libmvec": partial(loop, address(a), address(b), c_int64(count), address(theirs)),
        }
        repeated = {who: partial(repeat, call) for who, call in calls.items()}
        timings = interleave_calls(repeated, self.rounds)

        exact = function.exact(*(array.astype(np.longdouble) for array in operands.values()))
        errors = {"snug": ulps_off(ours, exact), "libmvec": ulps_off(theirs, exact)}
        for who, timing in timings.items():
            rate = count * REPEATS / timing.median / 1e6
            self.report.line(who, f"{rate:,.0f} Melem/s, at most {errors[who]:.2f} ULP off")
        if function.has_target:
            self.report.ratio(timings["libmvec"].over(timings["snug"]), width.target)
        within = all(errors[who] <= most for who, most in MOST_ULPS.items())
        self.report.check("each is within its stated error", within)


def main(arguments: argparse.Namespace) -> int:
    bench = Bench(arguments.build, arguments.rounds)
    peer = f"libmvec of {' '.join(platform.libc_ver())}: {bench.instructions}"
    title = f"Trigonometry on arrays of {BYTES >> 10} KiB, {REPEATS} times over"
    print_heading(title, 1, bench.rounds, bench.snug.describe(), peer)
    for name in arguments.only:
        for type_name, width in WIDTHS.items():
            bench.report.case(f"{name}, {type_name}")
            bench.run(name, FUNCTIONS[name], width)
    return bench.report.finish()


if __name__ == "__main__":
    run_script(main, argument_parser(__doc__, FUNCTIONS, rounds=9))
