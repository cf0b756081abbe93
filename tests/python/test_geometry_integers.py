"""The integer vectors of snug/geometry.h, against Python's exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from geometry_results import UNTOUCHED, integer_rows, of_vectors, results

pytestmark = pytest.mark.parametrize("letter", "il")
BITS = {"i": 32, "l": 64}


def lerp(a, b, t):
    return a + t * (b - a)


def exact_results(u, v, p, q, s, t):
    """Arrays of objects. None stands for a factor that is refused."""
    exact = {
        "absolute": abs(u),
        "negate": -u,
        "add": u + v,
        "subtract": u - v,
        "multiply": u * v,
        "dot": [u @ v],
        "magnitude_squared": [u @ u],
        "scale": None if s is None else u * s,
        "add_scaled": None if s is None else u + v * s,
        "lerp": None if t is None else lerp(u, v, t),
        "bilerp": None if None in (s, t) else lerp(lerp(u, v, s), lerp(p, q, s), t),
    }
    if len(u) == 3:
        exact["cross"] = np.roll(u, -1) * np.roll(v, 1) - np.roll(u, 1) * np.roll(v, -1)
    return exact


@pytest.mark.parametrize("n", [2, 3, 4])
def test_a_result_is_exact_or_refused(letter, n):
    inputs, outcomes = integer_rows(letter, 400), set()
    actual = results(letter, inputs)
    for row, given in enumerate(inputs):
        vectors = given[:16].reshape(4, 4)[:, :n].astype(object)
        s, t = (Fraction(x) if abs(x) < 2**64 else None for x in given[32:].view(np.float64))
        for name, exact in exact_results(*vectors, s, t).items():
            slot = actual[f"vec{n}_{name}"][row].tolist()
            limit = 2 ** (63 if name in ("dot", "magnitude_squared") else BITS[letter] - 1)
            fits = exact is not None and all(-limit <= round(x) < limit for x in exact)
            expected = [round(x) for x in exact] if fits else [UNTOUCHED]
            assert (slot[: len(expected)], slot[-1]) == (expected, fits), (name, vectors, s, t)
            outcomes.add((name, fits))
    assert {name for name, fits in outcomes if (name, not fits) not in outcomes} <= {"dot"}


@pytest.mark.parametrize("n", [2, 3, 4])
def test_lengths_neither_truncate_nor_overflow(letter, n):
    inputs = integer_rows(letter, 400)
    actual = results(letter, inputs)
    u, v, p = (inputs[:, start : start + n] for start in (0, 4, 8))
    assert (actual[f"vec{n}_clamp"][:, :n] == np.minimum(np.maximum(u, v), p)).all()
    assert not actual[f"vec{n}_zero"].any()
    for name, gaps in ("magnitude", u.astype(object)), ("distance", u.astype(object) - v):
        expected = [math.sqrt(gap @ gap) for gap in gaps]
        np.testing.assert_allclose(actual[f"vec{n}_{name}"][:, 0].view(np.float64), expected, 5e-16)


def test_angles(letter):
    for v, expected in ([2, 0], 0), ([5, 5], math.pi / 4), ([-1, 0], math.pi), ([0, 0], math.nan):
        actual = of_vectors(letter, [2, 0], v)["vec2_angle"].view(np.float64)[0]
        assert actual == pytest.approx(expected, 1e-15, nan_ok=True)


def test_halfway_from_one_to_one_is_one(letter):
    got = of_vectors(letter, *[[1, -1]] * 4, s=0.5, t=0.5)
    assert list(got["vec2_lerp"][:2]) == list(got["vec2_bilerp"][:2]) == [1, -1]


def test_terms_may_overflow_if_their_sum_does_not(letter):
    big = 2 ** (BITS[letter] - 1) - 1
    got = of_vectors(letter, [big, big - 1, 0], [big - 1, big - 2, 0], s=1)
    assert list(got["vec3_cross"][:3]) == [0, 0, -1]
    assert list(got["vec3_scale"][:3]) == [big, big - 1, 0]
    assert of_vectors(letter, [big, big], [big, 1 - big])["vec2_dot"][0] == big
