#!/usr/bin/env bash
# Checks the kernels of processors that this machine is not: scripts/emulated.sh [BUILD_DIR]
#
# BUILD_DIR holds this machine's snug, conformance, kernels and libsnug.a. The other architecture's
# are built here, by a plain cross compiler. TRIALS caps each conformance case's trials.
# shellcheck disable=SC2317 # checks are called by name
set -euo pipefail
cd "$(dirname "$0")/.."

build=${1:-build}
work=$build/emulated
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
host=$(uname -m)
foreign=$([[ $host == x86_64 ]] && echo aarch64 || echo x86_64)
warnings=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla
    -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Werror)

# These spend seconds on sizes that matter to threads and sums, and not to any kernel.
few=(--trials "${TRIALS:-2}")
for word in _threads pairwise_or_better past_24_bits very_many above_70000 large_packed \
    rows_columns_and_squares; do
    few+=(--without "$word")
done

# ---- Building ----

# Compiles the C files in some folders, side by side: compile FOLDER "FILES" COMPILER FLAG...
compile() {
    mkdir -p "$1"
    # shellcheck disable=SC2016,SC2086 # the inner shell expands them, and FILES is a list
    find $2 -name '*.c' -print0 | xargs -0 -P "$jobs" -I FILE sh -c \
        '"$@" -Iinclude -Isrc -Itests -c FILE -o "$0/$(echo FILE | tr / _).o"' "$1" "${@:3}"
}

link_tests() { # FOLDER COMPILER LIBRARY...
    local folder=$1 compiler=$2
    shift 2
    "$compiler" "$folder"/tests_conformance_*.o "$@" -lm -o "$folder/conformance" &&
        "$compiler" "$folder"/tests_{kernels_*,conformance_{harness,mirror}.c}.o "$@" -lm \
            -o "$folder/kernels"
}

build_foreign() {
    local folder=$work/$foreign compiler=$foreign-linux-gnu-gcc
    mkdir -p "$folder"
    sh src/gpu/embed.sh include src >"$folder/embedded.c" &&
        "$compiler" -Iinclude -Isrc -c "$folder/embedded.c" -o "$folder/src_embedded.o" &&
        compile "$folder" src "$compiler" -O2 "${warnings[@]}" &&
        compile "$folder" "tests/conformance tests/kernels" "$compiler" -O1 "${warnings[@]}" &&
        compile "$folder" "cli/*.c" "$compiler" -O2 "${warnings[@]}" -D_XOPEN_SOURCE=700 &&
        "$foreign-linux-gnu-ar" rcs "$folder/libsnug.a" "$folder"/src_*.o &&
        "$compiler" "$folder"/cli_*.o "$folder/libsnug.a" -lm -o "$folder/snug" &&
        link_tests "$folder" "$compiler" "$folder/libsnug.a"
}

# QEMU has no AVX-512. These objects take the place of the library's own, and SNUG_SANITIZED keeps
# their loops from being copied for each use, which would take minutes.
build_simde() {
    local folder=$work/simde compiler=x86_64-linux-gnu-gcc sleef=()
    [[ $host != x86_64 ]] || ! pkg-config --exists sleef || sleef=(-lsleef)
    compile "$folder" "src/cpu/x86/avx512*.c" "$compiler" -O2 -mavx2 -mfma -mf16c -Wno-psabi \
        -DSNUG_SANITIZED -Itests/simde -idirafter /usr/include &&
        compile "$folder" "tests/conformance tests/kernels" "$compiler" -O1 &&
        link_tests "$folder" "$compiler" "$folder"/src_*.o "$(programs_of x86_64)/libsnug.a" \
            "${sleef[@]}"
}

programs_of() { # ARCHITECTURE
    if [[ $1 == "$host" ]]; then echo "$build"; else echo "$work/$1"; fi
}

# ---- Running. The caller sets `architecture`, `model`, `folder`, and the `set` that is due. ----

emulate() { # PROGRAM ARGUMENT...
    local emulator=("qemu-$architecture" -cpu "$model")
    [[ $architecture == "$host" ]] || emulator+=(-L "/usr/$architecture-linux-gnu")
    [[ $model != host ]] || emulator=()
    timeout 600 "${emulator[@]}" "$folder/$1" "${@:2}"
}

check_kernels() { emulate kernels "$@"; }

check_conformance() {
    local report status=0
    report=$(emulate conformance "${few[@]}" "$@") || status=$?
    echo "$report"
    grep -qx "cpu: $set kernels" <<<"$report" || { echo "FAILED to choose $set" && return 1; }
    return "$status"
}

# Work for each family of kernels whose answer is the same everywhere, to the bit.
use_snug() { # COMMAND...
    local bytes=LICENSE:raw=u8,shape=16x64 rows=LICENSE:raw=i8,shape=32x32
    local out=$work/$set-on-$model # the cross build lacks the library for tables of text
    "$@" convert "$rows" "$out.gguf" --type q4_0 && cksum <"$out.gguf" &&
        "$@" eval 'sum(sin(x / 7) * x, axis=0)' x="$bytes" -o "$out.npy" && cksum <"$out.npy" &&
        "$@" matmul "$rows" "$rows" -o "$out.npy" && cksum <"$out.npy" &&
        "$@" knn "$bytes" "$bytes" -k 3
}

check_program() {
    local got wanted
    emulate snug devices --device cpu | grep "$set kernels\$" &&
        got=$(use_snug emulate snug) && wanted=$(use_snug "$build/snug") &&
        diff <(echo "$got") <(echo "$wanted")
}

# ---- Keeping count ----

# A command that fails without saying so in a summary line, or that has none, is one more case.
logged() { # NAME COMMAND...
    local log=$work/logs/$1 started=$SECONDS status=0 good bad left_out
    "${@:2}" >"$log" 2>&1 || status=$?
    read -r good _ bad _ left_out _ < <(grep -E '^[0-9]+ passed, ' "$log") || true
    : "${good:=$((status == 0))}" "${bad:=0}" "${left_out:=0}"
    ((status == 0 || bad > 0)) || bad=1
    echo "$good $bad $left_out" >>"$work/counts"
    ((bad == 0)) || sed -E "/^(ok |[0-9]+ passed, )|doesn't support requested/d" "$log" | tail -n 40
    echo "$1: $good passed, $bad failed, $left_out skipped in $((SECONDS - started)) s"
}

check() { # WHAT ARGUMENT...
    while (($(jobs -rp | wc -l) >= jobs)); do wait -n || true; done
    logged "$set-on-$model-$1" "check_$1" "${@:2}" &
}

processor() { # ARCHITECTURE MODEL SET
    architecture=$1 model=$2 set=$3 folder=$(programs_of "$1")
}

# Whether make test runs a set on this machine.
is_native() { SNUG_ISA=$1 "$build/snug" devices --device cpu | grep -q "	$1 kernels\$"; }

rm -rf "$work"
mkdir -p "$work/logs"
logged "build-$foreign" build_foreign

if ! is_native avx512-vpopcntdq; then
    logged build-simde build_simde
    processor x86_64 Haswell avx512-vpopcntdq
    folder=$work/simde
    ! is_native avx2 || model=host
    check conformance
    check kernels avx512 avx512-vpopcntdq
fi

processor aarch64 cortex-a53 neon
check conformance
check kernels portable neon
check program

processor aarch64 neoverse-n1 neon-dot
check conformance search product narrow_integers fast_
check kernels neon-dot
check program

processor x86_64 qemu64 portable # SSE3 and no more
check conformance
check program

processor x86_64 Haswell avx2
is_native avx2 || check conformance
check kernels avx2
check program

wait
awk '{ good += $1; bad += $2; left_out += $3 }
    END { printf "%d passed, %d failed%s\n", good, bad, left_out ? ", " left_out " skipped" : ""
          exit bad > 0 }' "$work/counts"
