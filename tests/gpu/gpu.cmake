# The GPU back end on OpenCL. `ctest -L gpu` runs these, and `ctest -LE gpu` all the rest.
set(gpu_environment
    SNUG_CACHE=${PROJECT_BINARY_DIR}/cache/snug POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl
    # Otherwise PoCL compiles each kernel twice, and spends long on vectorising it.
    POCL_WORK_GROUP_SPECIALIZATION=0 POCL_WORK_GROUP_METHOD=loops
    ASAN_OPTIONS=detect_leaks=0) # drivers keep their memory to the end

# add_gpu_test(NAME SETTINGS COMMAND...), where SETTINGS is a list for the environment.
function(add_gpu_test name settings)
  add_test(NAME gpu_${name} COMMAND ${ARGN})
  set(environment ${gpu_environment} ${settings})
  set_tests_properties(gpu_${name} PROPERTIES LABELS gpu ENVIRONMENT "${environment}"
                                              SKIP_REGULAR_EXPRESSION "skipped: no OpenCL")
endfunction()

# For what only `make test-slow` runs.
function(mark_slow)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS slow)
endfunction()

# ---- The conformance suite ----
# PoCL takes seconds for each kernel, so tests that start together use different families.

set(on_opencl sh ${PROJECT_SOURCE_DIR}/tests/gpu/conformance.sh)
set(suite $<TARGET_FILE:conformance>)
set(expression_cases expression_ integer_ evaluate_ reduction_ accumulation_)
set(other_cases search_ ${expression_cases})
list(TRANSFORM other_cases PREPEND "--without;")
add_gpu_test(conformance_search "" ${on_opencl} ${suite} --trials 20 search_)
add_gpu_test(conformance_expressions "" ${on_opencl} ${suite} --trials 20 ${expression_cases}
             --without search_)
add_gpu_test(conformance_others "" ${on_opencl} ${suite} --trials 20 ${other_cases})
add_gpu_test(conformance_screened SNUG_SCREEN=always ${on_opencl} ${suite} --trials 10 search_
             --without very_many --without 000_dimensions --without 65536_dimensions)

# A case or two for each kernel, with small operands.
set(sample_cases
    convert_between_any_layouts blocks_encode_into_any_layout mappings_encode
    quantize_fits_any_groups threshold_at_a_cut expression_random_graphs
    integer_operations_are_exact evaluate_into_any_layout reduction_of_any_small_operand
    reduction_around_a_tile accumulation_of_any_small_operand gather_from_any_tensor which_lists
    scatter_codes_into_any_layout scatter_moves_and_encodes any_type_times_any_type
    narrow_integers_are_exact fast_products_round_as_defined fast_products_are_within
    search_a_vector_under_each_metric transform_vertices_in_place)
find_file(SNUG_OCLGRIND liboclgrind-rt-icd.so PATHS /usr/lib /usr/local/lib PATH_SUFFIXES oclgrind)
set(on_oclgrind ${on_opencl} --oclgrind ${SNUG_OCLGRIND} ${suite})
add_gpu_test(conformance_oclgrind "" ${on_oclgrind} --trials 1 ${sample_cases}
             --without narrow_integers --without transform_vertices)
add_gpu_test(conformance_oclgrind_whole "" ${on_oclgrind} --trials 2 ${sample_cases}
             pose_rows_may_be_mapped)
# Each trial of a specialised case compiles its own kernels.
set(quickly_compiled_cases convert_between_any_layouts evaluate_into_any_layout
    reduction_of_any_small_operand gather_from_any_tensor fast_products_round_as_defined)
add_gpu_test(conformance_specialised SNUG_SPECIALISE=always ${on_opencl} ${suite} --trials 1
             ${quickly_compiled_cases})
add_gpu_test(conformance_specialised_whole SNUG_SPECIALISE=always ${on_opencl} ${suite} --trials 1
             ${sample_cases})
mark_slow(gpu_conformance_oclgrind_whole gpu_conformance_specialised_whole)
list(APPEND sample_cases search_any_types search_hamming_on_bits) # too large for the two above
add_gpu_test(conformance_without_f64 SNUG_F64=off ${on_opencl} ${suite} --trials 10 ${sample_cases})
add_gpu_test(conformance_resident "" ${on_opencl} ${suite} --resident --trials 30 ${sample_cases}
             pose_rows_may_be_mapped index_follows_any_changes)
add_gpu_test(conformance_streamed SNUG_STREAMING_BYTES=4K ${on_opencl} ${suite} --trials 10
             ${sample_cases})

# ---- The runtime, and operations under its limits ----

if(cmocka_FOUND)
  add_library(gpu_support OBJECT tests/gpu/support.c)
  target_link_libraries(gpu_support PUBLIC unit_support)
  file(GLOB gpu_test_sources CONFIGURE_DEPENDS tests/gpu/test_*.c)
  foreach(source ${gpu_test_sources})
    string(REGEX REPLACE ".*/test_(.*)[.]c$" "\\1" part ${source})
    add_executable(test_gpu_${part} ${source})
    target_link_libraries(test_gpu_${part} PRIVATE gpu_support unit_support unit_operations)
    add_gpu_test(${part} "" test_gpu_${part})
  endforeach()
  target_link_options(test_gpu_devices PRIVATE LINKER:--wrap=dlopen,--wrap=dlsym)
endif()

find_path(SNUG_OPENCL_HEADERS CL/cl.h)
if(SNUG_OPENCL_HEADERS)
  add_library(opencl_prototypes OBJECT tests/gpu/opencl_prototypes.c)
  target_include_directories(opencl_prototypes PRIVATE include src ${SNUG_OPENCL_HEADERS})
else()
  message(STATUS "Checking OpenCL's prototypes needs its headers (opencl-c-headers)")
endif()
