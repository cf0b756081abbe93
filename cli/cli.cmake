# Two programs share the commands. Each has its own main, and its own kind of team.
file(GLOB cli_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/(main|alone)[.]c$")
add_library(snug_commands STATIC ${cli_sources})
target_compile_definitions(snug_commands PUBLIC _XOPEN_SOURCE=700 _DARWIN_C_SOURCE)
target_link_libraries(snug_commands PUBLIC snug m)

add_executable(snug_cli ${CMAKE_CURRENT_LIST_DIR}/main.c ${CMAKE_CURRENT_LIST_DIR}/alone.c)
set_target_properties(snug_cli PROPERTIES OUTPUT_NAME snug)
target_link_libraries(snug_cli PRIVATE snug_commands)

# Open MPI leaks and has threads of its own, which sanitizers would report.
if(NOT SNUG_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  file(GLOB mpi_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/mpi/*.c)
  add_executable(snug_mpi ${mpi_sources})
  set_target_properties(snug_mpi PROPERTIES OUTPUT_NAME snug-mpi)
  target_link_libraries(snug_mpi PRIVATE snug_commands MPI::MPI_C)
else()
  message(STATUS "snug-mpi is left out: it needs MPI (libopenmpi-dev) and no sanitizer")
endif()

# The manual page is made from the program's --help, so a build for another processor has none.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT snug.1
    COMMAND sh ${CMAKE_CURRENT_LIST_DIR}/manual.sh $<TARGET_FILE:snug_cli> > snug.1
    DEPENDS snug_cli ${CMAKE_CURRENT_LIST_DIR}/manual.sh ${CMAKE_CURRENT_LIST_DIR}/manual.awk
    VERBATIM)
  add_custom_target(snug_manual ALL DEPENDS snug.1)
endif()
