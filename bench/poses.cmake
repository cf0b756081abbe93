# The C++ compiler is run as a command, so that the project needs none and it sees no C flags.
find_program(SNUG_CXX c++)
find_library(SNUG_OMPL_LIBRARY ompl)
find_path(SNUG_OMPL_INCLUDE ompl/config.h PATH_SUFFIXES ompl-1.5 ompl-1.6 ompl-1.7 ompl-2.0)
find_path(SNUG_EIGEN_INCLUDE Eigen/Core PATH_SUFFIXES eigen3)
find_path(SNUG_NANOFLANN_INCLUDE nanoflann.hpp)
if(NOT (SNUG_CXX AND SNUG_OMPL_LIBRARY AND SNUG_OMPL_INCLUDE AND SNUG_EIGEN_INCLUDE
        AND SNUG_NANOFLANN_INCLUDE))
  message(STATUS "bench/poses.py needs C++, OMPL and nanoflann (libompl-dev, libnanoflann-dev)")
  return()
endif()
set(library ${CMAKE_SHARED_LIBRARY_PREFIX}bench_poses${CMAKE_SHARED_LIBRARY_SUFFIX})
add_custom_command(
  OUTPUT ${library}
  COMMAND ${SNUG_CXX} -std=c++17 -O3 -march=native -DNDEBUG -Wall -Wextra -fPIC -shared
          -I${PROJECT_SOURCE_DIR}/include -isystem ${SNUG_OMPL_INCLUDE}
          -isystem ${SNUG_EIGEN_INCLUDE} -idirafter ${SNUG_NANOFLANN_INCLUDE}
          ${CMAKE_CURRENT_LIST_DIR}/poses.cpp -o ${library} ${SNUG_OMPL_LIBRARY}
          -L$<TARGET_FILE_DIR:snug_shared> -lsnug -Wl,-rpath,$<TARGET_FILE_DIR:snug_shared>
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/poses.cpp ${PROJECT_SOURCE_DIR}/include/snug/api/search.h
  VERBATIM)
add_custom_target(bench_poses DEPENDS ${library})
add_dependencies(bench_poses snug_shared)
add_dependencies(benchmarks bench_poses)
