"""snug-mpi on Fashion-MNIST: two one-thread ranks against one, timed as whole commands."""

import argparse
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from report import Report
from script import argument_parser, print_heading, run_script
from timing import interleave_calls

TARGET = 1.7
CASES = {  # the type of the rows and the queries, and the metric
    "u8": ("u8", "l2"),
    "f32": ("f32", "l2"),
    "l1": ("u8", "l1"),
}
# Naming the transports spares Open MPI its search for network cards.
MPIRUN = "mpirun --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include 127.0.0.0/8"

Command = list[str | Path]


def run(command: Command) -> bytes:
    result = subprocess.run(command, check=False, capture_output=True)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.decode().strip())
    return result.stdout


def on_ranks(build: Path, ranks: int) -> Command:
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return [*MPIRUN.split(), *as_root, "-n", str(ranks), build / "snug-mpi"]


def compare(report: Report, build: Path, search: Command, rounds: int) -> None:
    commands = {
        "snug": [build / "snug", *search],
        "1 rank": [*on_ranks(build, 1), *search],
        "2 ranks": [*on_ranks(build, 2), *search],
        "start-up": [*on_ranks(build, 2), "--version"],
    }
    calls = {name: partial(run, command) for name, command in commands.items()}
    timings = interleave_calls(calls, rounds)
    for name, timing in timings.items():
        report.line(name, f"{timing.median:.3f} s")
    report.ratio(timings["1 rank"].over(timings["2 ranks"]), TARGET)
    answers = {answer for name in ("snug", "1 rank", "2 ranks") for answer in timings[name].answers}
    report.check("every run prints the same bytes", len(answers) == 1)


def main(arguments: argparse.Namespace) -> int:
    build = arguments.build.resolve()
    version = run(["mpirun", "--version"]).decode().splitlines()[0]
    print_heading("Two ranks against one", 1, arguments.rounds, f"{version}, over shared memory")
    report = Report({})
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.only:
            type_name, metric = CASES[name]
            files = [Path(folder, f"{part}.npy") for part in ("train", "t10k")]
            for file in files:
                images = arguments.data / f"{file.stem}-images-idx3-ubyte.gz"
                run([build / "snug", "convert", images, file, "--type", type_name])
            report.case(f"{type_name}, {metric}: 10,000 queries among 60,000 rows, k = 10")
            search: Command = ["knn", *files, "-k", "10", "--metric", metric, "--threads", "1"]
            compare(report, build, search, arguments.rounds)
    return report.finish()


if __name__ == "__main__":
    parser = argument_parser(__doc__, CASES, rounds=3)
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    run_script(main, parser)
