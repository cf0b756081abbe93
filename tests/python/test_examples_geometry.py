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
