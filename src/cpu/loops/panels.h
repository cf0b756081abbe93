/* What a matrix product needs around its tiles. The including file defines F64_TILE_ROWS,
 * F64_TILE_VECTORS and:
 *   multiply_add_f64(a, b, c)     on words that hold f64 values
 *   load_i32_as_f64(bytes)        half a vector of i32, as such words
 *   zip(wide, a, b, zipped)       a0 b0 a1 b1 ... in two vectors, by words or, if wide, by pairs */

/* ---- The f64 tile, and adding tiles up ---- */

static inline words f64_dot_step(words sums, words row, words query) {
    return multiply_add_f64(row, query, sums);
}

static void f64_tile(const int32_t *rows, int64_t row_stride, const int32_t *panel, int64_t steps,
                     int32_t *sums) {
    tile_loop((recipe){.step = f64_dot_step, .wide = true}, F64_TILE_ROWS, F64_TILE_VECTORS, rows,
              row_stride, panel, steps, sums);
}

typedef words (*sum_adder)(words sums, const uint8_t *tile);

static inline words f32_added(words sums, const uint8_t *tile) {
    return (words)((floats)sums + (floats)load_words(tile));
}

static inline words f64_added(words sums, const uint8_t *tile) {
    return (words)((doubles)sums + (doubles)load_words(tile));
}

static inline words i32_added(words sums, const uint8_t *tile) {
    return (words)((doubles)sums + (doubles)load_i32_as_f64(tile));
}

SNUG_SPECIALISE void add_tile(sum_adder add, int64_t tile_bytes, int64_t sum_bytes,
                              const uint8_t *tile, int64_t rows, int64_t columns, uint8_t *sums,
                              int64_t stride) {
    const int64_t lanes = (int64_t)sizeof(words) / sum_bytes;
    for (int64_t r = 0; r < rows; r++, sums += stride * sum_bytes)
        for (int64_t c = 0; c < columns; c += lanes, tile += lanes * tile_bytes) {
            __builtin_prefetch(sums + (c + columns) * sum_bytes, 1); /* the next tile's */
            store_words(sums + c * sum_bytes, add(load_words(sums + c * sum_bytes), tile));
        }
}

static void add_f32(const void *tile, int64_t rows, int64_t columns, void *sums, int64_t stride) {
    add_tile(f32_added, 4, 4, tile, rows, columns, sums, stride);
}

static void add_f64(const void *tile, int64_t rows, int64_t columns, void *sums, int64_t stride) {
    add_tile(f64_added, 8, 8, tile, rows, columns, sums, stride);
}

static void add_i32_to_f64(const void *tile, int64_t rows, int64_t columns, void *sums,
                           int64_t stride) {
    add_tile(i32_added, 4, 8, tile, rows, columns, sums, stride);
}

/* ---- Turning lines into panels ---- */

/* Each round zips row i with row i + side / 2, and log2(side) of them transpose. */
SNUG_SPECIALISE void transpose_square(int64_t bytes, const uint8_t *from, int64_t from_stride,
                                      uint8_t *to, int64_t to_stride) {
    const int64_t side = (int64_t)sizeof(words) / bytes;
    const int rounds = __builtin_ctzll((uint64_t)side);
    words rows[2][LANES];
#pragma GCC unroll 16
    for (int64_t i = 0; i < side; i++) rows[0][i] = load_words(from + i * from_stride * bytes);
#pragma GCC unroll 4
    for (int round = 0; round < rounds; round++)
#pragma GCC unroll 8
        for (int64_t i = 0; i < side / 2; i++)
            zip(bytes == 8, rows[round % 2][i], rows[round % 2][i + side / 2],
                &rows[1 - round % 2][2 * i]);
#pragma GCC unroll 16
    for (int64_t i = 0; i < side; i++) store_words(to + i * to_stride * bytes, rows[rounds % 2][i]);
}

SNUG_SPECIALISE void transpose(int64_t bytes, const uint8_t *from, int64_t from_stride,
                               int64_t rows, int64_t columns, uint8_t *to, int64_t to_stride) {
    const int64_t side = (int64_t)sizeof(words) / bytes;
    const int64_t whole_rows = rows / side * side, whole_columns = columns / side * side;
    for (int64_t i = 0; i < whole_rows; i += side)
        for (int64_t j = 0; j < whole_columns; j += side)
            transpose_square(bytes, from + (i * from_stride + j) * bytes, from_stride,
                             to + (j * to_stride + i) * bytes, to_stride);
    for (int64_t j = whole_columns; j < columns; j++)
        for (int64_t i = 0; i < whole_rows; i++)
            memcpy(to + (j * to_stride + i) * bytes, from + (i * from_stride + j) * bytes, bytes);
    for (int64_t i = whole_rows; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            memcpy(to + (j * to_stride + i) * bytes, from + (i * from_stride + j) * bytes, bytes);
}

static void transpose_32(const void *from, int64_t from_stride, int64_t rows, int64_t columns,
                         void *to, int64_t to_stride) {
    transpose(4, from, from_stride, rows, columns, to, to_stride);
}

static void transpose_64(const void *from, int64_t from_stride, int64_t rows, int64_t columns,
                         void *to, int64_t to_stride) {
    transpose(8, from, from_stride, rows, columns, to, to_stride);
}

static void interleave(int element_bytes, const uint8_t *restrict lines, int64_t stride_bytes,
                       int64_t count, uint32_t *restrict interleaved) {
    const uint16_t *pairs = (const uint16_t *)lines;
    if (element_bytes == 2)
        for (int64_t i = 0; i < count; i++)
            interleaved[i] = pairs[i] | (uint32_t)pairs[stride_bytes / 2 + i] << 16;
    else
        for (int64_t i = 0; i < count; i++)
            interleaved[i] = lines[i] | (uint32_t)lines[stride_bytes + i] << 8 |
                             (uint32_t)lines[2 * stride_bytes + i] << 16 |
                             (uint32_t)lines[3 * stride_bytes + i] << 24;
}

/* ---- Mappings ---- */

static void fill_missing(const uint8_t *restrict codes, int64_t count, uint8_t missing, float fill,
                         float *restrict values) {
    for (int64_t i = 0; i < count; i++) {
        const float value = values[i];
        values[i] = codes[i] == missing ? fill : value;
    }
}

static void fill_panels(snug_matmul_kernels *kernels) {
    kernels->f64 = (snug_tiler){F64_TILE_ROWS, F64_TILE_VECTORS * LANES / 2, f64_tile};
    kernels->add_f32 = add_f32;
    kernels->add_f64 = add_f64;
    kernels->add_i32_to_f64 = add_i32_to_f64;
    kernels->transpose_32 = transpose_32;
    kernels->transpose_64 = transpose_64;
    kernels->interleave = interleave;
    kernels->fill_missing = fill_missing;
}
