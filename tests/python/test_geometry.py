"""The float types of snug/geometry.h, against long double. No build is needed."""

import itertools

import numpy as np
import pytest
from geometry_results import ENTRIES, UNTOUCHED, of_vectors, results, rows, slot_names

WIDE, COUNT = np.longdouble, 1000
pytestmark = pytest.mark.parametrize("letter", "fd")
each_size = pytest.mark.parametrize("n", [2, 3, 4])


def epsilon(letter):
    return WIDE(np.finfo(ENTRIES[letter]).eps)


def rounded(letter, values):
    return np.asarray(values).astype(ENTRIES[letter]).astype(WIDE)


def draw(letter, *shape, seed=1):
    return rounded(letter, np.random.default_rng(seed).uniform(-1, 1, shape))


def value(slot, shape):
    """A slot's number, vector or matrix."""
    flat = slot[:, : int(np.prod(shape))].astype(WIDE).reshape(len(slot), *shape)
    return flat.transpose(0, 2, 1) if len(shape) == 2 else flat


def assert_near(slot, expected, bound, name=""):
    error = abs(value(slot, expected.shape[1:]) - expected)
    assert np.all(error <= bound), (name, np.max(error / bound))


def assert_refused(slot, count):
    assert not slot[:, -1].any()
    assert (slot[:, :count] == UNTOUCHED).all()


def norm(v):
    return np.sqrt((v * v).sum(-1))


def unit(v):
    return v / norm(v)[:, None]


def angle(u, v):
    """From the area of their parallelogram."""
    wedge = u[:, :, None] * v[:, None] - v[:, :, None] * u[:, None]
    return np.arctan2(np.sqrt((wedge**2).sum((1, 2)) / 2), (u * v).sum(1))


def determinant(m):
    n, total = m.shape[1], 0
    for order in itertools.permutations(range(n)):
        swaps = sum(i > j for i, j in itertools.combinations(order, 2))
        total = total + (-1) ** swaps * m[:, range(n), order].prod(1)
    return total


def inverse(m):
    """LAPACK's, refined by Newton's method."""
    x = np.linalg.inv(m.astype(np.float64)).astype(WIDE)
    return x + x @ (np.eye(m.shape[1]) - m @ x)


def apply(m, v):
    return (m @ v[:, :, None])[:, :, 0]


def hamilton(a, b):
    vector = a[:, 3:] * b[:, :3] + b[:, 3:] * a[:, :3] + np.cross(a[:, :3], b[:, :3])
    return np.column_stack([vector, a[:, 3] * b[:, 3] - (a[:, :3] * b[:, :3]).sum(1)])


def turn(axis, radians):
    """Rodrigues' formula."""
    cross = np.cross(np.eye(3), unit(axis)[:, None])
    sine, cosine = (f(radians)[:, None, None] for f in (np.sin, np.cos))
    return np.eye(3) + sine * cross + (1 - cosine) * (cross @ cross)


def rotation(q):
    return turn(q[:, :3], 2 * np.arctan2(norm(q[:, :3]), q[:, 3]))


def affine(linear, translation=0):
    m = np.tile(np.eye(4, dtype=WIDE), (len(linear), 1, 1))
    m[:, :3, :3], m[:, :3, 3] = linear, translation
    return m


def lerp(u, v, t):
    return u + t * (v - u)


def vector_oracles(u, v, p, q, s, t):
    return {
        "zero": 0 * u,
        "add": u + v,
        "subtract": u - v,
        "negate": -u,
        "scale": u * s,
        "lerp": lerp(u, v, t),
        "dot": (u * v).sum(1),
        "magnitude": norm(u),
        "magnitude_squared": (u * u).sum(1),
        "normalize": unit(u),
    }, {
        "absolute": abs(u),
        "clamp": np.minimum(np.maximum(u, v), p),
        "multiply": u * v,
        "divide": u / v,
        "add_scaled": u + v * s,
        "bilerp": lerp(lerp(u, v, s), lerp(p, q, s), t),
        "distance": norm(u - v),
        "angle": angle(u, v),
    }


def matrix_oracles(a, b, s):
    n, u = a.shape[1], a[:, :, 0]
    with_row, with_column = b.copy(), b.copy()
    with_row[:, 1], with_column[:, :, 1] = u, u
    return {
        "zero": 0 * a,
        "identity": 0 * a + np.eye(n),
        "add": a + b,
        "subtract": a - b,
        "scale": a * s[:, None],
        "multiply": a @ b,
        "transpose": a.transpose(0, 2, 1),
        "of_rows": a.transpose(0, 2, 1),
        "of_scale": np.where(np.arange(n) < 3, u, 1)[:, None] * np.eye(n),
        "with_row": with_row,
        "with_column": with_column,
        "apply": apply(b, u),
        "row": a[:, 1],
        "column": a[:, :, 1],
        "at": a[:, 0, 1],
        "trace": np.trace(a, axis1=1, axis2=2),
        "determinant": determinant(a),
    }


def rotation_oracles(u, v, p, b, s, t):
    start, end = unit(u), unit(v) * np.sign((u * v).sum(1))[:, None]
    arc = angle(start, end)[:, None]
    image = apply(b, np.column_stack([p, np.ones(len(p))]))
    return {
        "quat_identity": 0 * u + [0, 0, 0, 1],
        "quat_conjugate": u * [-1, -1, -1, 1],
        "quat_multiply": hamilton(u, v),
        "quat_invert": u * [-1, -1, -1, 1] / (u * u).sum(1)[:, None],
        "quat_slerp": (np.sin((1 - t) * arc) * start + np.sin(t * arc) * end) / np.sin(arc),
        "quat_angle": 2 * arc[:, 0],
        "quat_of_axis_angle": np.column_stack([unit(p) * np.sin(s / 2), np.cos(s / 2)]),
        "quat_to_mat4": affine(rotation(u)),
        "quat_rotate": apply(rotation(u), p),
        "mat3_of_axis_angle": turn(p, s[:, 0]),
        "mat4_of_axis_angle": affine(turn(p, s[:, 0])),
        "mat4_of_translation": affine(0 * rotation(u) + np.eye(3), p),
        "mat4_apply_point": image[:, :3],
        "mat4_apply_direction": apply(b[:, :3, :3], p),
        "mat4_project_point": image[:, :3] / image[:, 3:],
        "mat4_for_normals": inverse(b[:, :3, :3]).transpose(0, 2, 1),
    }


def test_each_name_means_its_operation(letter):
    a, (s, t) = draw(letter, COUNT, 4, 4), draw(letter, 2, COUNT, 1, seed=2)
    b = rounded(letter, draw(letter, COUNT, 4, 4, seed=3) / 4 + np.eye(4) * 1.5)
    u, v, p, _ = columns = a.transpose(2, 0, 1)
    expected = rotation_oracles(u, v, p[:, :3], b, s, t)
    expected["vec3_cross"] = np.cross(u[:, :3], v[:, :3])
    for n in 2, 3, 4:
        shared, own = vector_oracles(*columns[:, :, :n], s, t)
        matrices = matrix_oracles(a[:, :n, :n], b[:, :n, :n], s)
        expected |= {f"vec{n}_{name}": each for name, each in (shared | own).items()}
        expected |= {f"mat{n}_{name}": each for name, each in matrices.items()}
        expected[f"sum_{n}"] = u[:, 0] * s[:, 0] + u[:, 1] * v[:, 1] + u[:, :n].sum(1)
    expected |= {f"quat_{name}": each for name, each in shared.items()}
    actual = results(letter, rows(letter, a, b, s[:, 0], t[:, 0]))
    for name, each in expected.items():
        assert_near(actual[name], each, 6 * epsilon(letter) * np.maximum(abs(each), 1), name)
    below = {f"mat{n}_invert" for n in "234"} | {f"orthonormalize_{n}" for n in "234"}
    assert set(slot_names(letter)) - set(expected) == below | {
        "quat_of_mat4",
        "quat_is_negation_of",
    }


def every_scale(letter, count):
    limits = np.finfo(ENTRIES[letter])
    return (
        WIDE(2) ** np.linspace(limits.minexp - limits.nmant + 2, limits.maxexp - 2, count).round()
    )


@each_size
def test_lengths_and_directions_hold_at_every_scale(letter, n):
    a = rounded(
        letter, (draw(letter, COUNT, n, 2) / 4 + 0.7) * every_scale(letter, COUNT)[:, None, None]
    )
    actual, (u, v), eps = results(letter, rows(letter, a)), a.transpose(2, 0, 1), epsilon(letter)
    least = np.finfo(ENTRIES[letter]).smallest_subnormal
    assert_near(actual[f"vec{n}_magnitude"], norm(u), 1.5 * eps * norm(u) + least)
    assert_near(actual[f"vec{n}_distance"], norm(u - v), 2 * eps * norm(u - v) + least)
    assert_near(actual[f"vec{n}_normalize"], unit(u), 2 * eps)
    assert_near(actual[f"vec{n}_angle"], angle(unit(u), unit(v)), 4 * eps)
    if n == 4:
        assert_near(actual["quat_to_mat4"], affine(rotation(u)), 6 * eps)


def test_an_axis_normalises_exactly(letter):
    a = np.zeros((COUNT, 3, 1))
    a[:, 2, 0] = -np.arange(1, COUNT + 1) / 7
    assert (results(letter, rows(letter, a))["vec3_normalize"][:, :3] == [0, 0, -1]).all()


def test_zero_is_its_own_direction_and_no_rotation(letter):
    got = of_vectors(letter, [0, 0, 0, 0], [0, 0, 0, 1], s=1, t=0.5)
    for name in "vec2_normalize", "vec4_normalize", "quat_normalize", "vec3_magnitude":
        assert not got[name].any()
    for name in "vec2_angle", "quat_angle", "quat_slerp", "quat_rotate", "quat_to_mat4":
        assert np.isnan(got[name][0]), name
    assert_refused(got["quat_invert"][None], 4)
    assert list(got["quat_of_axis_angle"][:4]) == [0, 0, 0, 1]
    assert list(got["mat3_of_axis_angle"][:9]) == list(np.eye(3).flat)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_what_is_not_finite_is_never_hidden(letter, bad):
    got = of_vectors(letter, [1, bad, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1])
    for name in "vec2_normalize", "vec3_magnitude", "vec4_angle", "quat_slerp", "mat4_determinant":
        assert not np.isfinite(got[name][0]), name
    for name in "mat2_invert", "mat3_invert", "mat4_invert", "orthonormalize_3", "quat_invert":
        assert_refused(got[name][None], 4)


def test_the_quaternion_dot_counts_each_component_once(letter):
    got = of_vectors(letter, [1, 2, 4, 10], [1, 10, 100, 1000])
    assert (got["quat_dot"][0], got["quat_magnitude"][0]) == (10421, 11)


def test_angles_are_accurate_near_zero_and_pi(letter):
    assert of_vectors(letter, [2, 0], [2, 0])["vec2_angle"][0] == 0
    assert of_vectors(letter, [2, 0], [-3, 0])["vec2_angle"][0] == ENTRIES[letter](np.pi)
    assert of_vectors(letter, [2, 0], [1, 1e-30])["vec2_angle"][0] == pytest.approx(1e-30, 1e-6, 0)


def test_interpolation_is_exact_at_its_ends_and_between_equals(letter):
    a = draw(letter, COUNT, 4, 2) * WIDE(2) ** np.array([20, 0])
    for t, column in (0, 0), (1, 1):
        assert_near(results(letter, rows(letter, a, t=t))["vec4_lerp"], a[:, :, column], 0)
    same = rows(letter, a[:, :, [0, 0]], t=draw(letter, COUNT, seed=2))
    assert_near(results(letter, same)["vec4_lerp"], a[:, :, 0], 0)


def test_a_cross_product_survives_cancellation(letter):
    u = rounded(letter, draw("f", COUNT, 3) * 2**23).round()
    a = np.stack([u, u + np.sign(draw(letter, COUNT, 3, seed=2))], axis=2)
    expected = np.cross(a[:, :, 0], a[:, :, 1])
    actual = results(letter, rows(letter, a))["vec3_cross"]
    assert_near(actual, expected, epsilon(letter) * abs(expected))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_quaternion_and_its_negation_are_one_rotation(letter, sign):
    q = np.array([1, -2, 4, 10])
    got = of_vectors(letter, q, sign * q, t=0.3)
    assert (got["quat_angle"][0], got["quat_is_negation_of"][0]) == (0, sign < 0)
    assert_near(got["quat_slerp"][None], q[None] / WIDE(11), 2 * epsilon(letter))


def test_rotations_are_right_handed_and_xyzw(letter):
    got = of_vectors(letter, [0, 0, 1, 1], [0, 0, 0, 1], [1, 0, 0, 0])
    assert list(got["quat_rotate"][:3]) == [0, 1, 0]
    assert list(of_vectors(letter, [1, 0, 0, 0], [0, 1, 0, 0])["quat_multiply"][:4]) == [0, 0, 1, 0]


def test_a_matrix_gives_back_its_quaternion(letter):
    q = draw(letter, COUNT, 4)
    q[::2, 3] *= 1e-3  # nearly half turns
    q = unit(q) * np.sign(q[:, 3:])
    actual = results(
        letter, rows(letter, 0 * q[:, :, None], affine(rotation(q) * [1, 300, 1e-9], 5))
    )
    assert_near(actual["quat_of_mat4"], q, 3 * epsilon(letter))
    half_turns = affine(2 * np.eye(3)[:, None] * np.eye(3) - np.eye(3))
    actual = results(letter, rows(letter, half_turns, half_turns))
    assert_near(actual["quat_of_mat4"], np.eye(4)[:3], 0)


def test_what_is_no_rotation_has_no_quaternion(letter):
    shear = [[1, 1, 0], [0, 1, 0], [0, 0, 1]]
    a = affine(np.array([np.diag([1, 1, -1]), np.diag([1, 0, 1]), np.zeros((3, 3)), shear]))
    assert np.isnan(results(letter, rows(letter, a, a))["quat_of_mat4"][:, :4]).all()


@each_size
def test_inverses_are_as_accurate_as_the_matrix_allows(letter, n):
    a = draw(letter, COUNT, n, n)
    slot, expected = results(letter, rows(letter, a))[f"mat{n}_invert"], inverse(a)
    size = norm(norm(expected))
    assert slot[:, -1].all()
    assert_near(slot, expected, (2 * epsilon(letter) * norm(norm(a)) * size**2)[:, None, None])


@each_size
def test_scaling_rows_and_columns_does_not_make_a_matrix_singular(letter, n):
    a, random = draw(letter, COUNT, n, n), np.random.default_rng(2)
    reach = np.finfo(ENTRIES[letter]).maxexp // 8
    scales = WIDE(2) ** (
        random.integers(-reach, reach, (COUNT, n, 1))
        + random.integers(-5 * reach, 5 * reach, (COUNT, 1, n))
    )
    plain, scaled = (results(letter, rows(letter, each)) for each in (a, a * scales))
    assert scaled[f"mat{n}_invert"][:, -1].all()
    expected = value(plain[f"mat{n}_invert"], (n, n)) / scales.transpose(0, 2, 1)
    assert_near(scaled[f"mat{n}_invert"], expected, 0)
    with np.errstate(over="ignore"):
        volume = plain[f"mat{n}_determinant"][:, 0] * scales[:, range(n), range(n)].prod(1)
        np.testing.assert_array_equal(scaled[f"mat{n}_determinant"][:, 0], rounded(letter, volume))


def test_a_far_translation_inverts(letter):
    a = rounded(letter, affine(rotation(draw(letter, COUNT, 4)), draw(letter, COUNT, 3) * 1e30))
    back = inverse(a[:, :3, :3])
    bound = 8 * epsilon(letter) * np.array([1, 1, 1, 1e30])
    actual = results(letter, rows(letter, a))["mat4_invert"]
    assert_near(actual, affine(back, -apply(back, a[:, :3, 3])), bound)


def test_an_inverse_that_overflows_is_refused(letter):
    tiny = np.eye(4)[None] * np.finfo(ENTRIES[letter]).smallest_subnormal
    assert_refused(results(letter, rows(letter, tiny))["mat4_invert"], 16)


@each_size
def test_dependent_columns_are_reported(letter, n):
    """They are exactly dependent, with so many digits that every product is rounded."""
    random, digits = np.random.default_rng(4), np.finfo(ENTRIES[letter]).nmant - 4
    free = random.integers(-(2**digits), 2**digits, (COUNT, n, n - 1))
    free[::2, :, -1] = free[::2, :, 0] + random.integers(-999, 999, (COUNT // 2, n))
    a = np.concatenate([free, free @ random.integers(-3, 4, (COUNT, n - 1, 1))], axis=2)
    for each in a, a.transpose(0, 2, 1), a[:, :, ::-1]:
        actual = results(letter, rows(letter, each))
        assert_refused(actual[f"mat{n}_invert"], n * n)
        assert_refused(actual[f"orthonormalize_{n}"], n * n)


@each_size
def test_a_basis_is_orthonormal_and_spans_its_vectors_in_order(letter, n):
    a = draw(letter, COUNT, n, n)
    a[0] = np.eye(n) * np.sqrt(epsilon(letter)) / 2  # Läuchli's: classical Gram-Schmidt fails it
    a[0, 0] = 1
    a = rounded(letter, a)
    slot = results(letter, rows(letter, a))[f"orthonormalize_{n}"]
    basis = value(slot, (n, n))
    triangle = basis.transpose(0, 2, 1) @ a
    assert slot[:, -1].all()
    assert abs(basis.transpose(0, 2, 1) @ basis - np.eye(n)).max() <= 4 * epsilon(letter)
    assert abs(np.tril(triangle, -1)).max() <= 4 * epsilon(letter)
    assert (triangle[:, range(n), range(n)] > 0).all()
