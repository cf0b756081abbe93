# OpenBLAS, for large dense products. It is opened at run time, so nothing links to it. The
# reference BLAS is slower than snug's own kernels, and is not looked for.
option(SNUG_OPENBLAS "Use OpenBLAS for large dense products, if it is installed" ON)
if(SNUG_OPENBLAS)
  find_library(SNUG_OPENBLAS_LIBRARY NAMES libopenblas.so.0 libopenblas.0.dylib)
  if(SNUG_OPENBLAS_LIBRARY)
    target_compile_definitions(snug_objects PRIVATE
                               SNUG_OPENBLAS_LIBRARY="${SNUG_OPENBLAS_LIBRARY}")
  endif()
endif()
