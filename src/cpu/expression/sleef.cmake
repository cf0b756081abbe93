# SLEEF vectorises pow, tanh and their kin. Without it, libm serves.
if(PKG_CONFIG_FOUND)
  pkg_check_modules(SNUG_SLEEF IMPORTED_TARGET GLOBAL sleef>=3.5)
  if(SNUG_SLEEF_FOUND)
    target_compile_definitions(snug_objects PRIVATE SNUG_WITH_SLEEF)
    target_link_libraries(snug_objects PRIVATE PkgConfig::SNUG_SLEEF)
    list(APPEND snug_libraries ${SNUG_SLEEF_LINK_LIBRARIES})
  endif()
endif()
