#!/bin/sh
# Runs the conformance suite on OpenCL: conformance.sh [--oclgrind LIBRARY] PROGRAM [ARGUMENT]...
# Under Oclgrind, which checks every access and looks for races, any report is a failure.
set -eu

skip() {
    printf 'skipped: no OpenCL: %s\n0 passed, 0 failed, 1 skipped\n' "$1"
    exit 0
}

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
reports=$scratch/reports

if [ "$1" = --oclgrind ]; then
    [ -f "$2" ] || skip "Oclgrind is not installed"
    # Oclgrind's own command works only for programs that are linked to OpenCL.
    echo "$2" >"$scratch/oclgrind.icd"
    export OCL_ICD_VENDORS="$scratch" OCLGRIND_LOG="$reports" OCLGRIND_MAX_ERRORS=10
    export OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1
    # Optimising and inlining make LLVM intrinsics that Oclgrind does not know.
    export OCLGRIND_BUILD_OPTIONS="-cl-opt-disable -Dalways_inline=unused"
    shift 2
else
    # PoCL offers no device if it cannot make its cache, which must fail the test and not skip it.
    first_line=$(POCL_CACHE_DIR=$scratch "$1" --device opencl types_are_found_by_name 2>&1 | head -n 1)
    case $first_line in *"is unavailable"*) skip "$first_line" ;; esac
fi

status=0
"$@" --device opencl || status=$?
if [ -s "$reports" ]; then
    cat "$reports"
    exit 1
fi
exit $status
