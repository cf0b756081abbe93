cmake_minimum_required(VERSION 3.16)
project(snug LANGUAGES C) # a VERSION here would become that of a parent project that has none

set(version_header ${PROJECT_SOURCE_DIR}/include/snug/snug.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} version_line REGEX "^#define SNUG_VERSION \"")
string(REGEX MATCH "[0-9.]+" snug_version "${version_line}")
string(REGEX MATCH "[0-9]+" snug_major_version ${snug_version})

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(top_level ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla
                      -Wstrict-prototypes -Wmissing-prototypes -Wformat=2)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
else()
  set(top_level OFF)
  # A parent's settings reach this folder, and must not break its build or spoil its answers.
  set(CMAKE_UNITY_BUILD OFF)
  add_compile_options(-fno-fast-math -w)
endif()

option(SNUG_PROGRAMS "Build snug and, where there is MPI, snug-mpi" ${top_level})
option(SNUG_INSTALL "Add snug to what is installed" ${top_level})
option(SNUG_DEVELOP "Build the programs, tests, examples and benchmark helpers" ${top_level})
option(SNUG_WERROR "Treat warnings as errors" OFF)
set(SNUG_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2") # what R and a plain cc give, so one build is tuned and tested
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(SNUG_WERROR)
  add_compile_options(-Werror)
endif()
if(SNUG_SANITIZE)
  add_compile_options(-g -fsanitize=${SNUG_SANITIZE} -fno-sanitize-recover=all -DSNUG_SANITIZED)
  add_link_options(-fsanitize=${SNUG_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/core/*.c src/ops/*.c src/search/*.c src/cpu/*.c)
add_library(snug_objects OBJECT ${sources})
target_include_directories(snug_objects PRIVATE include src)
# These add to snug_objects, and put the paths of the libraries that it needs in snug_libraries.
set(snug_libraries "")
include(src/io/io.cmake)
include(src/gpu/gpu.cmake)
include(src/cpu/expression/sleef.cmake)
include(src/cpu/matmul/cblas.cmake)

add_library(snug STATIC $<TARGET_OBJECTS:snug_objects>)
add_library(snug_shared SHARED $<TARGET_OBJECTS:snug_objects>)
set_target_properties(snug_shared PROPERTIES
                      OUTPUT_NAME snug VERSION ${snug_version} SOVERSION ${snug_major_version})
if(CMAKE_SYSTEM_NAME STREQUAL Linux) # the pool's threads outlive dlclose
  target_link_options(snug_shared PRIVATE LINKER:-z,nodelete)
endif()
set(system_libraries ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
foreach(library snug snug_shared)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # The installed package looks for snug_libraries anew. The header-only functions call libm.
  target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${snug_libraries}>"
                        ${system_libraries} PUBLIC m)
endforeach()
add_library(snug::snug ALIAS snug_shared)
add_library(snug::static ALIAS snug)

if(SNUG_PROGRAMS OR SNUG_DEVELOP)
  include(cli/cli.cmake)
endif()
if(SNUG_INSTALL)
  include(cmake/install.cmake)
endif()
if(SNUG_INSTALL AND top_level)
  include(cmake/deb.cmake)
endif()
if(SNUG_DEVELOP)
  enable_testing()
  include(tests/tests.cmake)
  include(tests/gpu/gpu.cmake)
  add_custom_target(benchmarks)
  file(GLOB parts CONFIGURE_DEPENDS tests/*/*.cmake examples/*.cmake examples/*/*.cmake
       bench/*.cmake)
  list(FILTER parts EXCLUDE REGEX "tests/gpu/gpu[.]cmake$")
  foreach(part ${parts})
    include(${part})
  endforeach()
endif()
