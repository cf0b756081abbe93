add_executable(dubins_rrt_star ${CMAKE_CURRENT_LIST_DIR}/dubins_rrt_star.c)
target_compile_definitions(dubins_rrt_star PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(dubins_rrt_star PRIVATE snug m)

# The C++ compiler is run as a command, so that the project needs none and it sees no C flags.
function(add_ompl_program name source)
  set(folder ${PROJECT_SOURCE_DIR}/examples/planners)
  add_custom_command(
    OUTPUT ${name}
    COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${SNUG_CXX} -std=c++17 -Wall -Wextra
            -I${PROJECT_SOURCE_DIR}/include -I${folder} -isystem ${SNUG_OMPL_INCLUDE}
            -isystem ${SNUG_EIGEN_INCLUDE} -c ${source} -o ${name}.o
    COMMAND ${SNUG_CXX} ${name}.o -o ${name} ${SNUG_OMPL_LIBRARY}
            -L$<TARGET_FILE_DIR:snug_shared> -lsnug -Wl,-rpath,$<TARGET_FILE_DIR:snug_shared>
    DEPENDS ${source} ${folder}/snug_neighbors.hpp snug_shared
    VERBATIM)
  add_custom_target(build_${name} ALL DEPENDS ${name})
endfunction()

find_program(SNUG_CXX c++)
find_library(SNUG_OMPL_LIBRARY ompl)
find_path(SNUG_OMPL_INCLUDE ompl/config.h PATH_SUFFIXES ompl-1.5 ompl-1.6 ompl-1.7 ompl-2.0)
find_path(SNUG_EIGEN_INCLUDE Eigen/Core PATH_SUFFIXES eigen3)
if(NOT (SNUG_CXX AND SNUG_OMPL_LIBRARY AND SNUG_OMPL_INCLUDE AND SNUG_EIGEN_INCLUDE))
  message(STATUS "Leaving out ompl_planner, which needs C++ and OMPL (Debian: libompl-dev)")
elseif(NOT SNUG_SANITIZE)
  add_ompl_program(ompl_planner ${CMAKE_CURRENT_LIST_DIR}/ompl_planner.cpp)
  add_ompl_program(ompl_neighbors_check ${PROJECT_SOURCE_DIR}/tests/pose/ompl_neighbors_check.cpp)
endif()
