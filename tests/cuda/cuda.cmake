# CUDA without a card: a double of NVIDIA's libraries, and the real NVRTC.
set(toolkit_places HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda)
find_path(SNUG_CUDA_INCLUDE cublas_api.h ${toolkit_places} PATH_SUFFIXES include)
find_library(SNUG_REAL_NVRTC nvrtc ${toolkit_places} PATH_SUFFIXES lib64 lib)
find_library(SNUG_REAL_CUBLAS cublas ${toolkit_places} PATH_SUFFIXES lib64 lib)
find_library(SNUG_STUB_CUDA cuda ${toolkit_places} PATH_SUFFIXES lib64/stubs lib/stubs
             NO_CMAKE_SYSTEM_PATH)
find_program(SNUG_GXX g++)
find_program(SNUG_PYTHON python3)

if(NOT (SNUG_CUDA_INCLUDE AND SNUG_REAL_NVRTC AND SNUG_REAL_CUBLAS AND SNUG_STUB_CUDA AND SNUG_GXX
        AND SNUG_PYTHON AND cmocka_FOUND))
  set(reason "skipped: the CUDA tests need the CUDA toolkit, g++, Python and cmocka")
  add_test(NAME cuda COMMAND sh -c "echo '${reason}'; echo 0 passed, 0 failed, 1 skipped")
  set_tests_properties(cuda PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "skipped: ")
  return()
endif()

# ---- The double. Sanitizers do not know its fibres, so they watch only its callers. ----

set(double_sources ${CMAKE_CURRENT_LIST_DIR}/double)
set(double_folder ${CMAKE_CURRENT_BINARY_DIR}/cuda-double)
file(MAKE_DIRECTORY ${double_folder})
set(edition "")
foreach(name compile.sh device.hpp machine.h)
  file(READ ${double_sources}/${name} text)
  string(MD5 edition "${edition}${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${double_sources}/${name})
endforeach()

function(add_double name version)
  list(TRANSFORM ARGN PREPEND ${double_sources}/)
  add_library(double_${name} SHARED ${ARGN})
  set_target_properties(double_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                        C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${double_folder})
  target_include_directories(double_${name} SYSTEM PUBLIC ${SNUG_CUDA_INCLUDE})
  target_include_directories(double_${name} PRIVATE include)
  target_compile_options(double_${name} PRIVATE -fno-sanitize=all)
  target_compile_definitions(double_${name} PRIVATE _GNU_SOURCE DOUBLE_EDITION="${edition}"
                             DOUBLE_SOURCES="${double_sources}" DOUBLE_SCRATCH="${double_folder}")
endfunction()

add_double(cuda 1 driver.c fibres.c memory.c modules.c streams.c)
add_double(nvrtc 13 nvrtc.c)
add_double(cublas 13 cublas.c)
target_link_libraries(double_cuda PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(double_nvrtc PRIVATE double_cuda)
target_link_libraries(double_cublas PRIVATE double_cuda m)
add_custom_target(cuda_double DEPENDS double_cuda double_nvrtc double_cublas)

# ---- Tests ----

# add_emulated_test(NAME SETTINGS COMMAND...)
function(add_emulated_test name settings)
  list(APPEND settings LD_LIBRARY_PATH=${double_folder} SNUG_CACHE=${double_folder}/cache)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS gpu ENVIRONMENT "${settings}")
endfunction()

file(GLOB cuda_tests CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/test_*.c)
add_library(cuda_support OBJECT ${CMAKE_CURRENT_LIST_DIR}/support.c)
target_link_libraries(cuda_support PUBLIC unit_support)
foreach(source ${cuda_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE cuda_support unit_support ${CMAKE_DL_LIBS})
  add_dependencies(${name} cuda_double)
  if(name STREQUAL test_cuda_libraries) # it loads one library or another, or none
    target_include_directories(${name} SYSTEM PRIVATE ${SNUG_CUDA_INCLUDE})
    target_compile_definitions(${name} PRIVATE DOUBLE_FOLDER="${double_folder}"
                               STUB_CUDA="${SNUG_STUB_CUDA}" REAL_NVRTC="${SNUG_REAL_NVRTC}"
                               REAL_CUBLAS="${SNUG_REAL_CUBLAS}")
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS gpu)
  else()
    target_link_libraries(${name} PRIVATE double_cuda)
    add_emulated_test(${name} "" ${name})
  endif()
endforeach()

# Compiling takes most of the time, so two of these share the general kernels. Fibres are too slow for
# the largest searches.
add_dependencies(conformance cuda_double)
add_emulated_test(conformance_cuda SNUG_SPECIALISE=never
                  conformance --device cuda --trials 4 --without very_many ${too_long_cases})
add_emulated_test(conformance_cuda_cublas "SNUG_SPECIALISE=never;SNUG_CUBLAS=always;SNUG_SCREEN=always"
                  conformance --device cuda --resident --trials 20 any_type_times narrow_integers_are
                  squarish its_transpose batches_broadcast alpha_and_beta extreme_bytes
                  fast_products_are_within search_common search_quantized search_far)
add_emulated_test(conformance_cuda_specialised SNUG_SPECIALISE=always
                  conformance --device cuda --trials 1 ${quickly_compiled_cases})
add_emulated_test(conformance_cuda_specialised_whole SNUG_SPECIALISE=always
                  conformance --device cuda --trials 2 ${sample_cases} blocks_times_a_few_vectors)

add_executable(cuda_job ${CMAKE_CURRENT_LIST_DIR}/job.c)
target_link_libraries(cuda_job PRIVATE snug)
add_dependencies(cuda_job cuda_double)
set(real_nvrtc ${SNUG_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/real_nvrtc.py ${CMAKE_CURRENT_BINARY_DIR}
               ${SNUG_REAL_NVRTC})
add_test(NAME cuda_real_nvrtc COMMAND ${real_nvrtc} sm_90 general)
add_test(NAME cuda_real_nvrtc_whole COMMAND ${real_nvrtc} sm_80,sm_90)
set_tests_properties(cuda_real_nvrtc cuda_real_nvrtc_whole PROPERTIES LABELS gpu)
mark_slow(conformance_cuda_specialised_whole cuda_real_nvrtc_whole)
