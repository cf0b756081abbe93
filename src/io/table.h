/* Tables of numbers as text: CSV, TSV and their relatives. docs/tables.md gives the rules. */
#ifndef SNUG_IO_TABLE_H
#define SNUG_IO_TABLE_H

#include "io/file.h"
#include "io/save.h"

/* Lists one matrix, and takes the header and the label column as labels. */
snug_status snug_table_read(snug_file *file);
snug_status snug_csv_write(snug_saving *saving);
snug_status snug_tsv_write(snug_saving *saving);

/* The 64-bit type in which values of a type are parsed and printed. */
static inline snug_type snug_table_wide_type(snug_type type) {
    const snug_kind kind = snug_type_describe(type)->kind;
    if (kind == SNUG_KIND_FLOAT || kind == SNUG_KIND_BLOCK) return SNUG_F64;
    return kind == SNUG_KIND_SIGNED ? SNUG_I64 : SNUG_U64;
}

#endif
