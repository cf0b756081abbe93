#include "core/type.h"

#include "core/error.h"
#include "snug/number.h"

#include <float.h>
#include <string.h>

/* clang-format off */
#define INTEGER_WIDTHS(X)                                                                          \
    X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18)  \
    X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29) X(30) X(31) X(32) X(64)
#define INTEGER_CODEC(bits)                                                                        \
    ((bits) == 1 ? SNUG_CODEC_INTEGER_1 : (bits) == 2 ? SNUG_CODEC_INTEGER_2 :                     \
     (bits) == 4 ? SNUG_CODEC_INTEGER_4 : (bits) == 8 ? SNUG_CODEC_INTEGER_8 :                     \
     (bits) == 16 ? SNUG_CODEC_INTEGER_16 :                                                        \
     (bits) < 8 ? SNUG_CODEC_SMALL_INTEGER : SNUG_CODEC_ANY_INTEGER)
#define HALF_RANGE(bits) ((double)(1ull << ((bits) - 1)))
#define UNSIGNED_ROW(bits)                                                                         \
    [SNUG_UINT(bits)] = {{"u" #bits, SNUG_KIND_UNSIGNED, bits, 1, 0, 2 * HALF_RANGE(bits) - 1,     \
                          false, true}, INTEGER_CODEC(bits), bits},
#define SIGNED_ROW(bits)                                                                           \
    [SNUG_INT(bits)] = {{"i" #bits, SNUG_KIND_SIGNED, bits, 1, -HALF_RANGE(bits),                  \
                         HALF_RANGE(bits) - 1, false, true}, INTEGER_CODEC(bits), bits},
#define FLOAT_ROW(ID, name, bits, lowest, highest, has_nan, precision)                             \
    [SNUG_##ID] = {{#name, SNUG_KIND_FLOAT, bits, 1, lowest, highest, has_nan, true},              \
                   SNUG_CODEC_##ID, precision},
#define BLOCK_ROW(ID, name, length, highest, can_encode)                                           \
    [SNUG_##ID] = {{#name, SNUG_KIND_BLOCK, 8 * sizeof(snug_block_##name), length, -(highest),     \
                    highest, false, can_encode}, SNUG_CODEC_##ID, 24},

const snug_type_row snug_types[SNUG_TYPE_LIMIT] = {
    UNSIGNED_ROW(1) INTEGER_WIDTHS(UNSIGNED_ROW) INTEGER_WIDTHS(SIGNED_ROW)
    [SNUG_BOOL] = {{"bool", SNUG_KIND_BOOL, 8, 1, 0, 1, false, true}, SNUG_CODEC_BOOL, 1},
    FLOAT_ROW(F16,    f16,    16,      -65504,      65504,  true, 11)
    FLOAT_ROW(BF16,   bf16,   16, -0x1.FEp127, 0x1.FEp127,  true,  8)
    FLOAT_ROW(F32,    f32,    32,    -FLT_MAX,    FLT_MAX,  true, 24)
    FLOAT_ROW(F64,    f64,    64,    -DBL_MAX,    DBL_MAX,  true, 53)
    FLOAT_ROW(E2M1,   e2m1,    4,          -6,          6, false,  2)
    FLOAT_ROW(E2M3,   e2m3,    6,        -7.5,        7.5, false,  4)
    FLOAT_ROW(E3M2,   e3m2,    6,         -28,         28, false,  3)
    FLOAT_ROW(E4M3FN, e4m3fn,  8,        -448,        448,  true,  4)
    FLOAT_ROW(E5M2,   e5m2,    8,      -57344,      57344,  true,  3)
    FLOAT_ROW(E8M0,   e8m0,    8,    0x1p-127,    0x1p127,  true,  1)
    BLOCK_ROW(Q8_0,  q8_0,   32, 65504.0 * 128,       true)
    BLOCK_ROW(Q4_0,  q4_0,   32, 65504.0 * 8,         true)
    BLOCK_ROW(Q4_1,  q4_1,   32, 65504.0 * 16,        true)
    BLOCK_ROW(Q5_0,  q5_0,   32, 65504.0 * 16,        true)
    BLOCK_ROW(Q5_1,  q5_1,   32, 65504.0 * 32,        true)
    BLOCK_ROW(MXFP4, mxfp4,  32, 0x1.8p127,           true)
    BLOCK_ROW(NVFP4, nvfp4,  64, 448.0 * 6,          false)
    BLOCK_ROW(Q4_K,  q4_k,  256, 65504.0 * 63 * 16,  false)
    BLOCK_ROW(Q5_K,  q5_k,  256, 65504.0 * 63 * 32,  false)
    BLOCK_ROW(Q6_K,  q6_k,  256, 65504.0 * 128 * 32, false)
};
/* clang-format on */

const snug_type_info *snug_type_describe(snug_type type) {
    const bool exists = (unsigned)type < SNUG_TYPE_LIMIT && snug_types[type].info.name;
    return exists ? &snug_types[type].info : NULL;
}

snug_status snug_type_check(snug_type type) {
    if (snug_type_describe(type)) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no type with number %d", (int)type);
}

snug_codec_id snug_type_encoder(snug_type type, bool no_saturation, snug_rounding e8m0_rounding) {
    if (type == SNUG_E4M3FN && no_saturation) return SNUG_CODEC_E4M3FN_UNSATURATED;
    if (type == SNUG_E5M2 && no_saturation) return SNUG_CODEC_E5M2_UNSATURATED;
    if (type == SNUG_E8M0 && e8m0_rounding == SNUG_ROUND_UP) return SNUG_CODEC_E8M0_UP;
    if (type == SNUG_E8M0 && e8m0_rounding == SNUG_ROUND_DOWN) return SNUG_CODEC_E8M0_DOWN;
    return snug_types[type].codec;
}

snug_status snug_type_find(const char *name, snug_type *type) {
    SNUG_NEED(type);
    *type = SNUG_NO_TYPE;
    SNUG_NEED(name);
    for (int row = 0; row < SNUG_TYPE_LIMIT; row++) {
        if (!snug_types[row].info.name || strcmp(snug_types[row].info.name, name) != 0) continue;
        *type = (snug_type)row;
        return SNUG_OK;
    }
    snug_set_error("unknown type '%.40s': the types are u1 to u32, i2 to i32, u64, i64", name);
    for (int row = SNUG_BOOL; row < SNUG_TYPE_LIMIT; row++)
        if (snug_types[row].info.name)
            snug_set_error("%s, %s", snug_error(), snug_types[row].info.name);
    return SNUG_ERROR_ARGUMENT;
}
