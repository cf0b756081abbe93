# The file formats. Each library is optional: without it, its format says what to install.
file(GLOB io_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(snug_objects PRIVATE ${io_sources})

if(PKG_CONFIG_FOUND)
  foreach(package zlib libzip libcjson)
    string(TOUPPER ${package} name)
    pkg_check_modules(SNUG_${name} IMPORTED_TARGET GLOBAL ${package})
    if(SNUG_${name}_FOUND)
      target_compile_definitions(snug_objects PRIVATE SNUG_WITH_${name})
      target_link_libraries(snug_objects PRIVATE PkgConfig::SNUG_${name})
      list(APPEND snug_libraries ${SNUG_${name}_LINK_LIBRARIES})
    endif()
  endforeach()
endif()

# libcsv has no pkg-config file.
find_path(SNUG_LIBCSV_INCLUDE csv.h)
find_library(SNUG_LIBCSV_LIBRARY csv)
if(SNUG_LIBCSV_INCLUDE AND SNUG_LIBCSV_LIBRARY)
  target_compile_definitions(snug_objects PRIVATE SNUG_WITH_LIBCSV)
  target_include_directories(snug_objects PRIVATE ${SNUG_LIBCSV_INCLUDE})
  list(APPEND snug_libraries ${SNUG_LIBCSV_LIBRARY})
endif()
