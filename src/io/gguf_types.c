/* ggml's numbers for the types of tensors. */
#include "io/gguf.h"

static const snug_gguf_type types[] = {
    {0, SNUG_F32, 0},     {1, SNUG_F16, 1},     {2, SNUG_Q4_0, 2},  {3, SNUG_Q4_1, 3},
    {6, SNUG_Q5_0, 8},    {7, SNUG_Q5_1, 9},    {8, SNUG_Q8_0, 7},  {12, SNUG_Q4_K, -1},
    {13, SNUG_Q5_K, -1},  {14, SNUG_Q6_K, 18},  {24, SNUG_I8, -1},  {25, SNUG_I16, -1},
    {26, SNUG_I32, -1},   {27, SNUG_I64, -1},   {28, SNUG_F64, -1}, {30, SNUG_BF16, 32},
    {39, SNUG_MXFP4, -1}, {40, SNUG_NVFP4, -1},
};

static const snug_gguf_foreign_type foreign_types[] = {
    {9, "q8_1", 32, 36},      {10, "q2_k", 256, 84},    {11, "q3_k", 256, 110},
    {15, "q8_k", 256, 292},   {16, "iq2_xxs", 256, 66}, {17, "iq2_xs", 256, 74},
    {18, "iq3_xxs", 256, 98}, {19, "iq1_s", 256, 50},   {20, "iq4_nl", 32, 18},
    {21, "iq3_s", 256, 110},  {22, "iq2_s", 256, 82},   {23, "iq4_xs", 256, 136},
    {29, "iq1_m", 256, 56},   {34, "tq1_0", 256, 54},   {35, "tq2_0", 256, 66},
    {41, "q1_0", 128, 18},    {42, "q2_0", 64, 18},
};

const snug_gguf_type *snug_gguf_type_of(snug_type type) {
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (types[i].type == type) return &types[i];
    return NULL;
}

const snug_gguf_type *snug_gguf_type_numbered(uint64_t id) {
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (types[i].id == id) return &types[i];
    return NULL;
}

const snug_gguf_foreign_type *snug_gguf_foreign_type_numbered(uint64_t id) {
    for (size_t i = 0; i < SNUG_COUNT_OF(foreign_types); i++)
        if (foreign_types[i].id == id) return &foreign_types[i];
    return NULL;
}
