#include "picture.h"

#include <png.h>
#include <stdio.h>
#include <string.h>

void picture_fill(const picture *canvas, int left, int top, int width, int height, colour ink) {
    for (int y = top; y < top + height; y++) {
        for (int x = left; x < left + width; x++) canvas->pixels[y * canvas->width + x] = ink;
    }
}

enum { GLYPH_WIDTH = 4, GLYPH_HEIGHT = 5, DOT = 3 };
static const char alphabet[] = "QUERYBITS148 ";
static const char *const font[GLYPH_HEIGHT] = {
    " #  # # ### ##  # # ##  ### ###  ##  #  # # ###     ",
    "# # # # #   # # # # # #  #   #  #   ##  # # # #     ",
    "# # # # ##  ##   #  ##   #   #   #   #  ### ###     ",
    "##  # # #   # #  #  # #  #   #    #  #    # # #     ",
    " ## ### ### # #  #  ##  ###  #  ##  ###   # ###     ",
};

void picture_write(const picture *canvas, int left, int top, const char *text, colour ink) {
    for (; *text; text++, left += GLYPH_WIDTH * DOT) {
        const ptrdiff_t glyph = strchr(alphabet, *text) - alphabet;
        for (int y = 0; y < GLYPH_HEIGHT; y++) {
            for (int x = 0; x < GLYPH_WIDTH; x++) {
                if (font[y][glyph * GLYPH_WIDTH + x] == ' ') continue;
                picture_fill(canvas, left + x * DOT, top + y * DOT, DOT, DOT, ink);
            }
        }
    }
}

bool picture_save(const picture *canvas, const char *path) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = canvas->width,
                       .height = canvas->height,
                       .format = PNG_FORMAT_RGB};
    if (png_image_write_to_file(&image, path, 0, canvas->pixels, 0, NULL)) return true;
    fprintf(stderr, "cannot write %s: %s\n", path, image.message);
    return false;
}
