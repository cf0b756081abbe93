"""What the machine is, what it can do at most, and how much memory a program takes on it."""

import platform
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

UNITS = {"f32": "MAC", "dot8": "MAC", "dot4": "MAC", "popcount": "bit", "read": "B", "copy": "B"}


class Limit(NamedTuple):
    rate: float  # units a second
    instructions: str


def cpu_field(name: str) -> str:
    """A field of /proc/cpuinfo, or "" where there is none."""
    source = Path("/proc/cpuinfo")
    for line in source.read_text().splitlines() if source.exists() else []:
        key, _, value = line.partition(":")
        if key.strip() == name:
            return value.strip()
    return ""


def cpu_name() -> str:
    return cpu_field("model name") or platform.machine()


def measure_limits(build: Path, threads: int) -> dict[str, Limit]:
    """Those of the measures in UNITS that have a probe for this instruction set."""
    output = subprocess.check_output([build.resolve() / "bench_limits", str(threads)], text=True)
    lines = (line.split("\t") for line in output.splitlines())
    return {measure: Limit(float(rate), instructions) for measure, rate, instructions in lines}


def peak_memory(command: Sequence[str | Path]) -> int:
    """Runs a command and returns its peak resident bytes, mapped pages included."""
    # A child's peak starts from its parent's, so a small fresh interpreter is the parent.
    parent = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-S", "-c", parent, *command]))
    return peak if sys.platform == "darwin" else peak * 1024
