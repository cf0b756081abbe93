add_executable(search_example ${CMAKE_CURRENT_LIST_DIR}/search.c)
target_link_libraries(search_example PRIVATE snug)

add_executable(nearest_words ${CMAKE_CURRENT_LIST_DIR}/nearest_words.c)
target_compile_definitions(nearest_words PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(nearest_words PRIVATE snug)

add_executable(relatedness ${CMAKE_CURRENT_LIST_DIR}/relatedness.c)
target_link_libraries(relatedness PRIVATE snug)

find_package(PNG)
if(PNG_FOUND)
  add_executable(fashion_demo ${CMAKE_CURRENT_LIST_DIR}/fashion_demo.c
                              ${CMAKE_CURRENT_LIST_DIR}/picture.c)
  target_compile_definitions(fashion_demo PRIVATE _XOPEN_SOURCE=700)
  target_link_libraries(fashion_demo PRIVATE snug PNG::PNG)
else()
  message(STATUS "Leaving out fashion_demo, which needs libpng (Debian: libpng-dev)")
endif()

# nvcc is run as a command, so that it sees none of the C compiler's flags. It cannot link with a
# sanitizer's runtime.
find_program(SNUG_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(SNUG_NVCC AND NOT SNUG_SANITIZE)
  add_custom_command(
    OUTPUT own_kernel
    COMMAND ${SNUG_NVCC} -O2 -arch=sm_80 -I${PROJECT_SOURCE_DIR}/include
            ${CMAKE_CURRENT_LIST_DIR}/own_kernel.cu -o own_kernel
            -L$<TARGET_FILE_DIR:snug_shared> -lsnug -Xlinker -rpath=$<TARGET_FILE_DIR:snug_shared>
    DEPENDS ${CMAKE_CURRENT_LIST_DIR}/own_kernel.cu snug_shared
    VERBATIM)
  add_custom_target(own_kernel_example ALL DEPENDS own_kernel)
  add_test(NAME own_kernel COMMAND ${CMAKE_CURRENT_BINARY_DIR}/own_kernel)
  set_tests_properties(own_kernel PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
elseif(NOT SNUG_NVCC)
  message(STATUS "Leaving out own_kernel, which needs nvcc")
endif()
