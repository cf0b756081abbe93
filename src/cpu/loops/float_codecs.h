/* Codecs for the floats. Plain C, compiled once for each instruction set. */

/* ---- 16 bits ---- */

SNUG_SPECIALISE void decode_halves(float (*decode)(uint16_t), const uint8_t *restrict codes,
                                   int64_t count, float *restrict values) {
    for (int64_t i = 0; i < count; i++) {
        uint16_t code;
        memcpy(&code, codes + 2 * i, 2);
        values[i] = decode(code);
    }
}

/* Finite values from `overflow` up become infinite. */
SNUG_SPECIALISE void encode_halves(uint16_t (*encode)(float), float overflow,
                                   const float *restrict values, int64_t count,
                                   uint8_t *restrict codes, snug_tally *tally) {
    int32_t clipped = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint16_t code = encode(values[i]);
        clipped += (fabsf(values[i]) >= overflow) & (fabsf(values[i]) <= FLT_MAX);
        memcpy(codes + 2 * i, &code, 2);
    }
    tally->clipped += clipped;
}

static void decode_f16(const snug_type_info *type, const uint8_t *codes, int64_t count,
                       float *values) {
    (void)type;
    decode_halves(snug_f16_to_f32, codes, count, values);
}

static void encode_f16(const snug_type_info *type, const float *values, int64_t count,
                       uint8_t *codes, snug_tally *tally) {
    (void)type;
    encode_halves(snug_f16_from_f32, 65520, values, count, codes, tally);
}

static void decode_bf16(const snug_type_info *type, const uint8_t *codes, int64_t count,
                        float *values) {
    (void)type;
    decode_halves(snug_bf16_to_f32, codes, count, values);
}

static void encode_bf16(const snug_type_info *type, const float *values, int64_t count,
                        uint8_t *codes, snug_tally *tally) {
    (void)type;
    encode_halves(snug_bf16_from_f32, 0x1.FFp127f, values, count, codes, tally);
}

/* ---- f32 and f64 ---- */

static void decode_f32(const snug_type_info *type, const uint8_t *codes, int64_t count,
                       float *values) {
    (void)type;
    memcpy(values, codes, count * sizeof *values);
}

static void encode_f32(const snug_type_info *type, const float *values, int64_t count,
                       uint8_t *codes, snug_tally *tally) {
    (void)type, (void)tally;
    memcpy(codes, values, count * sizeof *values);
}

static void encode_f32_from_f64(const snug_type_info *type, const double *restrict values,
                                int64_t count, uint8_t *restrict codes, snug_tally *tally) {
    (void)type;
    int64_t clipped = 0;
    for (int64_t i = 0; i < count; i++) {
        const float value = snug_f32_from_f64(values[i]);
        clipped += (fabs(values[i]) >= 0x1.FFFFFFp127) & (fabs(values[i]) <= DBL_MAX);
        memcpy(codes + 4 * i, &value, 4);
    }
    tally->clipped += clipped;
}

static void decode_f64(const snug_type_info *type, const uint8_t *codes, int64_t count,
                       double *values) {
    (void)type;
    memcpy(values, codes, count * sizeof *values);
}

static void encode_f64(const snug_type_info *type, const double *values, int64_t count,
                       uint8_t *codes, snug_tally *tally) {
    (void)type, (void)tally;
    memcpy(codes, values, count * sizeof *values);
}

/* ---- Between the two compute types ---- */

/* NaN is rare, so NA gets a second pass and the first stays a bare conversion. */
static void widen(const float *restrict values, int64_t count, double *restrict wide) {
    int32_t nans = 0;
    for (int64_t i = 0; i < count; i++) {
        wide[i] = values[i];
        nans |= values[i] != values[i];
    }
    if (nans)
        for (int64_t i = 0; i < count; i++) wide[i] = snug_f32_to_f64(values[i]);
}

static void narrow(const double *restrict values, int64_t count, float *restrict result) {
    for (int64_t i = 0; i < count; i++) result[i] = snug_f32_from_f64(values[i]);
}

static void narrow_to_odd(const double *restrict values, int64_t count, float *restrict result) {
    for (int64_t i = 0; i < count; i++) result[i] = snug_f32_from_f64_to_odd(values[i]);
}

static void fill_float_codecs(snug_kernels *kernels) {
    snug_codec *codecs = kernels->codecs;
    codecs[SNUG_CODEC_F16] = (snug_codec){.decode_f32 = decode_f16, .encode_f32 = encode_f16};
    codecs[SNUG_CODEC_BF16] = (snug_codec){.decode_f32 = decode_bf16, .encode_f32 = encode_bf16};
    codecs[SNUG_CODEC_F32] = (snug_codec){
        .decode_f32 = decode_f32, .encode_f32 = encode_f32, .encode_f64 = encode_f32_from_f64};
    codecs[SNUG_CODEC_F64] = (snug_codec){.decode_f64 = decode_f64, .encode_f64 = encode_f64};
    kernels->widen = widen;
    kernels->narrow = narrow;
    kernels->narrow_to_odd = narrow_to_odd;
}
