/* The names that PLY files give to types, encodings and the properties that belong together. */
#include "io/ply.h"

const char *const snug_ply_encodings[] = {[SNUG_PLY_LITTLE_ENDIAN] = "binary_little_endian",
                                          [SNUG_PLY_BIG_ENDIAN] = "binary_big_endian",
                                          [SNUG_PLY_ASCII] = "ascii"};

const char *const snug_ply_remark_keys[] = {SNUG_PLY_KEY_PREFIX "comment",
                                            SNUG_PLY_KEY_PREFIX "obj_info"};

const snug_ply_group snug_ply_groups[] = {
    {"position", 2, {"x", "y", "z"}},
    {"normal", 3, {"nx", "ny", "nz"}},
    {"normal", 3, {"normal_x", "normal_y", "normal_z"}},
    {"color", 3, {"red", "green", "blue", "alpha"}},
    {"color", 3, {"diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"}},
    {"color", 3, {"r", "g", "b", "a"}},
    {"uv", 2, {"s", "t"}},
    {"uv", 2, {"u", "v"}},
    {"uv", 2, {"texture_u", "texture_v"}},
};

const snug_ply_group *snug_ply_group_named(const char *name) {
    for (int i = 0; i < SNUG_PLY_GROUPS; i++)
        if (strcmp(snug_ply_groups[i].name, name) == 0) return &snug_ply_groups[i];
    return NULL;
}

/* The last two are no part of the format, but some programs write them. */
static const struct {
    snug_type type;
    const char *name, *sized_name;
} types[] = {
    {SNUG_I8, "char", "int8"},      {SNUG_U8, "uchar", "uint8"},     {SNUG_I16, "short", "int16"},
    {SNUG_U16, "ushort", "uint16"}, {SNUG_I32, "int", "int32"},      {SNUG_U32, "uint", "uint32"},
    {SNUG_F32, "float", "float32"}, {SNUG_F64, "double", "float64"}, {SNUG_I64, NULL, "int64"},
    {SNUG_U64, NULL, "uint64"},
};

snug_type snug_ply_type_named(snug_bytes word) {
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (snug_word_is(word, types[i].sized_name) ||
            (types[i].name && snug_word_is(word, types[i].name)))
            return types[i].type;
    return SNUG_NO_TYPE;
}

const char *snug_ply_type_name(snug_type type) {
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (types[i].type == type) return types[i].name;
    return NULL;
}

bool snug_ply_is_integer(snug_type type) {
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (types[i].type == type) return type != SNUG_F32 && type != SNUG_F64;
    return false;
}

int64_t snug_ply_integer(const uint8_t *data, snug_type type, bool big_endian) {
    if (type == SNUG_U8) return *data; /* as nearly every length is */
    const snug_type_info *info = snug_type_describe(type);
    const int spare = 64 - info->bits;
    const uint64_t code = snug_little_endian(data, info->bits / 8);
    const uint64_t high = big_endian ? __builtin_bswap64(code) : code << spare;
    return info->kind == SNUG_KIND_SIGNED ? (int64_t)high >> spare : (int64_t)(high >> spare);
}
