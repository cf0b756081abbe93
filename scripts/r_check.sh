#!/bin/sh
# Checks the R package: R CMD build, R CMD check --as-cran with the tests on the CPU, a sample of
# the tests on OpenCL, and lintr. Usage: r_check.sh FOLDER, under which it writes everything.
set -eu
folder=${1:?usage: $0 FOLDER}/r-check
# shellcheck source=scripts/r_common.sh
. "$(dirname "$0")/r_common.sh"
start_in "$folder"

on_opencl() {
    # PoCL compiles kernels several times faster with these.
    export POCL_WORK_GROUP_SPECIALIZATION=0 POCL_WORK_GROUP_METHOD=loops SNUG_TEST_DEVICE=opencl
    run_tests "$PWD/snug.Rcheck" "${OPENCL_TESTS:-serialise|search}"
}

# lintr finds the package's functions in its installed copy, and the tests' in their helpers.
lint() {
    R_LIBS=$PWD/snug.Rcheck Rscript "$root/scripts/r_lint.R" "$root/r"
}

step "build and check" build_and_check
step "samples" Rscript "$root/scripts/r_samples.R" snug.Rcheck "$root/README.md" "$root"/docs/*.md
# Each of the last two keeps one CPU busy.
lint >lint.log 2>&1 &
linting=$!
step "OpenCL" on_opencl
step "lintr" wait "$linting"
cat lint.log
finish
