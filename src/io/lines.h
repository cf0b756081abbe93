/* Text that is read a line and a word at a time, for formats with a fixed grammar. */
#ifndef SNUG_IO_LINES_H
#define SNUG_IO_LINES_H

#include "io/bytes.h"
#include "io/gauge.h"
#include "io/table_cell.h"
#include "io/text.h"

typedef struct {
    snug_bytes rest; /* what follows the current line */
    snug_bytes line; /* what is left of that line */
    long long number;
    snug_gauge gauge;
    int64_t unreported_bytes;
} snug_lines;

/* Stands before the first line, past any byte order mark. */
snug_lines snug_lines_start(snug_bytes text, const snug_run *run);
/* Moves to the next line that is not blank. Lines end in LF, CR LF or CR. */
bool snug_lines_next(snug_lines *lines);
/* Reports progress, if much has been read since it last did. */
snug_status snug_lines_report(snug_lines *lines);
/* After a failure other than a cancellation, puts the line's number before the message. */
snug_status snug_blame_line(const snug_lines *lines, snug_status status);

/* Takes what comes before the next delimiter, without the blanks around it. A delimiter of ' ' is
 * any run of blanks. False at the end of the line. */
bool snug_next_word(snug_bytes *line, char delimiter, snug_bytes *word);
bool snug_word_is(snug_bytes word, const char *text);
/* As snug_show. A long word keeps its start. */
snug_shown snug_show_word(snug_bytes word);
/* Fails unless the word is a number as a program prints it: unlike a table's cell, it has no
 * thousands marks and cannot be missing. */
snug_status snug_word_numeral(snug_bytes word, char decimal, snug_numeral *numeral);

#endif
