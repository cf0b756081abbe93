#!/bin/sh
# The slower checks of the R package, each of which compiles it:
#   git    remotes::install_git() of this checkout's last commit
#   bare   the tests, on a build without any optional library
#   conda  R CMD check --as-cran on conda-forge's R, which micromamba installs in FOLDER/conda-r,
#          unless CONDA_R names a prefix that has it
# Usage: r_check_slow.sh FOLDER [git] [bare] [conda]
set -eu
mkdir -p "${1:?usage: $0 FOLDER [git] [bare] [conda]}"
folder=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- git bare conda
# shellcheck source=scripts/r_common.sh
. "$(dirname "$0")/r_common.sh"

from_git() {
    start_in "$folder/r-git"
    mkdir library
    R_LIBS=$PWD/library Rscript \
        -e 'remotes::install_git(commandArgs(TRUE), subdir = "r", git = "external", upgrade = FALSE)' \
        -e 'stopifnot(sum(snug::snug(1:4, "u4") * 2) == 20)' \
        -e 'stopifnot(dir.exists("library/snug"))' "file://$root"
}

bare() {
    start_in "$folder/r-bare"
    SNUG_OPTIONAL_LIBRARIES=no "$root/scripts/r_install.sh" library &&
        run_tests "$PWD/library" .
}

on_conda() {
    prefix=${CONDA_R:-$folder/conda-r}
    [ -x "$prefix/bin/R" ] ||
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
            r-base r-testthat r-knitr r-markdown pkg-config zlib libzip || return
    path=$PATH
    PATH=$prefix/bin:$PATH
    start_in "$folder/r-conda"
    R CMD build "$root/r" && check_tarball
    PATH=$path
    judge_check
}

for check in "$@"; do
    case $check in
    git) step "install_git" from_git ;;
    bare) step "no optional libraries" bare ;;
    conda) step "conda-forge's R" on_conda ;;
    *) step "there is no check called $check" false ;;
    esac
done
finish
