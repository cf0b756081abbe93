/* Compiles the functions between SNUG_TARGET_BEGIN and SNUG_TARGET_END for an instruction set,
 * with no flag on the command line. They must not be called unless the processor has it. */
#ifndef SNUG_CPU_LOOPS_TARGET_H
#define SNUG_CPU_LOOPS_TARGET_H

#define SNUG_PRAGMA(...) _Pragma(#__VA_ARGS__)

#ifdef __clang__
#define SNUG_TARGET_BEGIN(features)                                                                \
    SNUG_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define SNUG_TARGET_END SNUG_PRAGMA(clang attribute pop)
#else
#define SNUG_TARGET_BEGIN(features) SNUG_PRAGMA(GCC push_options) SNUG_PRAGMA(GCC target(features))
#define SNUG_TARGET_END SNUG_PRAGMA(GCC pop_options)
#endif

#endif
