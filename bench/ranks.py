"""snug-mpi on Fashion-MNIST: two one-thread ranks against one, timed as whole commands."""

import argparse
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from fashion import add_data_argument
from report import Report
from script import argument_parser, print_heading, run_script
from timing import interleave_calls

TARGET = 1.7
CASES = {  # the type of the rows and the queries, the structure, and whether to write a file
    "u8": ("u8", "scan", True),
    "printed": ("u8", "scan", False),
    "f32": ("f32", "scan", True),
    "auto": ("u8", "auto", True),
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


def answer(command: Command, output: Path | None) -> bytes:
    if not output:
        return run(command)
    run([*command, "-o", output])
    written = output.read_bytes()
    output.unlink()
    return written


def compare(report: Report, build: Path, search: Command, output: Path | None, rounds: int) -> None:
    calls = {
        "snug": partial(answer, [build / "snug", *search], output),
        "1 rank": partial(answer, [*on_ranks(build, 1), *search], output),
        "2 ranks": partial(answer, [*on_ranks(build, 2), *search], output),
        "start-up": partial(run, [*on_ranks(build, 2), "--version"]),
    }
    timings = interleave_calls(calls, rounds)
    for name, timing in timings.items():
        report.line(name, f"{timing.median:.3f} s")
    report.ratio(timings["1 rank"].over(timings["2 ranks"]), TARGET)
    answers = {each for name in ("snug", "1 rank", "2 ranks") for each in timings[name].answers}
    report.check("every run gives the same bytes", len(answers) == 1)


def main(arguments: argparse.Namespace) -> int:
    build = arguments.build.resolve()
    version = run(["mpirun", "--version"]).decode().splitlines()[0]
    print_heading("Two ranks against one", 1, arguments.rounds, f"{version}, over shared memory")
    report = Report({})
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.only:
            type_name, structure, writes = CASES[name]
            files = [Path(folder, f"{part}.npy") for part in ("train", "t10k")]
            for file in files:
                images = arguments.data / f"{file.stem}-images-idx3-ubyte.gz"
                run([build / "snug", "convert", images, file, "--type", type_name])
            output = Path(folder, "out.safetensors") if writes else None
            report.case(f"{type_name}, {structure}, {'to a file' if writes else 'printed'}, k = 10")
            options = ["-k", "10", "--structure", structure, "--threads", "1"]
            compare(report, build, ["knn", *files, *options], output, arguments.rounds)
    return report.finish()


if __name__ == "__main__":
    parser = argument_parser(__doc__, CASES, rounds=3)
    add_data_argument(parser)
    run_script(main, parser)
