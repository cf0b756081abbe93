# `make test-huge` runs it. It is no ctest, since it takes minutes and 7 GB.
if(cmocka_FOUND)
  add_executable(test_huge tests/huge/test_huge.c)
  target_link_libraries(test_huge PRIVATE unit_support)
endif()
