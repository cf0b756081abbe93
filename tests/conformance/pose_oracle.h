/* Textbook formulas for poses, in long double and with libm. They share nothing with snug/pose.h.
 */
#ifndef SNUG_CONFORMANCE_POSE_ORACLE_H
#define SNUG_CONFORMANCE_POSE_ORACLE_H

#include <math.h>

#define PI 3.14159265358979323846

static inline long double textbook_translation(const double *a, const double *b, int count) {
    long double length = 0;
    for (int i = 0; i < count; i++) length = hypotl(length, (long double)a[i] - b[i]);
    return length;
}

/* From the product of one quaternion and the other's conjugate. They need not have length 1. */
static inline long double textbook_rotation(const double *a, const double *b) {
    long double sine = 0, cosine = (long double)a[3] * b[3];
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        sine = hypotl(sine, (long double)a[3] * b[i] - (long double)b[3] * a[i] -
                                (long double)a[j] * b[k] + (long double)a[k] * b[j]);
        cosine += (long double)a[i] * b[i];
    }
    return 2 * atan2l(sine, fabsl(cosine));
}

static inline long double textbook_gap(double a, double b, double period) {
    return fabsl(remainderl((long double)a - b, period));
}

/* Drives a segment, round the centre of its circle. `length` is negative in reverse. */
static inline void textbook_drive(double *pose, char letter, double length, double radius) {
    const long double before = pose[2], side = letter == 'L' ? radius : -radius;
    const long double after = letter == 'S' ? before : before + length / side;
    pose[0] = (double)(pose[0] + (letter == 'S' ? length * cosl(before)
                                                : side * (sinl(after) - sinl(before))));
    pose[1] = (double)(pose[1] + (letter == 'S' ? length * sinl(before)
                                                : side * (cosl(before) - cosl(after))));
    pose[2] = (double)after;
}

static inline long double textbook_arc(long double angle) {
    return angle - 2 * PI * floorl(angle / (2 * PI));
}

/* The least of LSL, LSR and LRL, after Shkel and Lumelsky, with the goal `d` radii along the x
 * axis. A word that does not exist comes out as NaN, which fminl passes over. */
static inline long double textbook_left_words(long double d, long double from, long double to) {
    const long double x = d + sinl(from) - sinl(to), y = cosl(to) - cosl(from);
    const long double line = hypotl(x, y), way = atan2l(y, x);
    const long double lsl = textbook_arc(way - from) + line + textbook_arc(to - way);

    const long double middle = 2 * PI - acosl(1 - line * line / 8);
    const long double first = textbook_arc(way - from + middle / 2);
    const long double lrl = first + middle + textbook_arc(to - from - first + middle);

    const long double across_x = d + sinl(from) + sinl(to), across_y = -cosl(from) - cosl(to);
    const long double tangent = sqrtl(across_x * across_x + across_y * across_y - 4);
    const long double slant = atan2l(across_y, across_x) + atan2l(2, tangent);
    const long double lsr = textbook_arc(slant - from) + tangent + textbook_arc(slant - to);
    return fminl(lsl, fminl(lsr, lrl));
}

/* It has no tolerance, so it serves only poses in general position. */
static inline long double textbook_dubins(const double *from, const double *to, double radius) {
    const long double d = textbook_translation(from, to, 2) / radius;
    const long double bearing = atan2l((long double)to[1] - from[1], (long double)to[0] - from[0]);
    const long double alpha = from[2] - bearing, beta = to[2] - bearing;
    return radius *
           fminl(textbook_left_words(d, alpha, beta), textbook_left_words(d, -alpha, -beta));
}

#endif
