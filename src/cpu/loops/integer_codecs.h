/* Codecs for bool and the integers. Plain C, compiled once for each instruction set. */

/* Adding and subtracting this rounds to an integer, ties to even, for magnitudes below 2^22. */
static const float ROUNDER = 0x1.8p23f;

/* ---- Between dense codes and one code a byte ---- */

/* Gives each of two codes of 4 bits, or four narrower ones, a byte. */
SNUG_SPECIALISE uint32_t move_apart(int bits, uint32_t codes) {
    if (bits < 4) codes |= codes << 2 * (8 - bits);
    codes |= codes << (8 - bits);
    return codes & 0x01010101u * ((1u << bits) - 1);
}

/* Stores several bytes as one integer, which GCC vectorises where it would not single bytes. */
SNUG_SPECIALISE void unpack_whole(int bits, const uint8_t *restrict codes, int64_t count,
                                  uint8_t *restrict bytes) {
    for (int64_t byte = 0; byte < count * bits / 8; byte++) {
        const uint32_t first = move_apart(bits, bits == 1 ? codes[byte] & 15 : codes[byte]);
        const uint32_t second = move_apart(bits, codes[byte] >> 4);
        const uint16_t pair = (uint16_t)first;
        if (bits == 4)
            memcpy(bytes + 2 * byte, &pair, sizeof pair);
        else
            memcpy(bytes + 8 / bits * byte, &first, sizeof first);
        if (bits == 1) memcpy(bytes + 8 * byte + 4, &second, sizeof second);
    }
}

/* Eight codes of any width are whole bytes. */
static inline void unpack_eights(int bits, const uint8_t *codes, int64_t count, uint8_t *bytes) {
    for (int64_t done = 0; done + 8 <= count; done += 8, codes += bits) {
        const uint64_t eight = snug_load_bits(codes, 0, 8 * bits);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            bytes[done + i] = (uint8_t)(eight >> i * bits & snug_low_bits(bits));
    }
}

static void unpack_bytes(int bits, const uint8_t *codes, int64_t count, uint8_t *bytes) {
    const int64_t whole = count & -8;
    switch (bits) {
    case 1: unpack_whole(1, codes, whole, bytes); break;
    case 2: unpack_whole(2, codes, whole, bytes); break;
    case 4: unpack_whole(4, codes, whole, bytes); break;
    case 6: unpack_eights(6, codes, whole, bytes); break;
    default: unpack_eights(bits, codes, whole, bytes);
    }
    for (int64_t i = whole; i < count; i++)
        bytes[i] = (uint8_t)snug_load_bits(codes, i * bits, bits);
}

SNUG_SPECIALISE void pack_whole(int bits, const uint8_t *restrict bytes, int64_t count,
                                uint8_t *restrict codes) {
    const int per_byte = 8 / bits;
    for (int64_t byte = 0; byte < count / per_byte; byte++) {
        uint8_t packed = 0;
#pragma GCC unroll 8
        for (int i = 0; i < per_byte; i++)
            packed |= (uint8_t)(bytes[byte * per_byte + i] << i * bits);
        codes[byte] = packed;
    }
}

static inline void pack_eights(int bits, const uint8_t *bytes, int64_t count, uint8_t *codes) {
    for (int64_t done = 0; done + 8 <= count; done += 8, codes += bits) {
        uint64_t eight = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) eight |= (uint64_t)bytes[done + i] << i * bits;
        memcpy(codes, &eight, bits);
    }
}

static void pack_bytes(int bits, const uint8_t *bytes, int64_t count, uint8_t *codes) {
    const int64_t whole = count & -8;
    switch (bits) {
    case 1: pack_whole(1, bytes, whole, codes); break;
    case 2: pack_whole(2, bytes, whole, codes); break;
    case 4: pack_whole(4, bytes, whole, codes); break;
    case 6: pack_eights(6, bytes, whole, codes); break;
    default: pack_eights(bits, bytes, whole, codes);
    }
    memset(codes + whole * bits / 8, 0, snug_divide_up((count - whole) * bits, 8));
    for (int64_t i = whole; i < count; i++) snug_store_bits(codes, i * bits, bits, bytes[i]);
}

/* ---- bool ---- */

static void decode_bool(const snug_type_info *type, const uint8_t *restrict codes, int64_t count,
                        float *restrict values) {
    (void)type;
    for (int64_t i = 0; i < count; i++) values[i] = codes[i] ? 1 : 0;
}

static void encode_bool(const snug_type_info *type, const float *restrict values, int64_t count,
                        uint8_t *restrict codes, snug_tally *tally) {
    (void)type;
    int32_t refused = 0;
    for (int64_t i = 0; i < count; i++) {
        refused += values[i] != values[i];
        codes[i] = values[i] != 0;
    }
    tally->refused += refused;
}

/* ---- Integers that f32 holds with room to spare ---- */

/* Writes the code of each value as `size` bytes. */
SNUG_SPECIALISE void round_and_saturate(const snug_type_info *type, const float *restrict values,
                                        int64_t count, uint8_t *restrict codes, int size,
                                        snug_tally *tally) {
    const float lowest = (float)type->lowest, highest = (float)type->highest;
    const int32_t mask = (1 << type->bits) - 1;
    int32_t clipped = 0, refused = 0;
    for (int64_t i = 0; i < count; i++) {
        const float rounded = values[i] + ROUNDER - ROUNDER;
        const float raised = rounded > lowest ? rounded : lowest;
        const int32_t code = (int32_t)(raised < highest ? raised : highest) & mask;
        clipped += (rounded < lowest) | (rounded > highest);
        refused += rounded != rounded;
        if (size == 1)
            codes[i] = (uint8_t)code;
        else
            memcpy(codes + 2 * i, &(uint16_t){(uint16_t)code}, 2);
    }
    tally->clipped += clipped;
    tally->refused += refused;
}

static void decode_small_integers(const snug_type_info *type, const uint8_t *restrict codes,
                                  int64_t count, float *restrict values) {
    uint8_t unpacked[SNUG_TILE];
    if (type->bits < 8) unpack_bytes(type->bits, codes, count, unpacked);
    const uint8_t *bytes = type->bits < 8 ? unpacked : codes;
    const int32_t sign = (int32_t)-type->lowest;
    for (int64_t i = 0; i < count; i++) values[i] = (float)((bytes[i] ^ sign) - sign);
}

static void encode_small_integers(const snug_type_info *type, const float *values, int64_t count,
                                  uint8_t *codes, snug_tally *tally) {
    uint8_t unpacked[SNUG_TILE];
    round_and_saturate(type, values, count, type->bits < 8 ? unpacked : codes, 1, tally);
    if (type->bits < 8) pack_bytes(type->bits, unpacked, count, codes);
}

static void decode_short_integers(const snug_type_info *type, const uint8_t *restrict codes,
                                  int64_t count, float *restrict values) {
    const int32_t sign = (int32_t)-type->lowest;
    for (int64_t i = 0; i < count; i++) {
        uint16_t code;
        memcpy(&code, codes + 2 * i, 2);
        values[i] = (float)((code ^ sign) - sign);
    }
}

static void encode_short_integers(const snug_type_info *type, const float *values, int64_t count,
                                  uint8_t *codes, snug_tally *tally) {
    round_and_saturate(type, values, count, codes, 2, tally);
}

/* ---- Integers of any width ---- */

SNUG_SPECIALISE void decode_fields(const snug_type_info *type, int bits,
                                   const uint8_t *restrict codes, int64_t count,
                                   double *restrict values) {
    const snug_type_info local = *type;
    for (int64_t i = 0; i < count; i++) {
        uint64_t code = 0;
        if (bits == 32 || bits == 64)
            memcpy(&code, codes + i * (bits / 8), bits / 8);
        else
            code = snug_load_bits(codes, i * bits, bits);
        const bool is_u64 = bits == 64 && local.kind == SNUG_KIND_UNSIGNED;
        values[i] = is_u64 ? (double)code : (double)(int64_t)snug_extend_code(&local, code);
    }
}

static void decode_any_integers(const snug_type_info *type, const uint8_t *codes, int64_t count,
                                double *values) {
    switch (type->bits) {
    case 32: decode_fields(type, 32, codes, count, values); break;
    case 64: decode_fields(type, 64, codes, count, values); break;
    default: decode_fields(type, type->bits, codes, count, values);
    }
}

static void encode_any_integers(const snug_type_info *type, const double *values, int64_t count,
                                uint8_t *codes, snug_tally *tally) {
    const int bits = type->bits;
    const uint64_t highest = snug_low_bits(bits - (type->kind == SNUG_KIND_SIGNED));
    const double lowest = type->lowest, beyond = type->highest + 1; /* both exact */
    memset(codes, 0, snug_divide_up(count * bits, 8));
    for (int64_t i = 0; i < count; i++) {
        const double rounded = rint(values[i]);
        uint64_t code = highest;
        if (rounded < 0) code = (uint64_t)(int64_t)(rounded < lowest ? lowest : rounded);
        if (rounded >= 0 && rounded < beyond) code = (uint64_t)rounded;
        tally->clipped += rounded < lowest || rounded >= beyond;
        tally->refused += rounded != rounded;
        if (bits == 64)
            memcpy(codes + 8 * i, &code, 8);
        else if (bits == 32)
            memcpy(codes + 4 * i, &code, 4);
        else
            snug_store_bits(codes, i * bits, bits, code);
    }
}

static void fill_integer_codecs(snug_kernels *kernels) {
    snug_codec *codecs = kernels->codecs;
    codecs[SNUG_CODEC_BOOL] = (snug_codec){.decode_f32 = decode_bool, .encode_f32 = encode_bool};
    codecs[SNUG_CODEC_SMALL_INTEGER] =
        (snug_codec){.decode_f32 = decode_small_integers, .encode_f32 = encode_small_integers};
    for (int codec = SNUG_CODEC_INTEGER_1; codec <= SNUG_CODEC_INTEGER_8; codec++)
        codecs[codec] = codecs[SNUG_CODEC_SMALL_INTEGER];
    codecs[SNUG_CODEC_INTEGER_16] =
        (snug_codec){.decode_f32 = decode_short_integers, .encode_f32 = encode_short_integers};
    codecs[SNUG_CODEC_ANY_INTEGER] =
        (snug_codec){.decode_f64 = decode_any_integers, .encode_f64 = encode_any_integers};
    kernels->unpack_bytes = unpack_bytes;
}
