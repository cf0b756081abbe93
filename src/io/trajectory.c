/* Trajectories in the layouts of the TUM, KITTI and EuRoC data sets: one pose on each line. */
#include "io/formats.h"

#include "core/memory.h"
#include "io/lines.h"
#include "snug/geometry.h"

#include <float.h>
#include <math.h>

enum { MOST_COLUMNS = 17, TIMED_POSE_COLUMNS = 8, NANOSECOND_DIGITS = 9 };

/* Every layout is read into rows of a pose, then what else it has. */
enum { POSITION = 0, ROTATION = 3, POSE_VALUES = 7, MATRIX = 7, PLANAR = 19, MOST_VALUES = 22 };

/* Some columns of those rows, offered as a tensor. */
typedef struct {
    const char *name, *part_of;
    int first, rank;
    int64_t shape[2]; /* of one row's share */
} field;

typedef struct {
    double values[MOST_VALUES];
    double seconds;
    int64_t nanoseconds;
    int64_t whole_time; /* the time as it is written, if that is whole */
    bool has_nanoseconds, has_whole_time;
} sample;

typedef struct {
    const char *name, *columns_text;
    char delimiter;
    int columns, other_columns; /* a line has either count */
    bool is_timed;
    snug_status (*interpret)(const double *columns, snug_numeral *first, sample *into);
    field extras[3];
} layout_rules;

typedef struct {
    snug_file *file;
    const layout_rules *rules;
    char delimiter, decimal;
    int columns; /* of the first pose, and so of all */
    int64_t count;
    bool lacks_nanoseconds, lacks_whole_times;
    snug_draft rows, seconds, nanoseconds, whole_times;
} reader;

/* ---- What the columns mean ----------------------------------------------------------------- */

/* Works on the digits, since an f64 of today's seconds steps by 238 ns. */
static bool to_nanoseconds(snug_numeral *seconds, int64_t *nanoseconds) {
    seconds->exponent += NANOSECOND_DIGITS;
    const int64_t whole_digits = seconds->length + seconds->exponent;
    const bool rounds_up =
        whole_digits >= 0 && whole_digits < seconds->length && seconds->digits[whole_digits] >= '5';
    if (seconds->exponent < 0) {
        seconds->length = (int)snug_max(whole_digits, 0);
        seconds->exponent = 0;
    }
    return snug_numeral_i64(seconds, nanoseconds) &&
           !__builtin_add_overflow(*nanoseconds, seconds->negative ? -rounds_up : rounds_up,
                                   nanoseconds);
}

static snug_status interpret_tum(const double *columns, snug_numeral *time, sample *into) {
    memcpy(into->values, columns + 1, POSE_VALUES * sizeof *columns);
    into->seconds = columns[0];
    into->has_whole_time = snug_numeral_i64(time, &into->whole_time);
    into->has_nanoseconds = to_nanoseconds(time, &into->nanoseconds);
    return SNUG_OK;
}

static snug_status interpret_euroc(const double *columns, snug_numeral *time, sample *into) {
    memcpy(into->values, columns + 1, (MOST_COLUMNS - 1) * sizeof *columns);
    const double *wxyz = columns + 1 + ROTATION;
    for (int i = 0; i < 4; i++) into->values[ROTATION + i] = wxyz[(i + 1) % 4];
    into->has_nanoseconds = snug_numeral_i64(time, &into->nanoseconds);
    if (!into->has_nanoseconds)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "the time is not whole nanoseconds that fit i64");
    time->exponent -= NANOSECOND_DIGITS;
    into->seconds = snug_numeral_round(time, false);
    return SNUG_OK;
}

/* Generous, since files are printed with few digits. A pose that was lost is the search's to
 * refuse.
 */
static bool may_be_rotation(snug_mat3d m) {
    const double tolerance = 0.05;
    if (!snug_mat3d_is_finite(m)) return true;
    for (int i = 0; i < 3; i++)
        if (fabs(snug_vec3d_magnitude_squared(m.column[i]) - 1) > tolerance) return false;
    return fabs(snug_mat3d_determinant(m) - 1) <= tolerance;
}

/* KITTI's camera looks along z, with x to the right and y down. The planar pose is seen from above,
 * with x ahead of the first pose and y to its left. */
static snug_status interpret_kitti(const double *columns, snug_numeral *first, sample *into) {
    (void)first;
    const snug_mat3d turn =
        snug_mat3d_of_rows(snug_vec3d_of_array(columns), snug_vec3d_of_array(columns + 4),
                           snug_vec3d_of_array(columns + 8));
    if (!may_be_rotation(turn))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "the left 3x3 of its matrix is not a rotation");
    const snug_vec3d place = {columns[3], columns[7], columns[11]}, ahead = turn.column[2];
    const snug_vec3d planar = {place.z, 0 - place.x, snug_atan2_f64(0 - ahead.x, ahead.z)};
    snug_vec3d_to_array(place, into->values + POSITION);
    snug_vec4d_to_array(snug_quatd_to_vec4(snug_quatd_of_mat3(turn)), into->values + ROTATION);
    memcpy(into->values + MATRIX, columns, (PLANAR - MATRIX) * sizeof *columns);
    snug_vec3d_to_array(planar, into->values + PLANAR);
    return SNUG_OK;
}

static const layout_rules layouts[] = {
    [SNUG_TUM] = {"tum",
                  "8 numbers between blanks: seconds, xyz, and a quaternion as xyzw",
                  ' ',
                  TIMED_POSE_COLUMNS,
                  TIMED_POSE_COLUMNS,
                  true,
                  interpret_tum,
                  {{0}}},
    [SNUG_KITTI] = {"kitti",
                    "12 numbers between blanks: a 3x4 matrix, row by row",
                    ' ',
                    12,
                    12,
                    false,
                    interpret_kitti,
                    {{"matrix", NULL, MATRIX, 2, {3, 4}}, {"planar", NULL, PLANAR, 1, {3}}}},
    [SNUG_EUROC] =
        {"euroc",
         "8 or 17 numbers between commas, starting with nanoseconds, xyz, and a quaternion as wxyz",
         ',',
         TIMED_POSE_COLUMNS,
         MOST_COLUMNS,
         true,
         interpret_euroc,
         {{"velocity", NULL, 7, 1, {3}},
          {"gyroscope_bias", NULL, 10, 1, {3}},
          {"accelerometer_bias", NULL, 13, 1, {3}}}},
};

snug_status snug_trajectory_find(const char *name, snug_trajectory *trajectory) {
    SNUG_NEED(name);
    SNUG_NEED(trajectory);
    for (size_t i = SNUG_TUM; i < SNUG_COUNT_OF(layouts); i++) {
        if (strcmp(name, layouts[i].name) != 0) continue;
        *trajectory = (snug_trajectory)i;
        return SNUG_OK;
    }
    return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "'%s' is not a layout: they are tum, kitti and euroc",
                     snug_show(name).text);
}

/* ---- Reading ------------------------------------------------------------------------------- */

static int64_t field_values(const field *of) {
    return of->rank == 2 ? of->shape[0] * of->shape[1] : of->shape[0];
}

static int extra_count(const reader *self) {
    const field *extras = self->rules->extras;
    int count = 0;
    while (self->columns > TIMED_POSE_COLUMNS && count < 3 && extras[count].name) count++;
    return count;
}

static int64_t row_values(const reader *self) {
    int64_t values = POSE_VALUES;
    for (int i = 0; i < extra_count(self); i++) values += field_values(&self->rules->extras[i]);
    return values;
}

static snug_status check_columns(reader *self, snug_bytes line) {
    long long count = 0;
    for (snug_bytes word; snug_next_word(&line, self->delimiter, &word);) count++;
    const layout_rules *rules = self->rules;
    if (count != rules->columns && count != rules->other_columns)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "it has %lld column%s, but the %s layout is %s%s",
                         count, count == 1 ? "" : "s", rules->name, rules->columns_text,
                         count == 1 ? "; --delimiter names another mark between them" : "");
    if (self->count > 0 && count != self->columns)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "it has %lld columns, but the first pose has %d", count,
                         self->columns);
    self->columns = (int)count;
    return SNUG_OK;
}

static snug_status add(snug_draft *column, const void *words, int64_t count) {
    snug_draft_add_bytes(column, words, count * (int64_t)sizeof(uint64_t));
    return column->status;
}

static snug_status read_pose(reader *self, snug_bytes line) {
    SNUG_TRY(check_columns(self, line));
    const bool is_narrow = self->file->options.type == SNUG_F32;
    double columns[MOST_COLUMNS] = {0};
    snug_numeral first, other;
    snug_bytes word;
    for (int i = 0; snug_next_word(&line, self->delimiter, &word); i++) {
        snug_numeral *numeral = i == 0 ? &first : &other;
        SNUG_TRY(snug_word_numeral(word, self->decimal, numeral));
        columns[i] = snug_numeral_round(numeral, false);
        if (!numeral->is_special && fabs(columns[i]) > (is_narrow ? FLT_MAX : DBL_MAX))
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s does not fit %s", snug_show_word(word).text,
                             is_narrow ? "f32" : "f64");
    }
    sample pose = {0};
    SNUG_TRY(self->rules->interpret(columns, &first, &pose));
    self->count++;
    self->lacks_nanoseconds |= !pose.has_nanoseconds;
    self->lacks_whole_times |= !pose.has_whole_time;
    SNUG_TRY(add(&self->rows, pose.values, row_values(self)));
    SNUG_TRY(add(&self->seconds, &pose.seconds, 1));
    SNUG_TRY(add(&self->nanoseconds, &pose.nanoseconds, 1));
    return add(&self->whole_times, &pose.whole_time, 1);
}

/* Names of columns have no number among them. */
static bool is_header(const reader *self, snug_bytes line) {
    snug_numeral numeral;
    long long count = 0;
    for (snug_bytes word; snug_next_word(&line, self->delimiter, &word); count++)
        if (snug_word_numeral(word, '.', &numeral) == SNUG_OK ||
            snug_word_numeral(word, ',', &numeral) == SNUG_OK)
            return false;
    return count >= self->rules->columns;
}

/* A spreadsheet saves an empty row as its delimiters. */
static bool has_no_words(const reader *self, snug_bytes line) {
    for (snug_bytes word; snug_next_word(&line, self->delimiter, &word);)
        if (word.size > 0) return false;
    return true;
}

static snug_status read_poses(reader *self) {
    snug_lines lines =
        snug_lines_start(snug_bytes_of(self->file->buffer), &self->file->options.run);
    for (bool is_first = true; snug_lines_next(&lines);) {
        SNUG_TRY(snug_lines_report(&lines));
        if (lines.line.data[0] == '#' || has_no_words(self, lines.line)) continue;
        if (!is_first || !is_header(self, lines.line))
            SNUG_TRY(snug_blame_line(&lines, read_pose(self, lines.line)));
        is_first = false;
    }
    SNUG_TRY(snug_lines_report(&lines));
    return self->count > 0 ? SNUG_OK : SNUG_FAIL(SNUG_ERROR_FORMAT, "the file holds no poses");
}

/* ---- Listing ------------------------------------------------------------------------------- */

static snug_status list_field(const reader *self, const snug_buffer *rows, snug_type type,
                              const field *of) {
    const int64_t bits = snug_type_describe(type)->bits;
    const snug_layout layout = {
        .type = type,
        .rank = 1 + of->rank,
        .shape = {self->count, of->shape[0], of->shape[1]},
        .strides_bits = {row_values(self) * bits, of->rank == 2 ? of->shape[1] * bits : bits, bits},
        .offset_bits = of->first * bits};
    return snug_file_list_view(self->file, of->name, of->part_of, rows, &layout);
}

static snug_status list_fields(const reader *self, const snug_buffer *rows, snug_type type) {
    static const field pose[] = {{"pose", NULL, POSITION, 1, {POSE_VALUES}},
                                 {"position", "pose", POSITION, 1, {3}},
                                 {"rotation", "pose", ROTATION, 1, {4}}};
    for (size_t i = 0; i < SNUG_COUNT_OF(pose); i++)
        SNUG_TRY(list_field(self, rows, type, &pose[i]));
    for (int i = 0; i < extra_count(self); i++)
        SNUG_TRY(list_field(self, rows, type, &self->rules->extras[i]));
    return SNUG_OK;
}

/* Narrows the rows where they are. */
static void narrow_rows(snug_draft *rows) {
    rows->length /= 2;
    for (int64_t at = 0; at < rows->length; at += sizeof(float)) {
        double wide;
        memcpy(&wide, rows->text + 2 * at, sizeof wide);
        memcpy(rows->text + at, &(float){(float)wide}, sizeof(float));
    }
}

static snug_status list_rows(reader *self) {
    const snug_type type = self->file->options.type == SNUG_F32 ? SNUG_F32 : SNUG_F64;
    if (type == SNUG_F32) narrow_rows(&self->rows);
    snug_buffer *rows;
    SNUG_TRY(snug_draft_finish(&self->rows, &rows));
    const snug_status status = list_fields(self, rows, type);
    snug_buffer_release(rows);
    return status;
}

static snug_status list_times(const reader *self, const char *name, snug_type type,
                              snug_draft *values) {
    snug_layout layout;
    snug_buffer *times;
    SNUG_TRY(snug_layout_dense(type, 1, &self->count, &layout));
    SNUG_TRY(snug_draft_finish(values, &times));
    const snug_status status = snug_file_list_view(self->file, name, NULL, times, &layout);
    snug_buffer_release(times);
    return status;
}

static snug_status read_and_list(reader *self) {
    const snug_type type = self->file->options.type;
    if (type != SNUG_NO_TYPE && type != SNUG_F32 && type != SNUG_F64)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "poses are read as f32 or f64, not %s",
                         snug_type_describe(type)->name);
    SNUG_TRY(read_poses(self));
    SNUG_TRY(list_rows(self));
    if (!self->rules->is_timed) return SNUG_OK;
    /* Some programs put nanoseconds in the column of seconds, and f64 would round them. */
    if (self->lacks_nanoseconds && !self->lacks_whole_times)
        return list_times(self, "time", SNUG_I64, &self->whole_times);
    SNUG_TRY(list_times(self, "time", SNUG_F64, &self->seconds));
    if (self->lacks_nanoseconds) return SNUG_OK;
    return list_times(self, "nanoseconds", SNUG_I64, &self->nanoseconds);
}

snug_status snug_trajectory_read(snug_file *file) {
    const snug_open_options *options = &file->options;
    reader self = {.file = file, .rules = &layouts[options->trajectory], .decimal = '.'};
    self.delimiter = self.rules->delimiter;
    if (options->delimiter) self.delimiter = options->delimiter;
    if (options->decimal) self.decimal = options->decimal;
    file->first_is_default = true;
    const snug_status status = read_and_list(&self);
    snug_free(self.rows.text);
    snug_free(self.seconds.text);
    snug_free(self.nanoseconds.text);
    snug_free(self.whole_times.text);
    return status;
}
