#!/bin/sh
# Installs the R package into a library folder, compiling on every CPU.
# Usage: r_install.sh LIBRARY [OPTIONS OF R CMD INSTALL]
set -eu
library=${1:?usage: $0 LIBRARY [OPTIONS OF R CMD INSTALL]}
shift
# shellcheck source=scripts/r_common.sh
. "$(dirname "$0")/r_common.sh"

mkdir -p "$library"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
set_up_compiler "$work"
# From a copy, so that the checkout stays clean and two installations can run at once.
cp -RL "$root/r" "$work/snug"
R CMD INSTALL --library="$library" "$@" "$work/snug"
