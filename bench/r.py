"""The R package against base R on OpenBLAS, the float package and FNN. The cases are in r/."""

import argparse
import os
import subprocess
import sysconfig
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from fashion import add_data_argument
from machine import cpu_field
from report import Report
from script import argument_parser, print_heading, run_script
from timing import Timing

THREADS = 2
SMALL_MICROSECONDS = 20
SCRIPTS = Path(__file__).resolve().parent / "r"
INSTALL = SCRIPTS.parents[1] / "scripts" / "r_install.sh"
REFERENCE_BLAS = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "blas/libblas.so.3")


@dataclass
class Output:
    """What scripts have printed, in the form that r/common.R describes."""

    timings: dict[str, Timing[None]] = field(default_factory=lambda: defaultdict(Timing))
    about: dict[str, str] = field(default_factory=dict)
    checks: dict[str, bool] = field(default_factory=dict)

    def read(self, text: str) -> "Output":
        for kind, name, value in (line.split("\t") for line in text.splitlines()):
            if kind == "seconds":
                self.timings[name].seconds.append(float(value))
            elif kind == "check":
                self.checks[name] = self.checks.get(name, True) and value == "TRUE"
            else:
                self.about[name] = value
        return self


def output_of(*command: str | Path | int, environment: dict[str, str]) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=SCRIPTS, env=environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def fair_openblas() -> dict[str, str]:
    """An old OpenBLAS runs SSE3 kernels on processors that it does not know."""
    settings = {"OPENBLAS_NUM_THREADS": str(THREADS)}
    flags = set(cpu_field("flags").split())
    if {"avx512f", "avx512dq", "avx512bw", "avx512vl"} <= flags:
        settings["OPENBLAS_CORETYPE"] = "SkylakeX"
    elif {"avx2", "fma"} <= flags:
        settings["OPENBLAS_CORETYPE"] = "Haswell"
    return settings


class R:
    """The R under `prefix`, or else on the PATH, with snug freshly installed in `library`."""

    def __init__(self, library: Path, prefix: Path | None = None) -> None:
        self.environment = os.environ | fair_openblas() | {"R_LIBS": str(library)}
        if prefix:
            self.environment["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
        output_of(INSTALL, library, "--no-docs", environment=self.environment)

    def run(self, script: str, *arguments: str | Path | int, **settings: str) -> str:
        return output_of("Rscript", script, *arguments, environment=self.environment | settings)


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.build: Path = arguments.build.resolve()
        self.rounds: int = arguments.rounds
        self.data: Path = arguments.data.resolve()
        self.conda: Path = (arguments.conda or self.build / "conda-r-float").resolve()
        self.r = R(self.build / "r-bench")
        self.report = Report({})

    def check(self, output: Output) -> None:
        for claim, holds in output.checks.items():
            self.report.check(claim, holds)

    def compare(self, output: Output, peer: str, target: float) -> None:
        for name in "snug", peer:
            self.report.line(name, f"{output.timings[name].median:.3g} s")
        self.report.ratio(output.timings[peer].over(output.timings["snug"]), target)
        self.check(output)

    def genotypes(self) -> None:
        self.report.case("PCA of 2,000 x 50,000 genotypes from a .bed with 1% missing")
        output, order = Output(), ["snug", "base"]
        with tempfile.TemporaryDirectory(dir=self.build) as folder:
            self.r.run("genotypes.R", folder, "write")
            for _ in range(self.rounds):
                for step in order:
                    output.read(self.r.run("genotypes.R", folder, step))
                order.reverse()
            output.read(self.r.run("genotypes.R", folder, "compare"))
        self.compare(output, "base", 3)
        ours, theirs = (float(output.about[f"peak of {name}"]) / 1e6 for name in ("snug", "base"))
        result = f"{ours:,.0f} MB against {theirs:,.0f} MB, {ours / theirs:.1%}"
        self.report.target("peak memory", result, "at most 10%", ours <= theirs / 10)

    def haversine(self) -> None:
        self.report.case("Haversine on 16M f32 values, result computed")
        # The first round is slow on a virtual machine whose host takes back its free memory.
        self.compare(Output().read(self.r.run("haversine.R", 2 * self.rounds)), "base", 35)

    def product(self) -> None:
        self.report.case("f32 %*% at 2048")
        self.compare(Output().read(self.r.run("product.R", 3 * self.rounds, "base")), "base", 1.7)

    def reference_blas(self) -> None:
        self.report.case("f32 %*% at 2048, where R uses its reference BLAS")
        if not REFERENCE_BLAS.exists():
            raise RuntimeError(f"{REFERENCE_BLAS} is missing: install libblas3")
        usual, reference = Output(), Output()
        for _ in range(self.rounds):
            usual.read(self.r.run("product.R", 3))
            reference.read(self.r.run("product.R", 3, LD_PRELOAD=str(REFERENCE_BLAS)))
        for output in usual, reference:
            seconds = output.timings["snug"].median
            self.report.line("snug", f"{seconds:.3g} s in R {output.about['R']}")
        is_reference = reference.about["R"].split(" on ")[1].startswith(str(REFERENCE_BLAS))
        self.report.check("the second R is on the reference BLAS", is_reference)
        # Separate processes differ by this much even with one BLAS.
        self.report.ratio(reference.timings["snug"].over(usual.timings["snug"]), 1.1, at_most=True)
        self.check(reference)

    def float_package(self) -> None:
        self.report.case("f32 %*% at 2048, against the float package on conda-forge's R")
        if not (self.conda / "bin" / "R").exists():
            create = ["micromamba", "create", "--yes", "--channel", "conda-forge", "--prefix"]
            output_of(*create, self.conda, "r-base", "r-float", environment=dict(os.environ))
        r = R(self.build / "r-bench-conda", self.conda)
        output = Output().read(r.run("product.R", 3 * self.rounds, "float"))
        self.report.line("versions", f"float {output.about['float']}, R {output.about['R']}")
        self.compare(output, "float", 0.9)

    def knn(self) -> None:
        self.report.case("snug_knn, Fashion-MNIST as u8, k = 10")
        output = Output().read(self.r.run("knn.R", self.rounds, self.data))
        queries, sampled = int(output.about["queries"]), int(output.about["sampled"])
        ours = Timing[None]([seconds / queries for seconds in output.timings["snug"].seconds])
        pairs = zip(output.timings["FNN"].seconds, output.timings["setup"].seconds, strict=True)
        peer = Timing[None]([(whole - setup) / (sampled - 1) for whole, setup in pairs])
        self.report.line("snug", f"{1 / ours.median:,.0f} queries/s, over all {queries:,}")
        note = f"over {sampled}, by brute force in version {output.about['FNN']}"
        self.report.line("FNN", f"{1 / peer.median:,.1f} queries/s, {note}")
        self.report.ratio(peer.over(ours), 130)
        self.check(output)

    def small(self) -> None:
        self.report.case("An operation on a vector of 10 elements")
        output = Output().read(self.r.run("small.R", self.rounds))
        for name, timing in output.timings.items():
            took = 1e6 * timing.median
            target = f"under {SMALL_MICROSECONDS} us"
            self.report.target(name, f"{took:.1f} us", target, took < SMALL_MICROSECONDS)
        self.check(output)


CASES = {
    "genotypes": Bench.genotypes,
    "haversine": Bench.haversine,
    "product": Bench.product,
    "reference-blas": Bench.reference_blas,
    "float": Bench.float_package,
    "knn": Bench.knn,
    "small": Bench.small,
}


def main(arguments: argparse.Namespace) -> int:
    bench = Bench(arguments)
    about = Output().read(bench.r.run("product.R", 1)).about
    kernels = fair_openblas().get("OPENBLAS_CORETYPE", "its own choice of")
    peer = f"R {about['R']}, with {kernels} kernels"
    print_heading("The R package", THREADS, bench.rounds, f"snug {about['snug']}", peer)
    for name in arguments.only:
        CASES[name](bench)
    return bench.report.finish()


if __name__ == "__main__":
    parser = argument_parser(__doc__, CASES, rounds=3)
    add_data_argument(parser)
    parser.add_argument(
        "--conda",
        type=Path,
        default=os.environ.get("CONDA_R"),
        metavar="PREFIX",
        help="an R with the float package (default: $CONDA_R, or one that micromamba installs)",
    )
    run_script(main, parser)
