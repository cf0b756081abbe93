/* The loops of batched geometry. Include it after an instruction set's primitives, and those that
 * pieces.h lists. */
#include "cpu/loops/pieces.h"

#define SNUG_SCALAR float
#define SNUG_LETTER f
#define REALS floats
#define ROOTS float_roots
#define TYPED(name) name##_f32
#include "cpu/loops/transform_width.h"

#define SNUG_SCALAR double
#define SNUG_LETTER d
#define REALS doubles
#define ROOTS double_roots
#define TYPED(name) name##_f64
#include "cpu/loops/transform_width.h"

#include "cpu/loops/vertices.h"

static void fill_transform(snug_transform_kernels *kernels) {
    fill_steps_f32(kernels->f32);
    fill_steps_f64(kernels->f64);
    kernels->unpack = unpack_pieces;
    kernels->pack = pack_pieces;
    kernels->move_vertices = move_vertices;
}
