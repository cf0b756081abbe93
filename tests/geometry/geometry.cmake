foreach(name spaces two_fields)
  add_executable(geometry_${name} ${CMAKE_CURRENT_LIST_DIR}/${name}.c)
  target_include_directories(geometry_${name} PRIVATE include)
  target_link_libraries(geometry_${name} PRIVATE m)
  add_test(NAME geometry_${name} COMMAND geometry_${name})
endforeach()

# tests/python/test_geometry*.py compile this themselves. Here it gets the build's lint.
add_library(geometry_host OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/host.c)
target_include_directories(geometry_host PRIVATE include)
