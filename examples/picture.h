/* Just enough drawing for the demo. Whatever is drawn must lie inside the picture. */
#ifndef EXAMPLES_PICTURE_H
#define EXAMPLES_PICTURE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct colour {
    uint8_t red, green, blue;
} colour;

typedef struct picture {
    int width, height;
    colour *pixels; /* the caller's, row by row */
} picture;

void picture_fill(const picture *canvas, int left, int top, int width, int height, colour ink);
/* Writes a heading 15 pixels high. The font has only the characters of "QUERY BITS 148". */
void picture_write(const picture *canvas, int left, int top, const char *text, colour ink);
/* Saves a PNG file, or says on standard error why it could not. */
bool picture_save(const picture *canvas, const char *path);

#endif
