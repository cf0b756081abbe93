"""Compiles each family of kernels with NVRTC: real_nvrtc.py BUILD LIBNVRTC SM,... [WORD]

Each job runs on the double, which leaves the sources of its kernels. They must compile for each
architecture without a warning, and a hot job's must keep to registers and load 16 bytes at a time.
WORD chooses the jobs that have it in their names.
"""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

KERNELS = Path(__file__).resolve().parents[2] / "src/gpu/kernels"
OPTIONS = ("--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true", "-Xptxas=-v")
DEAD_CODE = "--diag-suppress=111,128,177,550"  # of which a specialised kernel is full
WIDE_LOAD = re.compile(r"ld\.global(\.nc)?\.(v4\.[bufs]32|v2\.[bufs]64)")
HAVERSINE = (
    "asin(sqrt(minimum(1, sin((c - a) / 2) ** 2 + cos(a) * cos(c) * sin((d - b) / 2) ** 2)))"
)


@dataclass(frozen=True)
class Job:
    arguments: tuple[str, str, str]
    specialise: str = "always"
    cublas: str = ""
    is_hot: bool = False
    wide: tuple[str, ...] = ()  # the kernels that must load 16 bytes at a time

    @property
    def name(self):
        notes = ["general"] * (self.specialise == "never") + ["without cuBLAS"] * bool(self.cublas)
        return ", ".join([" ".join(self.arguments), *notes])


def hot(*arguments, wide=()):
    return Job(arguments, is_hot=True, wide=wide)


def general(*arguments):
    return Job(arguments, specialise="never")


JOBS = [
    *(hot("convert", "f32", to, wide=("transfer",)) for to in ("f16", "e4m3fn", "u4", "q4_0")),
    hot("convert", "bf16", "f32", wide=("transfer",)),
    *(hot("convert", narrow, "f32") for narrow in ("u4", "q4_0")),
    *(hot("evaluate", real, "a * b + c", wide=("evaluate",)) for real in ("f32", "f16")),
    hot("evaluate", "f32", HAVERSINE, wide=("evaluate",)),
    *(hot("evaluate", real, "sum(a)", wide=("fold",)) for real in ("f32", "f16")),
    hot("vector", "q4_0", "exact"),
    hot("vector", "q4_0", "fast"),
    hot("vector", "f16", "exact", wide=("multiply_thin",)),
    hot("search", "u8", "l2", wide=("search_meet", "search_pack")),
    hot("search", "f32", "l2"),
    *(hot("search", "f32", metric) for metric in ("se3", "dubins-from", "torus")),
    Job(("search", "f64", "reeds-shepp")),
    Job(("matrix", "f32", "exact"), cublas="off"),
    # Each kind of sum has code of its own: bytes, i64, 192 bits and f64.
    *(Job(("mixed", left, "u8"), cublas="off") for left in ("i8", "i16", "i64", "f64")),
    Job(("deep", "f32", "f16")),
    Job(("within", "f32", "l2")),
    Job(("quantize", "f32", "u8")),
    Job(("select", "f16", "0")),
    Job(("vertices", "f32", "f16")),
    general("vertices", "f32", "f16"),
    general("quantize", "f32", "u8"),
    general("select", "f16", "0"),
    general("vector", "q4_0", "exact"),
    general("matrix", "f32", "exact"),
    general("mixed", "i8", "u8"),
    general("deep", "f32", "f16"),
    general("search", "f32", "l2"),
    general("search", "f64", "torus"),
    general("within", "f32", "l2"),
    general("evaluate", "f32", "a - sum(exp(a))"),
]


@dataclass
class Compiled:
    succeeded: bool
    log: str
    ptx: str

    def total(self, pattern):
        return sum(map(int, re.findall(pattern, self.log)))

    @property
    def local_bytes(self):
        """Spills and arrays both lie in a stack frame."""
        return self.total(r"(\d+) bytes stack frame")


def options_for(nvrtc, architecture):
    major, minor = ctypes.c_int(), ctypes.c_int()
    nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    has_cache = (major.value, minor.value) >= (12, 9)  # whose hits come with no report
    return [*OPTIONS, DEAD_CODE, f"--gpu-architecture={architecture}", *["--no-cache"] * has_cache]


def compile_source(library, source, architecture):
    nvrtc, program, size = ctypes.CDLL(library), ctypes.c_void_p(), ctypes.c_size_t()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"snug.cu", 0, None, None) == 0
    options = [option.encode() for option in options_for(nvrtc, architecture)]
    array = (ctypes.c_char_p * len(options))(*options)
    status = nvrtc.nvrtcCompileProgram(program, len(options), array)

    def fetch(what):
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value + 1)
        getattr(nvrtc, f"nvrtcGet{what}")(program, text)
        return text.value.decode()

    compiled = Compiled(status == 0, fetch("ProgramLog"), fetch("PTX"))
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return compiled


def faults_of(job, kernel, compiled):
    if not compiled.succeeded or "warning" in compiled.log:
        return [compiled.log]
    faults = [] if "stack frame" in compiled.log else ["ptxas gave no report"]
    if job.is_hot and compiled.local_bytes:
        faults.append("uses local memory:\n" + compiled.log)
    if kernel in job.wide and not WIDE_LOAD.search(compiled.ptx):
        faults.append("has no 16-byte load")
    return faults


def sources_of(build, job):
    """Pairs of a kernel's name and its text. The real NVRTC must not meet the double's driver."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "LD_LIBRARY_PATH": f"{build}/cuda-double",
            "SNUG_CACHE": f"{build}/cuda-double/cache",
            "SNUG_KEEP_SOURCES": folder,
            "SNUG_SPECIALISE": job.specialise,
            "SNUG_CUBLAS": job.cublas,
        }
        subprocess.run([f"{build}/cuda_job", *job.arguments], env=os.environ | settings, check=True)
        files = sorted(Path(folder).iterdir())
        return [(file.name.rpartition("-")[0], file.read_bytes()) for file in files]


def examine(job, sources, compilations, architectures):
    """A line of figures for each of the job's kernels, and its faults."""
    figures, faults = [], []
    for kernel, source in sources:
        for architecture in architectures:
            compiled = compilations[source, architecture].result()
            faults += [f"{kernel} {architecture}: {f}" for f in faults_of(job, kernel, compiled)]
        registers = compiled.total(r"Used (\d+) registers")
        figures.append(f"{kernel}: {registers} registers, {compiled.local_bytes} local bytes")
    faults += [f"{kernel} did not run" for kernel in job.wide if kernel not in dict(sources)]
    return figures, faults


def unreached(reached):
    text = "".join(file.read_text() for file in KERNELS.glob("*.cl"))
    return sorted(set(re.findall(r"^KERNEL\((\w+)\)", text, re.MULTILINE)) - reached)


def report(name, figures, faults):
    print("FAILED" if faults else "ok", name, flush=True)
    for line in figures + faults:
        print("   ", line, flush=True)
    return not faults


def main(build, library, architecture_list, word=""):
    architectures = architecture_list.split(",")
    jobs = [job for job in JOBS if word in job.name]
    outcomes, reached = [], {"always": set(), "never": set()}
    with ProcessPoolExecutor() as pool:
        sources = list(pool.map(partial(sources_of, build), jobs))
        distinct = dict.fromkeys(source for pairs in sources for _, source in pairs)
        compilations = {
            task: pool.submit(compile_source, library, *task)
            for task in product(distinct, architectures)
        }
        for job, pairs in zip(jobs, sources, strict=True):
            reached[job.specialise] |= set(dict(pairs))
            outcomes.append(report(job.name, *examine(job, pairs, compilations, architectures)))
    if not word:
        missed = [f"no job runs {k} ({how})" for how in reached for k in unreached(reached[how])]
        outcomes.append(report("every kernel is compiled both ways", [], missed))
    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
