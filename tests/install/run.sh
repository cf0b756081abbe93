#!/bin/sh
# Installs a build, packs it and fetches its sources, and uses each as a user's project would.
# The build needs its target snug_installed. Nothing here runs git on the checkout.
# shellcheck disable=SC2317 # `check` calls the functions
set -eu
build=$(cd "${1:?usage: $0 BUILD}" && pwd)
root=$(cd "$(dirname "$0")/../.." && pwd)
version=$(sed -n 's/^#define SNUG_VERSION "\(.*\)"/\1/p' "$root/include/snug/snug.h")
soname=libsnug.so.${version%%.*}
unset DESTDIR LD_LIBRARY_PATH MAKEFLAGS
export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS:-$(getconf _NPROCESSORS_ONLN)}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -R "$root/tests/install/consumer" .
prefix=$work/moved
passed=0 failed=0

# check FUNCTION [ARGUMENT...]: one case, which ends at the first command that fails.
check() {
    set +e
    (
        set -ex
        "$@"
    ) >log 2>&1
    status=$?
    set -e
    if [ "$status" = 0 ]; then
        passed=$((passed + 1)) && echo "ok: $*"
    else
        failed=$((failed + 1)) && tail -n 30 log && echo "FAILED: $*"
    fi
}

# searches PROGRAM, whose name starts with the kind of library that it must be linked to.
searches() {
    [ "$("$1" rows.npz)" = "snug $version: rows 2 0 3 -1, at 1 and 5, sine 0.8415" ]
    case $(basename "$1") in shared*) wanted=$soname ;; *) wanted= ;; esac
    [ "$(readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(libsnug.*\)\]/\1/p')" = "$wanted" ]
}

program_searches() {
    printf '0, 1\n3, 4\n' >rows.csv && printf '3, 5\n' >query.csv
    [ "$("$1" knn rows.csv query.csv -k 1 | tail -n 1 | tr '\t' ' ')" = "0 0 1 1" ]
}

# Everything but the program's manual page, which a package compresses.
is_whole() {
    diff -r "$root/include/snug" "$1/include/snug"
    libraries=$(dirname "$(find "$1" -name libsnug.a)")
    [ "$(readlink "$libraries/libsnug.so")" = "$soname" ]
    [ "$(readlink "$libraries/$soname")" = "libsnug.so.$version" ]
    readelf -d "$libraries/libsnug.so" | grep -F "soname: [$soname]"
    ls "$libraries/pkgconfig/snug.pc" "$libraries/cmake/snug/snug-config.cmake"
    program_searches "$1/bin/snug"
}

# Compiles snug under a parent whose settings would break it. This takes longest, so it starts first.
fetch_and_build() {
    export GIT_CONFIG_GLOBAL=/dev/null
    git init --quiet --initial-branch main repository
    (cd "$root" && cp -R CMakeLists.txt LICENSE cli cmake include src tests "$work/repository")
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@example.invalid commit --quiet -m Sources
    cmake -S consumer -B fetched -DREPOSITORY="file://$work/repository" -DCMAKE_RULE_MESSAGES=OFF \
        -DCMAKE_C_FLAGS="-ffast-math -Werror -pipe" -DCMAKE_UNITY_BUILD=ON
    cmake --build fetched
}
fetch_and_build >fetch.log 2>&1 &
fetching=$!

# ---- cmake --install ----

installs_and_can_be_moved() {
    cmake --install "$build" --prefix "$work/installed"
    mv installed "$prefix"
    is_whole "$prefix"
    [ ! -e "$build/snug-mpi" ] || [ -x "$prefix/bin/snug-mpi" ]
    if grep -rlIF -e "$root" -e "$build" -e "$work" "$prefix"; then return 1; fi
}

manual_has_every_word_of_the_help() {
    page=$prefix/share/man/man1/snug.1
    [ -z "$(groff -man -ww -z "$page" 2>&1)" ]
    groff -man -Tascii -P-cbou "$page" | tr -d ' \n' >manual
    for command in info convert eval matmul knn devices; do
        help=$("$prefix/bin/snug" "$command" --help | sed 's/^Usage://; s/^Options:$//' | tr -d ' \n')
        grep -qF -e "$help" manual
    done
}

cmake_finds_it() {
    cmake -S consumer -B found -DCMAKE_PREFIX_PATH="$prefix"
    grep -F "snug_DIR:PATH=$prefix" found/CMakeCache.txt
    cmake --build found
}

cmake_refuses_another_major_version() {
    mkdir other
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(other C)' \
        'find_package(snug 0.1 REQUIRED)' >other/CMakeLists.txt
    cmake -S other -B other/build -DCMAKE_PREFIX_PATH="$prefix" 2>&1 | grep "version: $version"
}

# shellcheck disable=SC2046 # pkg-config prints several words
pkg_config_links() {
    PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name snug.pc)") && export PKG_CONFIG_PATH
    pkg-config --exact-version "$version" snug
    "$1" -x "$2" consumer/search.c -o "shared_$2" $(pkg-config --cflags --libs snug) \
        -Wl,-rpath,"$(pkg-config --variable libdir snug)"
    searches "./shared_$2"
    "$1" -x "$2" consumer/search.c -o "static_$2" \
        $(pkg-config --cflags --libs --static snug | sed 's/-lsnug/-l:libsnug.a/')
    searches "./static_$2"
}

check installs_and_can_be_moved
check manual_has_every_word_of_the_help
check cmake_finds_it
for program in shared_c shared_cpp static_c static_cpp; do check searches "found/$program"; done
check cmake_refuses_another_major_version
check pkg_config_links cc c
check pkg_config_links c++ c++

# ---- The .deb ----

deb_is_whole() {
    (cd "$build" && cpack -B "$work/debs" -D CPACK_DEBIAN_COMPRESSION_TYPE=none)
    dpkg-deb --extract debs/snug_"$version"_*.deb unpacked
    is_whole unpacked/usr
    gzip -dc unpacked/usr/share/man/man1/snug.1.gz | cmp - "$build/snug.1"
    [ ! -e "$build/snug-mpi" ] || dpkg-deb --contents debs/snug-mpi_*.deb | grep 'usr/bin/snug-mpi$'
}

deb_depends_on_what_it_links_and_not_on_mpi() {
    dpkg-deb --field debs/snug_*.deb Depends | tr , '\n' | awk '{ print $1 }' | sort >declared
    readelf -d unpacked/usr/bin/snug | sed -n 's/.*NEEDED.*\[\(.*\)\]/*\/\1/p' >linked
    architecture=$(dpkg --print-architecture)
    xargs dpkg-query --search <linked | sed -n "s/:$architecture: .*//p" | sort -u | diff - declared
}

check deb_is_whole
check deb_depends_on_what_it_links_and_not_on_mpi

# ---- FetchContent ----

fetches_it() {
    cat fetch.log
    [ "$fetch_status" = 0 ]
}

fetched_copy_leaves_its_parent_alone() {
    cmake --install fetched --prefix "$work/parent"
    [ ! -e parent ]
    [ ! -e fetched/compile_commands.json ]
    (cd fetched && ctest --show-only) | grep 'Total Tests: 0'
}

fetch_status=0
wait "$fetching" || fetch_status=$?
check fetches_it
for program in shared_c static_cpp; do check searches "fetched/$program"; done
check fetched_copy_leaves_its_parent_alone

echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
