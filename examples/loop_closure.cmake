add_executable(loop_closure ${CMAKE_CURRENT_LIST_DIR}/loop_closure.c)
target_link_libraries(loop_closure PRIVATE snug m)
