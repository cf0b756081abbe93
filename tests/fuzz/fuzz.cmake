# One libFuzzer program for each file format and one for expressions, in a clang build with
# AddressSanitizer. What they explore is compiled again, with coverage; the rest is the library's.
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang OR NOT SNUG_SANITIZE MATCHES address)
  return()
endif()

function(add_covered name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
    set_property(TARGET ${name} PROPERTY ${property} $<TARGET_PROPERTY:snug_objects,${property}>)
  endforeach()
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer-no-link)
endfunction()

function(add_fuzzer name harness covered)
  add_executable(${name} EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/fuzz/${harness})
  target_link_libraries(${name} PRIVATE ${covered} snug m)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endfunction()

add_custom_target(fuzzers)

file(GLOB expression_sources CONFIGURE_DEPENDS
     src/ops/parse*.c src/ops/expr*.c src/ops/graph*.c src/ops/plan*.c src/ops/evaluate*.c)
add_covered(covered_expressions ${expression_sources})
add_fuzzer(fuzz_expression expression.c covered_expressions)

add_covered(covered_formats ${io_sources})
foreach(extension npy npz safetensors idx gz gguf fvecs bed csv ply tum)
  add_fuzzer(fuzz_${extension} open.c covered_formats)
  target_compile_definitions(fuzz_${extension} PRIVATE FUZZ_EXTENSION="${extension}")
  target_link_options(fuzz_${extension} PRIVATE LINKER:--wrap=snug_buffer_map)
endforeach()
