# What `cmake --install` copies. No installed file names the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME snug)
set(generated ${PROJECT_BINARY_DIR}/package)
set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/snug)
add_custom_target(snug_installed) # builds what is installed, and no more

# ---- Libraries and headers ----

set_target_properties(snug_shared PROPERTIES EXPORT_NAME snug)
set_target_properties(snug PROPERTIES EXPORT_NAME static)
install(TARGETS snug_shared snug EXPORT snug INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
add_dependencies(snug_installed snug_shared snug)
install(DIRECTORY include/snug TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(DIRECTORY docs/ DESTINATION ${doc_folder})
install(FILES LICENSE DESTINATION ${doc_folder} RENAME copyright)

# ---- What the static library needs: /opt/lib/libzip.so is zip, in /opt/lib ----

set(needed_names "")
set(needed_folders "")
foreach(path ${snug_libraries})
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(name ${path} NAME_WE)
  string(REGEX REPLACE "^lib" "" name ${name})
  list(APPEND needed_names ${name})
  list(APPEND needed_folders ${folder})
endforeach()
list(REMOVE_DUPLICATES needed_folders)
list(REMOVE_ITEM needed_folders "" ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})

# ---- The CMake package ----

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/snug)
install(EXPORT snug NAMESPACE snug:: FILE snug-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/snug-config.cmake.in ${generated}/snug-config.cmake @ONLY)
write_basic_package_version_file(${generated}/snug-config-version.cmake VERSION ${snug_version}
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/snug-config.cmake ${generated}/snug-config-version.cmake
        DESTINATION ${package_folder})

# ---- pkg-config. With Requires.private, even the shared library would need the others' files. ----

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM needed_folders PREPEND -L OUTPUT_VARIABLE folder_flags)
set(library_flags ${needed_names} ${system_libraries})
list(TRANSFORM library_flags PREPEND -l REGEX "^[^-]")
string(JOIN " " private_flags ${folder_flags} ${library_flags})
configure_file(cmake/snug.pc.in ${generated}/snug.pc @ONLY)
install(FILES ${generated}/snug.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# ---- Programs. They hold the static library, so they need no run path. ----

if(TARGET snug_cli)
  install(TARGETS snug_cli)
  add_dependencies(snug_installed snug_cli)
endif()
if(TARGET snug_manual)
  install(FILES ${PROJECT_BINARY_DIR}/snug.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  add_dependencies(snug_installed snug_manual)
endif()
if(TARGET snug_mpi)
  install(TARGETS snug_mpi COMPONENT mpi)
  add_dependencies(snug_installed snug_mpi)
  install(FILES ${PROJECT_BINARY_DIR}/snug.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
          RENAME snug-mpi.1 COMPONENT mpi)
  install(FILES LICENSE DESTINATION ${doc_folder}-mpi RENAME copyright COMPONENT mpi)
endif()
