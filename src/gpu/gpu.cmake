# The GPU back end. Its drivers are opened at run time, and its kernels are embedded as source.
file(GLOB gpu_sources CONFIGURE_DEPENDS src/gpu/*.c)
file(GLOB_RECURSE embeddable CONFIGURE_DEPENDS src/gpu/kernels/* src/core/*.h include/snug/*.h)
add_custom_command(
  OUTPUT embedded_kernels.c
  COMMAND sh ${PROJECT_SOURCE_DIR}/src/gpu/embed.sh ${PROJECT_SOURCE_DIR}/include
          ${PROJECT_SOURCE_DIR}/src > embedded_kernels.c
  DEPENDS src/gpu/embed.sh ${embeddable}
  VERBATIM)
target_sources(snug_objects PRIVATE ${gpu_sources} ${PROJECT_BINARY_DIR}/embedded_kernels.c)
