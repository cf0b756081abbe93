add_executable(packed_mesh ${CMAKE_CURRENT_LIST_DIR}/packed_mesh.c)
target_link_libraries(packed_mesh PRIVATE snug m)
