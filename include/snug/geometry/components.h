/* What float and integer vectors share. A template: see template.h. SNUG_NO_COMPONENT is what an
 * index out of range gives. */

typedef struct SNUG_VEC {
    SNUG_SCALAR SNUG_FIRST_N(x, y, z, w);
} SNUG_VEC;

SNUG_FOLDED SNUG_VEC SNUG_V(of)(SNUG_FIRST_N(SNUG_SCALAR x, SNUG_SCALAR y, SNUG_SCALAR z,
                                             SNUG_SCALAR w)) {
    const SNUG_VEC v = {SNUG_FIRST_N(x, y, z, w)};
    return v;
}

SNUG_FOLDED SNUG_VEC SNUG_V(all)(SNUG_SCALAR value) {
    return SNUG_V(of)(SNUG_FIRST_N(value, value, value, value));
}

SNUG_FOLDED SNUG_VEC SNUG_V(zero)(void) { return SNUG_V(all)(0); }

/* Out of range, NaN or the integer 0. */
SNUG_FOLDED SNUG_SCALAR SNUG_V(at)(SNUG_VEC v, int index) {
    switch (index) {
    case 0: return v.x;
    case 1: return v.y;
#if SNUG_N > 2
    case 2: return v.z;
#endif
#if SNUG_N > 3
    case 3: return v.w;
#endif
    default: return SNUG_NO_COMPONENT;
    }
}

/* With one component replaced, or none if the index is out of range. */
SNUG_FOLDED SNUG_VEC SNUG_V(with)(SNUG_VEC v, int index, SNUG_SCALAR value) {
    return SNUG_V(of)(SNUG_FIRST_N(index == 0 ? value : v.x, index == 1 ? value : v.y,
                                   index == 2 ? value : v.z, index == 3 ? value : v.w));
}

SNUG_FOLDED SNUG_VEC SNUG_V(of_array)(const SNUG_SCALAR *values) {
    return SNUG_V(of)(SNUG_FIRST_N(values[0], values[1], values[2], values[3]));
}

SNUG_FOLDED void SNUG_V(to_array)(SNUG_VEC v, SNUG_SCALAR *values) {
    SNUG_EACH(i) values[i] = SNUG_V(at)(v, i);
}

SNUG_FOLDED bool SNUG_V(equal)(SNUG_VEC a, SNUG_VEC b) {
    bool same = true;
    SNUG_EACH(i) same &= SNUG_V(at)(a, i) == SNUG_V(at)(b, i);
    return same;
}

SNUG_FOLDED SNUG_SCALAR SNUG_P(clamp)(SNUG_SCALAR value, SNUG_SCALAR low, SNUG_SCALAR high) {
    const SNUG_SCALAR raised = value < low ? low : value;
    return raised > high ? high : raised;
}

/* NaN stays NaN. Where the bounds cross, `high` wins. */
SNUG_FOLDED SNUG_VEC SNUG_V(clamp)(SNUG_VEC v, SNUG_VEC low, SNUG_VEC high) {
    return SNUG_MAP3(SNUG_P(clamp), v, low, high);
}

#if SNUG_N == 4
SNUG_FOLDED SNUG_VEC3 SNUG_V(xyz)(SNUG_VEC v) { return SNUG_V3(of)(v.x, v.y, v.z); }

SNUG_FOLDED SNUG_VEC SNUG_V(of_xyz)(SNUG_VEC3 v, SNUG_SCALAR w) {
    return SNUG_V(of)(v.x, v.y, v.z, w);
}
#endif
