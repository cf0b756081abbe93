#!/bin/sh
# Compiles the C library into src/objects, with the optional libraries that it finds, and lists
# those in src/objects/libs. SNUG_OPTIONAL_LIBRARIES=no keeps it from looking.
# src/Makevars runs it in src, and sets MAKE, CC, CPPFLAGS, CFLAGS and LDFLAGS.
set -eu
export LC_ALL=C

if [ ! -f library/core/base.h ] || [ ! -f include/snug/snug.h ]; then
    echo "snug's C sources are missing: src/library and src/include must be links into a whole" \
        "checkout of snug. Install from one, or from the tarball of R CMD build." >&2
    exit 1
fi
# Whatever is made goes here, and nothing into the folders that the links lead to.
rm -rf objects
mkdir objects

package_setting() { "${PKG_CONFIG:-pkg-config}" "$@" 2>/dev/null; }
flags=
libs=

# Whether a program builds and runs: works HEADER STATEMENT FLAGS
works() {
    printf '#include <%s>\nint main(void) { %s; return 0; }\n' "$1" "$2" >objects/probe.c
    {
        eval "$CC $CPPFLAGS $CFLAGS $LDFLAGS objects/probe.c -o objects/probe $3" && objects/probe
    } >/dev/null 2>&1
}

# optional PURPOSE MACRO PKG_CONFIG_NAME LINKER_FLAG HEADER STATEMENT [COMPILER_FLAGS]
# The flags serve where pkg-config is absent, or does not know the library.
optional() {
    its_flags=$(package_setting --cflags "$3") || its_flags=${7:-}
    its_libs=$(package_setting --libs "$3") || its_libs=$4
    if works "$5" "$6" "$its_flags $its_libs"; then
        flags="$flags -DSNUG_WITH_$2 $its_flags"
        libs="$libs $its_libs"
        echo "checking for $3 ($1)... yes"
    else
        echo "checking for $3 ($1)... no"
    fi
}

# OpenBLAS is opened at run time, and snug's own kernels serve where it is absent.
openblas() {
    case $(uname) in
    Darwin)
        folder=$(package_setting --variable=libdir openblas) || folder=
        echo "${folder:+$folder/}libopenblas.0.dylib"
        ;;
    *) echo libopenblas.so.0 ;;
    esac
}

if [ "${SNUG_OPTIONAL_LIBRARIES:-yes}" != no ]; then
    optional "gzip" ZLIB zlib -lz zlib.h "zlibVersion()"
    optional ".npz" LIBZIP libzip -lzip zip.h "zip_libzip_version()"
    optional ".safetensors" LIBCJSON libcjson -lcjson cJSON.h \
        'cJSON_ParseWithLengthOpts("0", 1, 0, 0)' -I/usr/include/cjson
    optional "tables of text" LIBCSV libcsv -lcsv csv.h "csv_strerror(0)"
    optional "faster pow, tanh and their kin" SLEEF sleef -lsleef sleef.h \
        "return Sleef_exp_u10(0) != 1 || SLEEF_VERSION_MAJOR * 100 + SLEEF_VERSION_MINOR < 305"
    flags="$flags -DSNUG_OPENBLAS_LIBRARY='\"$(openblas)\"'"
fi

# The last keeps the library loaded, since its threads outlive dyn.unload().
for flag in -lm -lpthread -ldl -Wl,-z,nodelete; do
    if works stddef.h "" "$flag"; then libs="$libs $flag"; fi
done
rm -rf objects/probe*
echo "$libs" >objects/libs

sh library/gpu/embed.sh include library >objects/embedded_kernels.c

# A rule for each source. library/core/type.c gives objects/core-type.o.
{
    printf 'COMPILE = %s\nall:\n' "$CC -Iinclude -Ilibrary$flags $CPPFLAGS $CFLAGS"
    for source in $(find library/* objects -name '*.c' | sort); do
        object=objects/$(echo "${source#*/}" | sed 's|/|-|g; s|c$|o|')
        # shellcheck disable=SC2016 # the variable is make's
        printf 'all: %s\n%s:\n\t$(COMPILE) -c %s -o $@\n' "$object" "$object" "$source"
    done
} >objects/Makefile

# Two jobs, the most that CRAN allows, unless the user has chosen.
case " ${MAKEFLAGS:-}" in
*" -j"*) $MAKE -f objects/Makefile ;;
*) $MAKE -j2 -f objects/Makefile ;;
esac
