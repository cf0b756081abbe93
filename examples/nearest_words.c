/* Quantises the word embeddings of a BERT model to 4 bits, then prints the words nearest to each
 * one that it is given, on the command line or else typed. */
#include <ctype.h>
#include <snug/snug.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NEIGHBOURS = 8 };
static const char embeddings[] = "embeddings.word_embeddings.weight";

typedef struct lexicon {
    int64_t count;
    char **words;          /* one for each row */
    snug_tensor *is_whole; /* which rows are words, not pieces like ##ing or marks like [CLS] */
    snug_tensor *vectors;
    snug_index *index;
} lexicon;

static void require(snug_status status) {
    if (status == SNUG_OK) return;
    fprintf(stderr, "nearest_words: %s\n", snug_error());
    exit(1);
}

static void quantize_vectors(const char *path, lexicon *known) {
    snug_tensor *full;
    require(snug_load(path, embeddings, &full));
    require(snug_convert(full, SNUG_Q4_0, NULL, &known->vectors));
    const snug_index_options options = {.metric = SNUG_COSINE};
    require(snug_index_new(known->vectors, &options, &known->index));
    known->count = snug_index_rows(known->index);
    printf("%lld vectors of %lld values: %lld bytes as %s, %lld as q4_0\n", (long long)known->count,
           (long long)snug_index_dimensions(known->index), (long long)snug_tensor_bytes(full),
           snug_type_describe(snug_tensor_layout(full)->type)->name,
           (long long)snug_tensor_bytes(known->vectors));
    snug_tensor_release(full);
}

/* The next line, which the caller frees; NULL at the end. */
static char *read_line(FILE *stream) {
    char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, stream) < 0) {
        free(line);
        return NULL;
    }
    line[strcspn(line, "\r\n")] = '\0';
    return line;
}

/* So that no word can steer the terminal. C2 80 to C2 9F are controls too, in UTF-8. */
static void blot_controls(char *text) {
    for (unsigned char *c = (unsigned char *)text; *c; c++) {
        if (c[0] == 0xC2 && c[1] >= 0x80 && c[1] <= 0x9F) c[0] = c[1] = '?';
        if (iscntrl(*c)) *c = '?';
    }
}

static void read_words(const char *path, lexicon *known) {
    FILE *file = fopen(path, "r");
    known->words = calloc(known->count + 1, sizeof *known->words);
    if (!file || !known->words) {
        perror(path);
        exit(1);
    }
    require(snug_tensor_new(NULL, SNUG_BOOL, 1, &known->count, &known->is_whole));
    bool *is_whole = snug_tensor_data(known->is_whole);
    int64_t row = 0;
    for (char *word; row < known->count && (word = read_line(file)); row++) {
        blot_controls(word);
        known->words[row] = word;
        is_whole[row] = word[0] != '[' && strncmp(word, "##", 2) != 0;
    }
    if (row < known->count || fgetc(file) != EOF) {
        fprintf(stderr, "%s: not one word for each of %lld vectors\n", path,
                (long long)known->count);
        exit(1);
    }
    fclose(file);
}

static void print_neighbours(const lexicon *known, int64_t row) {
    snug_tensor *query, *indices, *distances;
    const snug_search_options options = {.mask = known->is_whole};
    require(snug_slice(known->vectors, 0, row, 1, 1, &query));
    require(
        snug_index_nearest(known->index, query, NEIGHBOURS + 1, &options, &indices, &distances));
    const int64_t *rows = snug_tensor_data(indices);
    const double *distance = snug_tensor_data(distances);
    for (int i = 0, shown = 0; shown < NEIGHBOURS && rows[i] >= 0; i++) {
        if (rows[i] == row) continue;
        printf("%s %s %.2f", shown++ ? "," : "", known->words[rows[i]], 1 - distance[i]);
    }
    putchar('\n');
    snug_tensor_release(query);
    snug_tensor_release(indices);
    snug_tensor_release(distances);
}

static void answer(const lexicon *known, char *word) {
    blot_controls(word);
    for (char *c = word; *c; c++) *c = (char)tolower((unsigned char)*c); /* the model is uncased */
    int64_t row = 0;
    while (row < known->count && strcmp(known->words[row], word) != 0) row++;
    printf("%s:", word);
    if (row < known->count) {
        print_neighbours(known, row);
    } else {
        puts(" not in this model's vocabulary");
    }
}

static void converse(const lexicon *known) {
    if (isatty(STDIN_FILENO)) puts("Type words to see the most similar ones. Ctrl-D ends.");
    for (char *line; fflush(stdout) == 0 && (line = read_line(stdin)); free(line)) {
        for (char *word = strtok(line, " \t"); word; word = strtok(NULL, " \t"))
            answer(known, word);
    }
}

int main(int argc, char **argv) {
    if (argc < 3) return fputs("usage: nearest_words MODEL VOCABULARY [WORD...]\n", stderr), 2;
    static lexicon known; /* lasts as long as the program */
    quantize_vectors(argv[1], &known);
    read_words(argv[2], &known);
    for (int i = 3; i < argc; i++) answer(&known, argv[i]);
    if (argc == 3) converse(&known);
    return 0;
}
