# One libFuzzer program for each format, in a clang build with AddressSanitizer. Only src/io is
# compiled again, with coverage; the rest comes from the library.
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang OR NOT SNUG_SANITIZE MATCHES address)
  return()
endif()

add_library(fuzz_parsers OBJECT EXCLUDE_FROM_ALL ${io_sources})
foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
  set_property(TARGET fuzz_parsers PROPERTY ${property} $<TARGET_PROPERTY:snug_objects,${property}>)
endforeach()
target_compile_options(fuzz_parsers PRIVATE -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
foreach(extension npy npz safetensors idx gz gguf fvecs bed csv)
  add_executable(fuzz_${extension} EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/open.c)
  target_compile_definitions(fuzz_${extension} PRIVATE FUZZ_EXTENSION="${extension}")
  target_link_libraries(fuzz_${extension} PRIVATE fuzz_parsers snug)
  target_link_options(fuzz_${extension} PRIVATE -fsanitize=fuzzer LINKER:--wrap=snug_buffer_map)
  add_dependencies(fuzzers fuzz_${extension})
endforeach()
