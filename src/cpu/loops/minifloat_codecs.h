/* Codecs for floats of up to 8 bits. Plain C, compiled once for each instruction set. */

SNUG_SPECIALISE void decode_minifloats(float (*decode)(uint8_t), int bits,
                                       const uint8_t *restrict codes, int64_t count,
                                       float *restrict values) {
    uint8_t unpacked[SNUG_TILE];
    if (bits < 8) unpack_bytes(bits, codes, count, unpacked);
    const uint8_t *bytes = bits < 8 ? unpacked : codes;
    for (int64_t i = 0; i < count; i++) values[i] = decode(bytes[i]);
}

/* Values from `least` to `most`, and beyond `kept`, are not clipped. Those below a positive
 * `least` are raised to it, so that no sign is dropped. */
typedef struct {
    float least, most, kept;
} minifloat_range;

SNUG_SPECIALISE void encode_minifloats(uint8_t (*encode)(float), minifloat_range range,
                                       const snug_type_info *type, const float *restrict values,
                                       int64_t count, uint8_t *restrict codes, snug_tally *tally) {
    uint8_t unpacked[SNUG_TILE];
    uint8_t *bytes = type->bits < 8 ? unpacked : codes;
    int32_t clipped = 0, nans = 0;
    for (int64_t i = 0; i < count; i++) {
        const float value = range.least > 0 ? values[i] : fabsf(values[i]);
        clipped += (value < range.least) | ((value > range.most) & (value <= range.kept));
        nans += value != value;
        bytes[i] = encode(range.least > 0 && value < range.least ? range.least : values[i]);
    }
    if (type->bits < 8) pack_bytes(type->bits, unpacked, count, codes);
    tally->clipped += clipped;
    tally->refused += type->has_nan ? 0 : nans;
}

/* The last f32 that rounds, to nearest, into each range. */
static const float E2M1_MOST = 0x1.BFFFFEp2f;
static const float E2M3_MOST = 0x1.EFFFFEp2f;
static const float E3M2_MOST = 0x1.DFFFFEp4f;
static const float E4M3FN_MOST = 464;
static const float E5M2_MOST = 0x1.DFFFFEp15f;
static const float E8M0_MOST = 0x1.7FFFFEp127f;

/* clang-format off */
/* X(codec, decoder, encoder, least, most, kept) */
#define MINIFLOAT_CODECS(X)                                                                        \
    X(E2M1, e2m1, e2m1_from_f32, 0, E2M1_MOST, INFINITY)                                           \
    X(E2M3, e2m3, e2m3_from_f32, 0, E2M3_MOST, INFINITY)                                           \
    X(E3M2, e3m2, e3m2_from_f32, 0, E3M2_MOST, INFINITY)                                           \
    X(E4M3FN, e4m3fn, e4m3fn_from_f32, 0, E4M3FN_MOST, INFINITY)                                   \
    X(E4M3FN_UNSATURATED, e4m3fn, e4m3fn_from_f32_unsaturated, 0, E4M3FN_MOST, INFINITY)           \
    X(E5M2, e5m2, e5m2_from_f32, 0, E5M2_MOST, INFINITY)                                           \
    X(E5M2_UNSATURATED, e5m2, e5m2_from_f32_unsaturated, 0, E5M2_MOST, FLT_MAX)                    \
    X(E8M0, e8m0, e8m0_from_f32, 0x1p-127f, E8M0_MOST, INFINITY)                                   \
    X(E8M0_UP, e8m0, e8m0_from_f32_up, 0x1p-127f, 0x1p127f, INFINITY)                              \
    X(E8M0_DOWN, e8m0, e8m0_from_f32_down, 0x1p-127f, FLT_MAX, INFINITY)
/* clang-format on */

#define DECLARE_MINIFLOAT(CODEC, decoder, encoder, ...)                                            \
    static void decode_##CODEC(const snug_type_info *type, const uint8_t *codes, int64_t count,    \
                               float *values) {                                                    \
        decode_minifloats(snug_##decoder##_to_f32, type->bits, codes, count, values);              \
    }                                                                                              \
    static void encode_##CODEC(const snug_type_info *type, const float *values, int64_t count,     \
                               uint8_t *codes, snug_tally *tally) {                                \
        encode_minifloats(snug_##encoder, (minifloat_range){__VA_ARGS__}, type, values, count,     \
                          codes, tally);                                                           \
    }
MINIFLOAT_CODECS(DECLARE_MINIFLOAT)

/* Rounding down, only doubles beyond every f32 are clipped, and narrowing would hide them. */
static void encode_e8m0_down_from_f64(const snug_type_info *type, const double *values,
                                      int64_t count, uint8_t *codes, snug_tally *tally) {
    float narrowed[SNUG_TILE];
    for (int64_t i = 0; i < count; i++)
        narrowed[i] = values[i] >= 0x1p128 ? INFINITY : snug_f32_from_f64_to_odd(values[i]);
    encode_E8M0_DOWN(type, narrowed, count, codes, tally);
}

#define FILL_MINIFLOAT(CODEC, ...)                                                                 \
    kernels->codecs[SNUG_CODEC_##CODEC] =                                                          \
        (snug_codec){.decode_f32 = decode_##CODEC, .encode_f32 = encode_##CODEC};

static void fill_minifloat_codecs(snug_kernels *kernels) {
    MINIFLOAT_CODECS(FILL_MINIFLOAT)
    kernels->codecs[SNUG_CODEC_E8M0_DOWN].encode_f64 = encode_e8m0_down_from_f64;
}
