# tests/python/test_pose.py compiles this in many ways. Here it gets the build's warnings and lint.
add_library(pose_results OBJECT ${CMAKE_CURRENT_LIST_DIR}/results.c)
target_include_directories(pose_results PRIVATE include)
