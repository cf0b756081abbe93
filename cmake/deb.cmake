# `cpack` builds snug's .deb. snug-mpi has one of its own, so that only its users need MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_CMAKE_GENERATOR Ninja) # told of Makefiles, CPack would first build every test
set(CPACK_PACKAGE_VERSION ${snug_version})
set(CPACK_PACKAGE_CONTACT "The snug authors <snug@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "computes on numbers of 1 to 64 bits in place")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/compress_manuals.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_SNUG_PACKAGE_NAME snug)
string(CONCAT CPACK_DEBIAN_SNUG_DESCRIPTION
       "A C library and a command line that convert, transform, multiply and search\n"
       "packed numbers on a CPU or a GPU, without expanding them.")
# dpkg-shlibdeps sees neither what is opened at run time nor what the static library needs.
if(SNUG_OPENBLAS AND SNUG_OPENBLAS_LIBRARY)
  set(CPACK_DEBIAN_SNUG_PACKAGE_RECOMMENDS libopenblas0-pthread)
endif()
set(CPACK_DEBIAN_SNUG_PACKAGE_SUGGESTS
    "ocl-icd-libopencl1, zlib1g-dev, libzip-dev, libcjson-dev, libcsv-dev, libsleef-dev")

set(CPACK_DEBIAN_MPI_DESCRIPTION
    "The nearest-neighbour search of snug, with the rows shared among MPI's ranks.")
set(CPACK_DEBIAN_MPI_PACKAGE_RECOMMENDS openmpi-bin)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
