cmake_minimum_required(VERSION 3.16)
project(snug VERSION 0.1.0 LANGUAGES C)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(top_level ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
else()
  set(top_level OFF)
endif()

option(SNUG_DEVELOP "Build the tests, examples and benchmark helpers" ${top_level})
option(SNUG_WERROR "Treat warnings as errors" OFF)
set(SNUG_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2") # what R and a plain cc give, so one build is tuned and tested
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wformat=2)
if(SNUG_WERROR)
  add_compile_options(-Werror)
endif()
if(SNUG_SANITIZE)
  add_compile_options(-g -fsanitize=${SNUG_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SNUG_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/core/*.c src/ops/*.c src/search/*.c src/cpu/*.c)
add_library(snug_objects OBJECT ${sources})
target_include_directories(snug_objects PRIVATE include src)
set(snug_libraries Threads::Threads m)
include(src/io/io.cmake) # adds to snug_objects and snug_libraries

add_library(snug STATIC $<TARGET_OBJECTS:snug_objects>)
add_library(snug_shared SHARED $<TARGET_OBJECTS:snug_objects>)
set_target_properties(snug_shared PROPERTIES OUTPUT_NAME snug)
if(CMAKE_SYSTEM_NAME STREQUAL Linux) # the pool's threads outlive dlclose
  target_link_options(snug_shared PRIVATE LINKER:-z,nodelete)
endif()
foreach(library snug snug_shared)
  target_include_directories(${library} PUBLIC include)
  target_link_libraries(${library} PRIVATE ${snug_libraries})
endforeach()

include(cli/cli.cmake)
if(SNUG_DEVELOP)
  enable_testing()
  include(tests/tests.cmake)
  include(tests/fuzz/fuzz.cmake)
  include(examples/examples.cmake)
  include(bench/bench.cmake)
endif()
