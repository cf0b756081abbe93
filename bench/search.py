"""Nearest neighbours in Fashion-MNIST: snug's scan against FAISS, and against the machine."""

import argparse
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from binding import Array, Handle, Neighbours, Snug
from faiss_peer import Faiss
from fashion import add_data_argument, load_images
from machine import measure_limits, peak_memory
from oracle import exact_neighbours, identical, join, recall, select
from report import Report
from script import argument_parser, print_heading, run_script
from timing import Timing, interleave

K = 10
THREADS = 2
SINGLE_QUERIES = 250  # in each round: all 10,000 would take FAISS minutes
CHECKED_QUERIES = 200  # against the oracle, among ten times the rows
EXACT = "snug's indices and distances are the oracle's"

Contender = Callable[[int], Neighbours]


class BatchCase(NamedTuple):
    title: str
    row_type: str
    target: float  # times the speed of IndexFlatL2
    limits: tuple[str, ...]
    recall: float | None = None  # None: the answers must be exact
    candidates: int = 0  # to rerank against the u8 rows


BATCH_CASES = {
    "u8": BatchCase("u8, batch", "u8", 1.6, ("dot8",)),
    "u4": BatchCase("u4 rows, u8 queries, batch", "u4", 3, ("dot4", "dot8"), 0.955),
    "rerank": BatchCase("u4 rows, 14 candidates reranked", "u4", 2.7, ("dot4", "dot8"), 0.999, 14),
    "f32": BatchCase("f32, batch", "f32", 0.95, ("f32",)),
    "f16": BatchCase("f16, batch", "f16", 0.95, ("f32",)),
}


class Bench:
    """What the cases share. The costly parts are made when a case first needs them."""

    def __init__(self, build: Path, data: Path, rounds: int) -> None:
        self.build = build.resolve()
        self.rounds = rounds
        self.snug = Snug(build, THREADS)
        self.faiss = Faiss(THREADS, K)
        self.rows, self.queries = load_images(self.snug, data)
        self.report = Report(measure_limits(build, THREADS))

    def stored_as(self, values: Array, type_name: str) -> Handle:
        store = self.snug.quantize if type_name == "u4" else self.snug.convert
        return store(self.snug.wrap(values), type_name)

    def index(self, rows: Array, type_name: str = "u8") -> Handle:
        return self.snug.index(self.stored_as(rows, type_name), "sqeuclidean", "scan")

    @cached_property
    def truth(self) -> Neighbours:
        return exact_neighbours(self.rows, self.queries, K)

    @cached_property
    def many_rows(self) -> Array:
        """Ten times the rows. Each copy is shifted by a few pixels, so that they are distinct."""
        shifts = [0, 1, -1, 28, -28, 27, -27, 29, -29, 2]
        return np.concatenate([np.roll(self.rows, shift, axis=1) for shift in shifts])

    @cached_property
    def many_rows_truth(self) -> Neighbours:
        return exact_neighbours(self.many_rows, self.queries[:CHECKED_QUERIES], K)

    def compare(
        self, ours: Timing[Neighbours], peer: Timing[Neighbours], peer_name: str, target: float
    ) -> None:
        count = len(ours.answers[0].indices)
        for label, timing, note in ("snug", ours, ""), ("FAISS", peer, f" ({peer_name})"):
            rate = count / timing.median
            self.report.line(label, f"{rate:,.0f} queries/s, {1e3 / rate:.3g} ms each{note}")
        self.report.ratio(peer.over(ours), target)

    def check_peer(self, found: Neighbours, truth: Neighbours) -> None:
        share = recall(found, truth)
        self.report.check(f"FAISS, which rounds, agrees at recall {share:.4f}", share >= 0.999)


def batch_contender(bench: Bench, case: BatchCase) -> Contender:
    snug, index = bench.snug, bench.index(bench.rows, case.row_type)
    queries = bench.stored_as(bench.queries, "u8" if case.row_type == "u4" else case.row_type)
    if not case.candidates:
        return lambda _: snug.nearest(index, queries, K)
    full = bench.index(bench.rows)
    return lambda _: snug.rerank(
        full, queries, snug.nearest(index, queries, case.candidates).indices, K
    )


def run_batches(bench: Bench, names: list[str]) -> None:
    """These cases have one peer, so they share its rounds."""
    report, truth = bench.report, bench.truth
    floats = bench.queries.astype(np.float32)
    peer_search, peer_name = bench.faiss.flat_batch(bench.rows, floats)
    contenders = [(name, batch_contender(bench, BATCH_CASES[name])) for name in names]
    contenders.insert(len(names) // 2, ("peer", lambda _: peer_search(floats)))
    timings = interleave(dict(contenders), bench.rounds)

    for name in names:
        case, ours = BATCH_CASES[name], timings[name]
        report.case(case.title)
        bench.compare(ours, timings["peer"], peer_name, case.target)
        report.share(len(bench.queries) * bench.rows.size / ours.median, case.limits)
        if case.recall is None:
            report.check(EXACT, all(identical(found, truth) for found in ours.answers))
        else:
            share = min(recall(found, truth) for found in ours.answers)
            report.check(f"recall {share:.4f} reaches {case.recall}", share >= case.recall)
        bench.check_peer(timings["peer"].answers[0], truth)


def run_hamming(bench: Bench) -> None:
    snug, report = bench.snug, bench.report
    report.case("Hamming, batch")
    cuts = bench.rows.mean(axis=0)
    rows, queries = ((each > cuts).astype(np.uint8) for each in (bench.rows, bench.queries))
    index = snug.index(bench.stored_as(rows, "u1"), "hamming")
    bits, packed = bench.stored_as(queries, "u1"), np.packbits(queries, axis=1)
    peer_search, peer_name = bench.faiss.binary_batch(np.packbits(rows, axis=1), packed)
    ours, peer = interleave(
        {"snug": lambda _: snug.nearest(index, bits, K), "peer": lambda _: peer_search(packed)},
        bench.rounds,
    ).values()

    bench.compare(ours, peer, peer_name, 3.5)
    report.share(len(queries) * rows.size / ours.median, ["popcount"])
    truth = exact_neighbours(rows, queries, K)
    report.check(EXACT, all(identical(found, truth) for found in ours.answers))
    agrees = np.array_equal(peer.answers[0].distances, truth.distances)
    report.check("FAISS's distances are the oracle's", agrees)


def run_single(bench: Bench) -> None:
    snug, report = bench.snug, bench.report
    report.case(f"u8, one query at a time ({SINGLE_QUERIES} queries a round)")
    queries, index = bench.queries[:SINGLE_QUERIES], bench.index(bench.rows)
    floats = queries.astype(np.float32)
    peer_search, peer_name = bench.faiss.flat_single(bench.rows, floats)
    singles = [snug.wrap(query) for query in queries]
    ours, peer = interleave(
        {
            "snug": lambda _: join([snug.nearest(index, query, K) for query in singles]),
            "peer": lambda _: peer_search(floats),
        },
        bench.rounds,
    ).values()

    bench.compare(ours, peer, peer_name, 4.5)
    report.share(len(queries) * bench.rows.nbytes / ours.median, ["read"])
    truth = exact_neighbours(bench.rows, queries, K)
    report.check(EXACT, all(identical(found, truth) for found in ours.answers))
    bench.check_peer(peer.answers[0], truth)


def run_scaling(bench: Bench) -> None:
    snug, report = bench.snug, bench.report
    report.case("u8, ten times the rows (the queries are shared out among the rounds)")
    shares = [snug.wrap(share) for share in np.array_split(bench.queries, bench.rounds)]

    def contender(rows: Array) -> Contender:
        index = bench.index(rows)
        return lambda round_number: snug.nearest(index, shares[round_number], K)

    row_sets = {len(rows): contender(rows) for rows in (bench.rows, bench.many_rows)}
    timings = interleave(row_sets, bench.rounds)
    for count, timing in timings.items():
        report.line("snug", f"{sum(timing.seconds):.2f} s for {count:,} rows")
    few, many = timings.values()
    report.ratio(many.over(few), 11, at_most=True)
    report.share(len(bench.queries) * bench.many_rows.size / sum(many.seconds), ["dot8"])
    check_many_rows(bench, join(many.answers))


def check_many_rows(bench: Bench, found: Neighbours) -> None:
    exact = identical(select(found, slice(CHECKED_QUERIES)), bench.many_rows_truth)
    bench.report.check(f"{EXACT}, for the first {CHECKED_QUERIES} queries", exact)


def run_memory(bench: Bench) -> None:
    report, count = bench.report, len(bench.many_rows)
    report.case(f"Peak memory of snug knn at {count:,} rows")
    with tempfile.TemporaryDirectory(dir=bench.build) as folder:
        files = [Path(folder, name) for name in ("rows.safetensors", "queries.npy", "found.npz")]
        rows, queries, output = files
        np.save(queries, bench.queries)
        options = ["-k", str(K), "--metric", "sqeuclidean", "--threads", str(THREADS)]
        command: list[str | Path] = [
            bench.build / "snug",
            "knn",
            rows,
            queries,
            "-o",
            output,
            *options,
        ]
        for row_type in "u4", "u8":
            bench.snug.save(rows, bench.stored_as(bench.many_rows, row_type))
            # By default a summary may add a quarter of the rows' bytes.
            for structure, summary_bytes in ("scan", 0), ("auto", rows.stat().st_size // 4):
                peak = peak_memory([*command, "--structure", structure])
                file_bytes = sum(file.stat().st_size for file in files)
                allowed = file_bytes + 64_000_000 + 16 * count + summary_bytes
                result = f"{peak / 1e6:.0f} MB, with {file_bytes / 1e6:.0f} MB of files"
                target = f"at most {allowed / 1e6:.0f} MB"
                report.target(f"{row_type}, {structure}", result, target, peak <= allowed)
        with np.load(output) as found:
            check_many_rows(bench, Neighbours(found["index"], found["distance"]))


OTHER_CASES = {
    "hamming": run_hamming,
    "single": run_single,
    "memory": run_memory,
    "scaling": run_scaling,
}


def main(arguments: argparse.Namespace) -> int:
    bench = Bench(arguments.build, arguments.data, arguments.rounds)
    count, dimensions = bench.rows.shape
    title = f"{len(bench.queries):,} queries among {count:,} rows of {dimensions}, k = {K}"
    contenders = bench.snug.describe(), bench.faiss.describe(), f"NumPy {np.__version__}"
    print_heading(title, THREADS, bench.rounds, *contenders)
    bench.report.print_limits()

    if batches := [name for name in BATCH_CASES if name in arguments.only]:
        run_batches(bench, batches)
    for name, run in OTHER_CASES.items():
        if name in arguments.only:
            run(bench)
    return bench.report.finish()


if __name__ == "__main__":
    parser = argument_parser(__doc__, [*BATCH_CASES, *OTHER_CASES], rounds=3)
    add_data_argument(parser)
    run_script(main, parser)
