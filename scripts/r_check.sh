#!/bin/sh
# Checks the R package: R CMD build, R CMD check --as-cran with the tests on the CPU, a sample of
# the tests on OpenCL, the code in the docs, and lintr.
# Usage: r_check.sh FOLDER, under which it writes everything.
set -eu
folder=${1:?usage: $0 FOLDER}/r-check
# shellcheck source=scripts/r_common.sh
. "$(dirname "$0")/r_common.sh"
start_in "$folder"
# This compiles in little over half the time. r_check_slow.sh keeps R's own -O2.
echo 'CFLAGS += -O1' >>"$R_MAKEVARS_USER"

install_tarball() {
    mkdir library
    MAKEFLAGS="$MAKEFLAGS -s" R CMD INSTALL --library=library --no-docs --no-byte-compile snug_*.tar.gz
}

on_opencl() {
    # PoCL compiles kernels several times faster with these.
    export POCL_WORK_GROUP_SPECIALIZATION=0 POCL_WORK_GROUP_METHOD=loops SNUG_TEST_DEVICE=opencl
    run_tests "$PWD/library" "${OPENCL_TESTS:-serialise|search}"
}

# lintr finds the package's functions in its installed copy, and the tests' in their helpers.
lint() {
    R_LIBS=$PWD/library Rscript "$root/scripts/r_lint.R" "$root/r"
}

step "R CMD build" R CMD build "$root/r"
# The check keeps one CPU busy, and the other steps the second.
check_tarball >check.log 2>&1 &
step "R CMD INSTALL" install_tarball
step "samples" Rscript "$root/scripts/r_samples.R" library "$root/README.md" "$root"/docs/*.md
step "OpenCL" on_opencl
step "lintr" lint
wait
cat check.log
step "R CMD check" judge_check
finish
