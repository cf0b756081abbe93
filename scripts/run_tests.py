"""Runs every test of a build and counts the cases.

CTest lists the C programs, and pytest finds its own tests and takes the other options.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIME_LIMIT_SECONDS = 900
SKIPPED_STATUS = 77


@dataclass
class Program:
    name: str
    command: list[str]
    environment: dict[str, str]
    labels: list[str]


def programs_of(build: Path, pytest_options: list[str]) -> list[Program]:
    pytest = [sys.executable, "-m", "pytest", "-q", "-rs", "--color=no", "tests/python"]
    programs = [Program("pytest", pytest + pytest_options, {"SNUG_BUILD": str(build)}, [])]
    listing = subprocess.check_output(["ctest", "--show-only=json-v1"], cwd=build)
    for test in json.loads(listing)["tests"]:
        properties = {entry["name"]: entry["value"] for entry in test["properties"]}
        environment = dict(entry.split("=", 1) for entry in properties.get("ENVIRONMENT", []))
        command = test.get("command", [str(build / test["name"])])  # absent if it was not built
        programs.append(Program(test["name"], command, environment, properties.get("LABELS", [])))
    return programs


def count_cases(output: str) -> Counter[str]:
    """Reads cmocka's lines, or else the last line of pytest or the conformance suite."""
    if started := output.count("[ RUN      ]"):
        passed = output.count("[       OK ]")
        skipped = sum(map(int, re.findall(r"\[  SKIPPED \] (\d+) test", output)))
        return Counter(passed=passed, failed=started - passed - skipped, skipped=skipped)
    counts: Counter[str] = Counter()
    last_line = output.rstrip().rpartition("\n")[2]
    for number, word in re.findall(r"(\d+) (passed|failed|skipped|error)", last_line):
        counts["failed" if word == "error" else word] += int(number)
    return counts


def run(program: Program) -> tuple[Counter[str], str]:
    """A program that crashes, hangs or runs no case counts as a failure."""
    try:
        result = subprocess.run(
            program.command,
            cwd=ROOT,
            env=os.environ | program.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=TIME_LIMIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Counter(failed=1), str(error)
    counts = count_cases(result.stdout)
    only_skipped = result.returncode == SKIPPED_STATUS and counts["skipped"] == counts.total()
    if (result.returncode != 0 and not only_skipped) or counts.total() == 0:
        counts["failed"] = max(counts["failed"], 1)
    return counts, f"{result.stdout}exit status {result.returncode}"


def timed_run(program: Program) -> tuple[Counter[str], str, float]:
    start = time.monotonic()
    return *run(program), time.monotonic() - start


def summary(counts: Counter[str]) -> str:
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("build", type=Path)
    parser.add_argument("--without", action="append", default=[], help="a program, or a label")
    parser.add_argument("--only", action="append", default=[], help="likewise")
    chosen, pytest_options = parser.parse_known_args()
    programs = [
        program
        for program in programs_of(chosen.build.resolve(), pytest_options)
        if {program.name, *program.labels}.isdisjoint(chosen.without)
        and not {program.name, *program.labels}.isdisjoint(chosen.only or [program.name])
    ]
    total: Counter[str] = Counter()
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        outcomes = pool.map(timed_run, programs)
        for program, (counts, output, seconds) in zip(programs, outcomes, strict=True):
            for line in output.splitlines():
                if counts["failed"] or (counts["skipped"] and "skip" in line.lower()):
                    print(f"    {line}")
            print(f"{program.name}: {summary(counts)} in {seconds:.0f} s", flush=True)
            total += counts
    print(summary(total))
    return int(total["failed"] > 0 or not programs)


if __name__ == "__main__":
    sys.exit(main())
