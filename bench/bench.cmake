add_executable(bench_limits ${CMAKE_CURRENT_LIST_DIR}/limits.c)
target_compile_definitions(bench_limits PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(bench_limits PRIVATE Threads::Threads)
