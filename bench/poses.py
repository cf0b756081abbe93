"""Pose search on one thread, a query at a time, against OMPL and nanoflann."""

import argparse
import weakref
from collections.abc import Callable, Mapping
from ctypes import CDLL, c_char_p, c_double, c_int64, c_void_p
from functools import partial
from typing import Any

import numpy as np
from binding import Array, Snug, address, load_library
from report import Report
from script import argument_parser, print_heading, run_script
from timing import Timing, fastest, interleave, interleave_calls

K = 10
SNUGS = {"snug f32": 4, "snug f64": 8}  # the bytes of a value
GNATS = ["GNAT", "GNAT, no lock"]
LEAF_ROWS = ["10", "20", "40"]  # for nanoflann
PEER_STEP = 50  # as a planner, GNAT makes one query in this many: all would take minutes


class Contender:
    """Its table has the rows to insert, and then the queries."""

    def __init__(self, library: CDLL, kind: str, setting: str, table: Array) -> None:
        self._library, self._table = library, table
        sizes = map(c_int64, table.shape)
        made = library.contender_new(kind.encode(), setting.encode(), address(table), *sizes)
        self._handle = c_void_p(made)
        weakref.finalize(self, library.contender_free, self._handle)

    def call(self, name: str, *arguments: int | Array) -> Any:
        passed = (c_int64(each) if isinstance(each, int) else address(each) for each in arguments)
        return getattr(self._library, f"contender_{name}")(self._handle, *passed)

    def query(self, first: int, nearest: Array) -> Array:
        self.call("query", first, first + len(nearest), nearest)
        return nearest


def se3_poses(count: int, side: float) -> Array:
    random = np.random.default_rng(1)
    rotations = random.normal(size=(count, 4))
    rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
    return np.hstack([random.uniform(0, side, (count, 3)), rotations])


def uniform_rows(count: int, low: list[float], high: list[float]) -> Array:
    """Both types hold these exactly."""
    rows = np.random.default_rng(1).uniform(low, high, (count, len(low)))
    return rows.astype(np.float32).astype(np.float64)


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.rounds: int = arguments.rounds
        self.shrink: int = arguments.shrink
        self.side: float = arguments.side
        self.report = Report({})
        self.library = load_library(arguments.build, "bench_poses")
        self.library.peer_versions.restype = c_char_p
        self.library.contender_new.restype = c_void_p
        self.library.contender_bytes.restype = c_int64
        self.library.contender_plan.restype = c_double

    def enter(self, kinds: list[str], setting: str, table: Array) -> dict[str, Contender]:
        return {kind: Contender(self.library, kind, setting, table) for kind in kinds}

    def quickest(self, contenders: dict[str, Contender], rows: int, queries: int) -> str:
        """Builds each, and names the one that answers soonest."""
        for contender in contenders.values():
            contender.call("build", rows)
        nearest = np.full((queries, K), -1)
        return fastest(list(contenders), lambda name: len(contenders[name].query(rows, nearest)))

    def quicker_gnat(self) -> str:
        return self.quickest(self.enter(GNATS, "", se3_poses(20_200, self.side)), 20_000, 200)

    def share(self, rows: int, round_number: int) -> tuple[int, int]:
        return rows * round_number // self.rounds, rows * (round_number + 1) // self.rounds

    # ---- Judging ----

    def compare_answers(self, name: str, ours: Array, theirs: Array) -> None:
        """In f32, one side's rounding may swap two neighbours that are almost as near."""
        same = float(np.mean(ours == theirs))
        least = 0.999 if name.endswith("f32") else 1
        self.report.check(f"{name} agrees in {same:.3%} of {ours.size:,} places", same >= least)

    def compare_queries(
        self,
        ours: dict[str, Contender],
        peer: tuple[str, Contender],
        rows: int,
        counts: tuple[int, int],
        target: float,
    ) -> None:
        """Each round has new queries: as many as `counts` says for snug, and for the peer."""
        peer_name, (our_count, peer_count) = peer[0], counts
        asked = dict.fromkeys(ours, our_count) | {peer_name: peer_count}

        def ask(contender: Contender, answers: Array, round_number: int) -> Array:
            return contender.query(rows + round_number * our_count, answers[round_number])

        everyone = ours | dict([peer])
        calls = {
            name: partial(ask, each, np.full((self.rounds, asked[name], K), -1))
            for name, each in everyone.items()
        }
        timings = interleave(calls, self.rounds)
        for name, timing in timings.items():
            timing.seconds = [seconds / asked[name] for seconds in timing.seconds]
            self.report.line(name, f" {timing.median * 1e6:,.2f} us a query")
        for name in ours:
            self.report.ratio(timings[peer_name].over(timings[name]), target, label=name)
            answers = np.stack(timings[name].answers)[:, :peer_count]
            self.compare_answers(name, answers, np.stack(timings[peer_name].answers))

    def compare_totals(
        self, seconds: Mapping[str, float], rows: int, unit: str, target: float
    ) -> None:
        (peer_seconds,) = (total for name, total in seconds.items() if name not in SNUGS)
        for name, total in seconds.items():
            text, ratio = f" {total / rows * 1e6:,.2f} us {unit}", peer_seconds / total
            if name in SNUGS:
                self.report.target(name, f"{text}, {ratio:.2f}x", f"{target:g}x", ratio >= target)
            else:
                self.report.line(name, text)

    def compare_memory(
        self, ours: dict[str, Contender], rows: int, length: int, borrows: bool = False
    ) -> None:
        """Rows that the index borrows are counted as if they were its own."""
        for name, contender in ours.items():
            row_bytes = SNUGS[name] * length
            held, most = contender.call("bytes") / rows + borrows * row_bytes, 2 * row_bytes + 16
            self.report.target(name, f" {held:.1f} bytes a row", f"at most {most}", held <= most)

    # ---- The cases ----

    def se3(self, rows: int) -> None:
        rows //= self.shrink
        self.report.case(f"SE(3): {rows:,} poses inserted one at a time, then queried")
        counts, gnat = (5_000, 100), self.quicker_gnat()
        table = se3_poses(rows + self.rounds * counts[0], self.side)
        ours, (peer,) = self.enter([*SNUGS], "se3", table), self.enter([gnat], "", table).items()

        def insert(contender: Contender, round_number: int) -> None:
            contender.call("insert", *self.share(rows, round_number))

        calls = {name: partial(insert, each) for name, each in (ours | dict([peer])).items()}
        totals = {name: sum(each.seconds) for name, each in interleave(calls, self.rounds).items()}
        self.compare_totals(totals, rows, "an insert", 1)
        self.compare_queries(ours, peer, rows, counts, 40)
        self.compare_memory(ours, rows, 7)

    def planner(self) -> None:
        rows = 100_000 // self.shrink
        self.report.case(f"SE(3): a query and an insert in turn, up to {rows:,} poses")
        gnat = self.quicker_gnat()
        everyone = self.enter([*SNUGS, gnat], "se3", se3_poses(rows, self.side))
        nearest = {name: np.full((rows, K), -1) for name in everyone}

        def plan(name: str, round_number: int) -> float:
            first, end = self.share(rows, round_number)
            step = PEER_STEP if name == gnat else 1
            return float(everyone[name].call("plan", first, end, step, nearest[name][first:]))

        timings = interleave({name: partial(plan, name) for name in everyone}, self.rounds)
        totals = {name: sum(timing.answers) for name, timing in timings.items()}
        self.compare_totals(totals, rows, "a step", 25)
        self.report.line("", f"GNAT's figure comes from one query in {PEER_STEP}")
        for name in SNUGS:
            self.compare_answers(name, nearest[name][::PEER_STEP], nearest[gnat][::PEER_STEP])

    def dubins(self) -> None:
        rows, counts = 100_000 // self.shrink, (1_000, 4)
        self.report.case(f"Dubins: {rows:,} poses in a square of 10 turning radii")
        table = uniform_rows(rows + self.rounds * counts[0], [0, 0, -np.pi], [10, 10, np.pi])
        ours = self.enter([*SNUGS], "dubins-to", table)  # OMPL measures from the row
        (peer,) = self.enter(["OMPL linear"], "", table).items()
        for contender in *ours.values(), peer[1]:
            contender.call("insert", 0, rows)
        self.compare_queries(ours, peer, rows, counts, 100)
        self.compare_memory(ours, rows, 3)

    def points(self, width: str) -> None:
        rows, counts = 1_000_000 // self.shrink, (150_000, 150_000)
        self.report.case(f"l2: {rows:,} points in 3-D, in {width}, indexed at once")
        table = uniform_rows(rows + self.rounds * counts[0], [0] * 3, [1] * 3)
        kind = f"nanoflann {width}"
        trees = {leaf: Contender(self.library, kind, leaf, table) for leaf in LEAF_ROWS}
        leaf = self.quickest(trees, rows, 20_000)
        ours, peer = self.enter([f"snug {width}"], "l2", table), ("nanoflann", trees[leaf])
        calls = {
            name: partial(each.call, "build", rows) for name, each in (ours | dict([peer])).items()
        }
        builds: dict[str, Timing[Any]] = interleave_calls(calls, 1)
        for name, timing in builds.items():
            self.report.line(name, f" {timing.median * 1e3:,.0f} ms to build")
        self.report.line("", f"nanoflann is quickest with leaves of {leaf}")
        self.compare_queries(ours, peer, rows, counts, 3)
        self.compare_memory(ours, rows, 3, borrows=True)


CASES: dict[str, Callable[[Bench], None]] = {
    "se3-small": lambda bench: bench.se3(100_000),
    "se3-large": lambda bench: bench.se3(1_000_000),
    "planner": Bench.planner,
    "dubins": Bench.dubins,
    "l2-f32": lambda bench: bench.points("f32"),
    "l2-f64": lambda bench: bench.points("f64"),
}


def main(arguments: argparse.Namespace) -> int:
    bench = Bench(arguments)
    peers = f"{bench.library.peer_versions().decode()}: templates built with -O3 -march=native"
    title = f"The {K} nearest poses; SE(3) positions fill a cube of side {bench.side:g}"
    print_heading(title, 1, bench.rounds, Snug(arguments.build, threads=1).describe(), peers)
    for name in arguments.only:
        CASES[name](bench)
    return bench.report.finish()


if __name__ == "__main__":
    parser = argument_parser(__doc__, CASES, rounds=5)
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="N times fewer rows")
    parser.add_argument("--side", type=float, default=1, help="of the cube of SE(3) positions")
    run_script(main, parser)
