/* Turns a PLY file's lines of numbers into the binary records that they stand for. */
#include "io/ply.h"

#include "core/memory.h"
#include "snug/number.h"

#include <math.h>

static bool encode_float(const snug_numeral *numeral, snug_type type, uint64_t *code) {
    const double value = snug_numeral_round(numeral, type == SNUG_F32);
    *code = type == SNUG_F32 ? snug_f32_bits((float)value) : snug_f64_bits(value);
    return numeral->is_special || isfinite(value);
}

static bool encode_integer(const snug_numeral *numeral, const snug_type_info *type,
                           uint64_t *code) {
    uint64_t magnitude;
    if (!snug_numeral_magnitude(numeral, &magnitude)) return false;
    *code = numeral->negative ? 0 - magnitude : magnitude;
    const bool is_signed = type->kind == SNUG_KIND_SIGNED;
    const uint64_t highest = UINT64_MAX >> (64 - type->bits + is_signed);
    if (!numeral->negative) return magnitude <= highest;
    return magnitude <= (is_signed ? highest + 1 : 0);
}

static snug_status add_number(snug_bytes *line, snug_type type, snug_draft *records,
                              uint64_t *code) {
    snug_bytes word;
    snug_numeral numeral;
    if (!snug_next_word(line, ' ', &word)) return SNUG_FAIL(SNUG_ERROR_FORMAT, "the line ends");
    SNUG_TRY(snug_word_numeral(word, '.', &numeral));
    const snug_type_info *info = snug_type_describe(type);
    const bool fits = info->kind == SNUG_KIND_FLOAT ? encode_float(&numeral, type, code)
                                                    : encode_integer(&numeral, info, code);
    if (!fits)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s does not fit %s", snug_show_word(word).text,
                         info->name);
    snug_draft_add_bytes(records, code, info->bits / 8);
    return records->status;
}

static snug_status add_property(snug_bytes *line, const snug_ply_property *property,
                                snug_draft *records) {
    uint64_t length = 1, code;
    if (property->length_type) SNUG_TRY(add_number(line, property->length_type, records, &length));
    if ((int64_t)length < 0) return SNUG_FAIL(SNUG_ERROR_FORMAT, "its length is negative");
    for (; length > 0; length--) SNUG_TRY(add_number(line, property->type, records, &code));
    return SNUG_OK;
}

static snug_status add_record(snug_bytes line, const snug_ply_element *element,
                              snug_draft *records) {
    for (int64_t i = 0; i < element->count; i++) {
        const snug_status status = add_property(&line, &element->properties[i], records);
        if (status == SNUG_OK) continue;
        return SNUG_FAIL(status, "property '%s' of '%s': %s",
                         snug_show(element->properties[i].name).text, snug_show(element->name).text,
                         snug_error());
    }
    if (line.size == 0) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "it has more numbers than the header gives a '%s'",
                     snug_show(element->name).text);
}

static snug_status add_element(snug_lines *lines, const snug_ply_element *element,
                               snug_draft *records) {
    for (int64_t done = 0; done < element->records && element->count > 0; done++) {
        if (!snug_lines_next(lines))
            return SNUG_FAIL(SNUG_ERROR_FORMAT,
                             "truncated data: the header claims %lld records of '%s', but there "
                             "are %lld",
                             (long long)element->records, snug_show(element->name).text,
                             (long long)done);
        SNUG_TRY(snug_blame_line(lines, add_record(lines->line, element, records)));
        SNUG_TRY(snug_lines_report(lines));
    }
    return SNUG_OK;
}

static snug_status add_elements(snug_lines *lines, const snug_ply_header *header,
                                snug_draft *records) {
    for (int64_t i = 0; i < header->count; i++)
        SNUG_TRY(add_element(lines, &header->elements[i], records));
    if (!snug_lines_next(lines)) return snug_lines_report(lines);
    snug_set_error("too much data: it comes after the last record that the header claims");
    return snug_blame_line(lines, SNUG_ERROR_FORMAT);
}

snug_status snug_ply_parse_records(snug_lines *lines, const snug_ply_header *header,
                                   snug_buffer **records) {
    snug_draft bytes = {0};
    snug_status status = add_elements(lines, header, &bytes);
    if (status == SNUG_OK) status = snug_draft_finish(&bytes, records);
    snug_free(bytes.text);
    return status;
}
