"""The example programs for trajectories and meshes."""

import subprocess

import numpy as np
import pytest
from poses import angles, lengths, trajectory


@pytest.fixture
def run(build_dir, tmp_path):
    def example(name, *words, status=0):
        command = [build_dir / name, *map(str, words)]
        result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
        assert result.returncode == status, result.stderr
        return result

    return example


def laps(count):
    """One and a half laps of a circle of radius 10, facing ahead, with a slow climb."""
    turn = np.linspace(0, 3 * np.pi, count)
    zero = np.zeros(count)
    return np.c_[
        10 * np.sin(turn),
        10 - 10 * np.cos(turn),
        turn / 50,
        zero,
        zero,
        np.sin(turn / 2),
        np.cos(turn / 2),
    ]


@pytest.mark.parametrize("layout", ["tum", "kitti", "euroc"])
def test_loop_closure(run, tmp_path, layout):
    poses = laps(200)
    (tmp_path / "run.txt").write_text(trajectory(layout, poses))
    header, *lines = run("loop_closure", "run.txt", layout, 0.6, 5).stdout.splitlines()

    travelled = np.r_[0, np.linalg.norm(np.diff(poses[:, :3], axis=0), axis=1).cumsum()]
    distances = lengths(poses[:, :3], poses[:, :3]) + angles(poses[:, 3:], poses[:, 3:])
    distances[travelled[:, None] - travelled < 5] = np.inf
    expected = np.c_[np.arange(200), distances.argmin(1), distances.min(1)]
    assert header == "pose\tearlier\tdistance"
    assert len(lines) == 68  # the last half lap, and the step before it
    np.testing.assert_allclose(np.loadtxt(lines), expected[expected[:, 2] <= 0.6], atol=1e-6)


def test_loop_closure_says_what_is_wrong(run, tmp_path):
    (tmp_path / "run.txt").write_text(trajectory("tum", laps(5)))
    assert "kitti layout" in run("loop_closure", "run.txt", "kitti", 1, 1, status=1).stderr
    assert "above 0" in run("loop_closure", "run.txt", "tum", 1, "far", status=2).stderr
    assert "usage" in run("loop_closure", status=2).stderr


def ring(around=48, across=24):
    """A torus about z, as points, their true normals and triangles."""
    u, v = (each.ravel() for each in np.indices((around, across)))
    turn, twist = 2 * np.pi * u / around, 2 * np.pi * v / across
    spokes = np.c_[np.cos(turn), np.sin(turn), 0 * turn]
    normals = spokes * np.cos(twist)[:, None] + np.outer(np.sin(twist), [0, 0, 1])
    a, b, c, d = (
        (u + du) % around * across + (v + dv) % across
        for du, dv in [(0, 0), (1, 0), (1, 1), (0, 1)]
    )
    return 3 * spokes + normals, normals, np.r_[np.c_[a, b, c], np.c_[a, c, d]]


def test_packed_mesh(run, snug, tmp_path):
    points, normals, faces = ring()
    np.savez(tmp_path / "in.npz", position=points + [100, 0, -7], faces=faces)
    snug("convert", "in.npz", "in.ply")
    report = run("packed_mesh", "in.ply", "out.ply").stdout
    assert "packed 1152 vertices in 12 bytes" in report and "could not enlarge" in report

    snug("convert", "out.ply", "out.npz")
    found = np.load(tmp_path / "out.npz")
    cos, sin = np.cos(0.5), np.sin(0.5)
    matrix = np.diag([1, 0.5, 1]) @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
    normals = normals @ np.linalg.inv(matrix)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    np.testing.assert_allclose(found["position"], points * 0.999 / 4 @ matrix.T, atol=1.3 / 32767)
    np.testing.assert_allclose(found["normal"], normals, atol=0.04)
    np.testing.assert_array_equal(found["faces"], faces)
    for name, steps in {"position": 32767, "normal": 511}.items():
        np.testing.assert_allclose(found[name] * steps, np.round(found[name] * steps), atol=0.01)


def test_packed_mesh_says_what_is_wrong(run, snug, tmp_path):
    for faces, message in ([[0, 1, 3]], "not there"), ([[0, 1, 2, 0]], "must be triangles"):
        np.savez(tmp_path / "in.npz", position=np.eye(3), faces=faces)
        snug("convert", "in.npz", "in.ply")
        assert message in run("packed_mesh", "in.ply", "out.ply", status=1).stderr
