# shellcheck shell=sh
# What the r_*.sh scripts share. They use the R that comes first on the PATH.

root=$(cd "$(dirname "$0")/.." && pwd)
passed=0 failed=0 skipped=0
export SNUG_WORKLOADS="${SNUG_WORKLOADS:-$root/../shared/data/workloads.R}"

# set_up_compiler FOLDER: R compiles with the user's settings, on every CPU and without debugging
# data. It installs a package to build it and again to check it, and with ccache compiles it once.
set_up_compiler() {
    export MAKEFLAGS="-j${JOBS:-$(getconf _NPROCESSORS_ONLN)}" CCACHE_NOHASHDIR=1
    export R_MAKEVARS_USER="$1/Makevars"
    cat >"$R_MAKEVARS_USER" <<EOF
-include $HOME/.R/Makevars
CC := $(command -v ccache >/dev/null && echo ccache) \$(CC)
CFLAGS += -g0
EOF
}

# Works in a folder, which it empties first.
start_in() {
    rm -rf "$1" && mkdir -p "$1" && cd "$1" || exit
    set_up_compiler "$PWD"
}

# step NAME COMMAND...: counts as one case.
step() {
    echo "---- $1"
    shift
    if "$@"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

# Adds the last totals that testthat wrote to a log.
count_tests() {
    totals=$(sed -n 's/.*FAIL \([0-9]*\) .* SKIP \([0-9]*\) . PASS \([0-9]*\) .*/\1 \2 \3/p' "$@" | tail -1)
    # shellcheck disable=SC2086 # three numbers
    set -- ${totals:-1 0 0}
    failed=$((failed + $1)) skipped=$((skipped + $2)) passed=$((passed + $3))
}

# Checks the tarball in the current folder, which runs testthat on the CPU. Only the checks that
# need the internet are off.
check_tarball() {
    # An empty repository stands in for CRAN, where the check looks for cycles of dependencies.
    mkdir -p cran/src/contrib && : >cran/src/contrib/PACKAGES
    echo "options(repos = c(CRAN = 'file://$PWD/cran'))" >Rprofile
    R_PROFILE_USER=$PWD/Rprofile NOT_CRAN=true \
        _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
        _R_CHECK_TESTS_NLINES_=100 R CMD check --as-cran --no-manual snug_*.tar.gz
}

# Counts the check's tests, and fails unless it ended without an error or a warning.
judge_check() {
    count_tests snug.Rcheck/tests/testthat.Rout*
    grep '^Status:' snug.Rcheck/00check.log | grep -qv 'ERROR\|WARNING'
}

# run_tests LIBRARY FILTER: the test files whose names match, on an installed package.
run_tests() {
    NOT_CRAN=true R_LIBS=$1 Rscript -e 'given <- commandArgs(TRUE)' \
        -e 'testthat::test_dir(given[1], given[2], "check", package = "snug", load_package = "installed")' \
        "$root/r/tests/testthat" "$2" 2>&1 | tee tests.log
    count_tests tests.log
}

finish() {
    echo "$passed passed, $failed failed$([ "$skipped" = 0 ] || echo ", $skipped skipped")"
    [ "$failed" = 0 ]
}
