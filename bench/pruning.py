"""Exact search with a summary: where bounds help, where none can, and on a real embedding table."""

import argparse
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from binding import Array, Handle, Neighbours, Snug
from faiss_peer import Faiss
from fashion import add_data_argument, load_images
from oracle import exact_neighbours, identical, recall, select
from report import Report
from script import argument_parser, print_heading, run_script
from timing import Timing, interleave_calls

K = 10
THREADS = 2
FLAT_QUERIES = 4096  # in each round: FAISS's largest batch
PANORAMA_QUERIES = 500  # in each round: it takes them one at a time
CHECKED_QUERIES = 500  # against the oracle; all are checked against the scan
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
AS_SCANNED = "snug's indices and distances are its scan's"

Search = Callable[[], Neighbours]


class Bench(NamedTuple):
    snug: Snug
    faiss: Faiss
    report: Report
    data: Path
    rounds: int

    def from_scratch(self, rows: Handle, queries: Handle, metric: str, structure: str) -> Search:
        """With a new index, which under "auto" decides for itself, as that of snug knn does."""
        return lambda: self.snug.nearest(self.snug.index(rows, metric, structure), queries, K)

    def print_rate(self, label: str, timing: Timing[Neighbours], note: str = "") -> None:
        rate = len(timing.answers[0].indices) / timing.median
        self.report.line(label, f"{rate:,.0f} queries/s{f' ({note})' if note else ''}")

    def check_size(self, rows: Handle, row_bytes: int, metric: str) -> None:
        index = self.snug.index(rows, metric, "auto")
        bare = self.snug.index_bytes(index)
        size = self.snug.index_bytes(self.snug.prepare(index)) - bare
        result = f"{size / 1e6:.1f} MB, {size / row_bytes:.1%} of the rows" if size else "none kept"
        self.report.target("summary", result, "at most 25%", 4 * size <= row_bytes)


def speed_over(ours: Timing[Neighbours], peer: Timing[Neighbours]) -> list[float]:
    """The ratio of their rates in each round, since they may answer different numbers."""
    share = len(peer.answers[0].indices) / len(ours.answers[0].indices)
    return [ratio / share for ratio in peer.over(ours)]


def check_peer(report: Report, name: str, found: Neighbours, truth: Neighbours) -> None:
    share = recall(found, select(truth, slice(len(found.indices))))
    report.check(f"{name}, which rounds, agrees at recall {share:.4f}", share >= 0.999)


def fashion_contenders(bench: Bench, rows: Array, queries: Array) -> tuple[Search, Search]:
    """Once prepared, and with the preparation counted."""
    snug, stored, asked = bench.snug, bench.snug.wrap(rows), bench.snug.wrap(queries)
    index = snug.prepare(snug.index(stored, "sqeuclidean", "auto"))
    counted = bench.from_scratch(stored, asked, "sqeuclidean", "auto")
    return lambda: snug.nearest(index, asked, K), counted


def run_fashion(bench: Bench) -> None:
    snug, report = bench.snug, bench.report
    rows, queries = load_images(snug, bench.data)
    stored = {"u8": (rows, queries), "f32": (rows.astype(np.float32), queries.astype(np.float32))}
    floats = stored["f32"][1]
    flat, flat_name = bench.faiss.flat_batch(rows, floats)
    panorama, panorama_name = bench.faiss.panorama(stored["f32"][0], floats)
    calls: dict[str, Search] = {"Panorama": lambda: panorama(floats[:PANORAMA_QUERIES])}
    calls["u8"], calls["u8 counted"] = fashion_contenders(bench, *stored["u8"])
    calls["flat"] = lambda: flat(floats[:FLAT_QUERIES])
    calls["f32"], calls["f32 counted"] = fashion_contenders(bench, *stored["f32"])
    timings = interleave_calls(calls, bench.rounds)
    scanned = bench.from_scratch(snug.wrap(rows), snug.wrap(queries), "sqeuclidean", "scan")()

    report.case(f"Fashion-MNIST: {len(queries):,} queries among {len(rows):,} rows")
    for name, note in ("flat", flat_name), ("Panorama", panorama_name):
        bench.print_rate("FAISS", timings[name], note)
        check_peer(report, "FAISS", timings[name].answers[0], scanned)
    truth = exact_neighbours(rows, queries[:CHECKED_QUERIES], K)
    exact = identical(select(scanned, slice(CHECKED_QUERIES)), truth)
    report.check(f"snug's scan is the oracle's, for the first {CHECKED_QUERIES} queries", exact)
    for name, (values, _) in stored.items():
        prepared, counted = timings[name], timings[f"{name} counted"]
        report.case(f"Fashion-MNIST, {name} rows")
        bench.print_rate("prepared", prepared)
        report.ratio(speed_over(prepared, timings["flat"]), 6, label="IndexFlatL2")
        report.ratio(speed_over(prepared, timings["Panorama"]), 1, label="Panorama")
        bench.print_rate("unprepared", counted, "with the preparation counted")
        report.ratio(speed_over(counted, timings["flat"]), 4, label="from scratch")
        bench.check_size(snug.wrap(values), values.nbytes, "sqeuclidean")
        answers = prepared.answers + counted.answers
        report.check(AS_SCANNED, all(identical(found, scanned) for found in answers))


def run_isotropic(bench: Bench) -> None:
    report, count, query_count, dimensions = bench.report, 60_000, 4096, 256
    report.case(f"Isotropic f32: {query_count:,} queries among {count:,} rows of {dimensions}")
    values = np.random.default_rng(0).standard_normal((count + query_count, dimensions), np.float32)
    rows, queries = bench.snug.wrap(values[:count]), bench.snug.wrap(values[count:])
    calls = {each: bench.from_scratch(rows, queries, "l2", each) for each in ("auto", "scan")}
    auto, scan = interleave_calls(calls, bench.rounds).values()

    bench.print_rate("auto", auto, "with its trial of a summary counted")
    bench.print_rate("scan", scan)
    report.ratio(auto.over(scan), 1.1, at_most=True, label="time")
    bench.check_size(rows, values[:count].nbytes, "l2")
    report.check(AS_SCANNED, all(identical(found, scan.answers[0]) for found in auto.answers))


def run_embeddings(bench: Bench) -> None:
    snug, report = bench.snug, bench.report
    report.case(f"The word embeddings of {MODEL}, by cosine")
    try:
        path = importlib.import_module("huggingface_hub").hf_hub_download(
            MODEL, "model.safetensors"
        )
    except OSError as error:
        report.line("skipped", f"cannot fetch the model: {error}")
        return
    rows = snug.load(Path(path), "embeddings.word_embeddings.weight")
    table = snug.to_numpy(rows, np.float32)
    units = table / np.linalg.norm(table, axis=1, keepdims=True)  # L2 ranks these as cosine does
    asked = np.random.default_rng(0).choice(len(table), FLAT_QUERIES, replace=False)
    queries, unit_queries = snug.wrap(table[asked]), units[asked]
    flat, flat_name = bench.faiss.flat_batch(units, unit_queries)
    forced = snug.prepare(snug.index(rows, "cosine", "summary"))
    calls = {each: bench.from_scratch(rows, queries, "cosine", each) for each in ("auto", "scan")}
    calls["forced"] = lambda: snug.nearest(forced, queries, K)
    calls["flat"] = lambda: flat(unit_queries)
    auto, scan, pruned, peer = interleave_calls(calls, bench.rounds).values()

    report.line(
        "shape", f"{len(asked):,} of its {len(table):,} rows of {table.shape[1]} as queries"
    )
    bench.print_rate("auto", auto, "with any preparation counted")
    bench.print_rate("scan", scan)
    bench.print_rate("summary", pruned, "forced, and prepared")
    bench.print_rate("FAISS", peer, flat_name)
    report.ratio(scan.over(auto), None, label="auto / scan")
    report.ratio(peer.over(auto), None, label="auto / FAISS")
    bench.check_size(rows, table.nbytes, "cosine")
    answers = auto.answers + pruned.answers
    report.check(AS_SCANNED, all(identical(found, scan.answers[0]) for found in answers))
    check_peer(report, "FAISS", peer.answers[0], scan.answers[0])


CASES = {"fashion": run_fashion, "isotropic": run_isotropic, "embeddings": run_embeddings}


def main(arguments: argparse.Namespace) -> int:
    snug, faiss = Snug(arguments.build, THREADS), Faiss(THREADS, K)
    bench = Bench(snug, faiss, Report({}), arguments.data, arguments.rounds)
    title = f"Pruned exact search, k = {K}"
    print_heading(title, THREADS, bench.rounds, snug.describe(), faiss.describe())
    for name, run in CASES.items():
        if name in arguments.only:
            run(bench)
    return bench.report.finish()


if __name__ == "__main__":
    parser = argument_parser(__doc__, CASES, rounds=3)
    add_data_argument(parser)
    run_script(main, parser)
