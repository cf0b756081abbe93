#!/bin/sh
# Installs the Debian packages of the named groups, if any are missing. Elsewhere it lists them.
set -eu

packages_of() {
    case $1 in
    build) echo gcc libc6-dev make cmake pkg-config zlib1g-dev libzip-dev libcjson-dev libcsv-dev ;;
    fast) echo libopenblas-pthread-dev libsleef-dev ;;
    demo) echo libpng-dev dataset-fashion-mnist ;;
    test) echo libcmocka-dev libmpfr-dev g++ binutils locales ;;
    opencl) echo pocl-opencl-icd ocl-icd-opencl-dev oclgrind ;;
    peers) echo g++ libcglm-dev libnanoflann-dev ;;
    fnn) echo r-cran-fnn ;;
    ompl) echo g++ libompl-dev libeigen3-dev ;;
    mpi) echo libopenmpi-dev openmpi-bin ;;
    r) echo r-base-dev r-cran-testthat r-cran-knitr r-cran-markdown r-cran-lintr r-cran-remotes qpdf ccache ;;
    deb) echo dpkg-dev file ;;
    consumer) echo g++ binutils git groff-base ;;
    emulated)
        echo qemu-user libsimde-dev
        if [ "$(uname -m)" = x86_64 ]; then
            echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross
        else
            echo gcc-x86-64-linux-gnu libc6-dev-amd64-cross
        fi
        ;;
    ninja) echo ninja-build ;;
    python) echo python3 python3-venv ;;
    lint) echo clang-format clang-tidy shellcheck ;;
    clang) echo clang libclang-rt-dev ;;
    *)
        echo "$0: there is no group of packages called $1" >&2
        exit 2
        ;;
    esac
}

wanted=
for group in "$@"; do
    wanted="$wanted $(packages_of "$group")"
done

if ! command -v apt-get >/dev/null; then
    echo "This step needs your system's equivalents of these Debian packages:$wanted" >&2
    exit 0
fi

set --
for package in $wanted; do
    dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
        grep -qx installed || set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing $*"
as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
