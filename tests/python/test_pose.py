"""snug/pose.h gives the same bits under every compiler. No build is needed."""

import re

import numpy as np
import pytest
from device_compilers import OpenClProgram, compile_with_nvrtc
from test_array import INCLUDE, LANGUAGES, ROOT, compile_with
from test_math import SHARED, assert_same_bits, compute, library_runner

SOURCE = ROOT / "tests/pose/results.c"


def results_of(runner):
    """On everyday numbers, on whole ones, which line poses up, and on numbers of every size."""
    random = np.random.default_rng(1)
    parts = [
        random.uniform(-4, 4, 2048),
        random.integers(-2, 3, 1024),
        random.normal(size=512) * 2 ** random.uniform(-60, 60, 512),
        random.choice([1, 2, 1e-320, 1e300, np.inf, np.nan], 512, p=[0.4, 0.4, *[0.05] * 4]),
    ]
    return compute(runner, "poses", np.concatenate(parts))


def host_results(compiler, flags, folder):
    compile_with(compiler, *flags.split(), SOURCE, *SHARED, "-o", folder / "poses.so")
    return results_of(library_runner(folder / "poses.so"))


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    results = host_results("gcc", "-O0 -ffp-contract=off", tmp_path_factory.mktemp("reference"))
    assert np.isfinite(results).sum(axis=0).min() > 100
    return results


@pytest.mark.parametrize("compiler", LANGUAGES)
def test_host_compilers_agree(compiler, reference, tmp_path):
    results = host_results(compiler, "-O2 -march=native -ffp-contract=fast", tmp_path)
    assert_same_bits(results, reference)


def test_opencl_agrees(reference):
    program = OpenClProgram(SOURCE.read_text(), ["-cl-std=CL1.2", INCLUDE])
    assert_same_bits(results_of(program.run), reference)


def test_nvrtc_finds_nothing_to_contract():
    folder = ROOT / "include"
    headers = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.h")}
    fused, apart = (
        compile_with_nvrtc(SOURCE.read_text(), headers, ["-arch=sm_80", f"--fmad={choice}"])
        for choice in ("true", "false")
    )
    assert fused.count("fma.rn.f64") == apart.count("fma.rn.f64") > 0
    assert not re.search(r"\.(approx|full)", fused)
