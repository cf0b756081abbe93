file(GLOB kernel_check_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(kernels ${kernel_check_sources})
target_include_directories(kernels PRIVATE src tests)
target_link_libraries(kernels PRIVATE harness)
target_compile_options(kernels PRIVATE -fno-sanitize=thread) # it has one thread
add_test(NAME kernels COMMAND kernels)
