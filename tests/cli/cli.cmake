# The parts of the command line that depend on the machine, against pretended machines.
if(TARGET PkgConfig::cmocka)
  add_executable(test_machine tests/cli/test_machine.c cli/allowance.c cli/own_device.c)
  target_include_directories(test_machine PRIVATE include cli)
  target_compile_definitions(test_machine PRIVATE _XOPEN_SOURCE=700 _DARWIN_C_SOURCE)
  target_link_libraries(test_machine PRIVATE PkgConfig::cmocka m)
  add_test(NAME test_machine COMMAND test_machine WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT SNUG_SANITIZE)
  add_library(evicting MODULE tests/cli/evicting.c)
endif()
