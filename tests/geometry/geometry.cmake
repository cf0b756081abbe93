add_executable(geometry_spaces ${CMAKE_CURRENT_LIST_DIR}/spaces.c)
target_include_directories(geometry_spaces PRIVATE include)
target_link_libraries(geometry_spaces PRIVATE m)
add_test(NAME geometry_spaces COMMAND geometry_spaces)

# tests/python/test_geometry*.py compile this themselves. Here it gets the build's lint.
add_library(geometry_host OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/host.c)
target_include_directories(geometry_host PRIVATE include)
