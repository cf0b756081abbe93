"""snug knn under the metrics for poses."""

import numpy as np
import pytest
from poses import angles, lengths, random_poses, trajectory

ROWS, QUERIES = random_poses(2, 300), random_poses(3, 6)
ROWS[::2, 3:] *= -3  # neither the sign nor the length matters
SPACE = lengths(QUERIES[:, :3], ROWS[:, :3])
TURN = angles(QUERIES[:, 3:], ROWS[:, 3:])
PLANAR_ROWS, PLANAR_QUERIES = 4 * ROWS[:, :3], 4 * QUERIES[:, :3]
PLANE = lengths(PLANAR_QUERIES[:, :2], PLANAR_ROWS[:, :2])
GAPS = abs(PLANAR_QUERIES[:, None] - PLANAR_ROWS)


def wrapped(gaps, period=2 * np.pi):
    return np.minimum(gaps % period, period - gaps % period)


def dubins(starts, goals, radius):
    """The least of the six words' closed forms, for each start and goal."""
    dx, dy = np.moveaxis(goals[:, :2] - starts[:, None, :2], 2, 0)
    d, line = np.hypot(dx, dy) / radius, np.arctan2(dy, dx)
    words, full = [], 2 * np.pi
    for side in 1, -1:  # a word that starts to the right mirrors one that starts to the left
        a, b = side * (starts[:, None, 2] - line), side * (goals[:, 2] - line)
        x, y = d + np.sin(a) - np.sin(b), np.cos(b) - np.cos(a)
        bearing = np.arctan2(y, x)
        words.append((bearing - a) % full + np.hypot(x, y) + (b - bearing) % full)
        with np.errstate(invalid="ignore"):
            middle = full - np.arccos(1 - (x * x + y * y) / 8)
            first = (bearing - a + middle / 2) % full
            words.append(first + middle + (b - a - first + middle) % full)
            x, y = d + np.sin(a) + np.sin(b), -np.cos(a) - np.cos(b)
            straight = np.sqrt(x * x + y * y - 4)
        bearing = np.arctan2(y, x) + np.arctan2(2, straight)
        words.append((bearing - a) % full + straight + (bearing - b) % full)
    return radius * np.nanmin(words, axis=0)


JOINTS = np.dstack([wrapped(GAPS[..., 0], 3), wrapped(GAPS[..., 1], 5), GAPS[..., 2]]) * [2, 0, 0.5]
HEADING = wrapped(GAPS[..., 2])
CASES = {
    "pose se3": SPACE + TURN,
    "pose se3 --weight 0.5": SPACE + TURN / 2,
    "pose se3 --weight 0": SPACE,
    "pose se3-pseudo --weight 3": SPACE**2 + 3 * np.sin(TURN / 2) ** 2,
    "rotation so3": TURN,
    "rotation so3-pseudo": 1 - np.cos(TURN / 2),
    "planar se2 --weight 2": PLANE + 2 * HEADING,
    "planar se2-pseudo --weight 2": PLANE**2 + 2 * HEADING**2,
    "planar torus": np.linalg.norm(wrapped(GAPS), axis=2),
    "planar torus --weights 2,0,.5 --periods 3,5,inf": np.linalg.norm(JOINTS, axis=2),
    "planar torus-l1 --weights 2,0,.5 --periods 3,5,inf": JOINTS.sum(2),
    "planar dubins-from": dubins(PLANAR_QUERIES, PLANAR_ROWS, 1),
    "planar dubins-to --turn-radius 2": dubins(PLANAR_ROWS, PLANAR_QUERIES, 2).T,
}


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    for name, poses, planar in ("rows", ROWS, PLANAR_ROWS), ("queries", QUERIES, PLANAR_QUERIES):
        np.savez(tmp_path / name, pose=poses, rotation=poses[:, 3:], planar=planar)


@pytest.fixture
def expect(snug, tmp_path):
    def check(command, distances, k=5):
        assert snug("knn", *command.split(), "-k", k, "-o", "out.npz").stderr == ""
        found, order = np.load(tmp_path / "out.npz"), distances.argsort(kind="stable")[:, :k]
        np.testing.assert_array_equal(found["index"], order)
        np.testing.assert_allclose(found["distance"], np.sort(distances)[:, :k], atol=1e-12)

    return check


def command_for(case):
    member, options = case.split(" ", 1)
    return f"rows.npz:{member} queries.npz:{member} --metric {options}"


@pytest.mark.parametrize("case", CASES)
def test_metrics(expect, case):
    expect(command_for(case), CASES[case])


@pytest.mark.parametrize("case", ["pose se3 --weight 0.5", "planar dubins-to --turn-radius 2"])
def test_metrics_on_opencl(snug, expect, case):
    if "opencl:0\tyes" not in snug("devices").stdout:
        pytest.skip("no OpenCL device is available")
    expect(command_for(case) + " --device opencl --first 200", CASES[case][:, :200])


def test_reeds_shepp_reverses_and_turns(expect, tmp_path):
    np.save(tmp_path / "goals.npy", [[-5, 0, 0], [2, 2, np.pi / 2], [0, 0, 1]])
    np.save(tmp_path / "start.npy", np.zeros(3))
    command = "goals.npy start.npy --metric reeds-shepp --turn-radius 2 --first 2"
    expect(command, np.array([[5, np.pi]]), k=2)


def test_only_the_first_rows(snug, expect, tmp_path):
    command = command_for("pose se3")
    expect(command + " --first 40", (SPACE + TURN)[:, :40])
    expect(command + " --first 4000", SPACE + TURN)
    expect("rows.npz:pose queries.npz:pose --first 40", lengths(QUERIES, ROWS[:40]))
    within = snug("knn", *command.split(), "--radius", 3, "--first", 40).stdout
    assert within.count("\n") - 1 == ((SPACE + TURN)[:, :40] <= 3).sum()
    np.save(tmp_path / "odd.npy", np.arange(300) % 2)
    few = snug("knn", *command.split(), "-k", 5, "--first", 3, "--mask", "odd.npy")
    assert few.stderr == ""
    assert [line.split()[2] for line in few.stdout.splitlines()[1:]] == ["1"] * 6


@pytest.mark.parametrize("layout", ["tum", "kitti", "euroc"])
def test_a_trajectory_gives_each_metric_its_columns(expect, tmp_path, layout):
    for name, poses in {"a": ROWS[:100], "b": ROWS[100:], "all": ROWS, "q": QUERIES}.items():
        (tmp_path / f"{name}.txt").write_text(trajectory(layout, poses))
    files = f"--trajectory {layout} a.txt b.txt q.txt"
    expect(files, SPACE)
    expect(files + " --metric so3", TURN)
    expect(files + " --metric se3", SPACE + TURN)
    expect(f"--trajectory {layout} all.txt queries.npz:pose --metric se3", SPACE + TURN)
    rerank = " --rerank all.txt --rerank-metric se3 --weight 2 --candidates 300"
    expect(files + rerank, SPACE + 2 * TURN)
    np.savetxt(tmp_path / "odd.txt", np.arange(300) % 2, "%d")
    expect(files + " --mask odd.txt", np.where(np.arange(300) % 2, SPACE, np.inf))


def test_only_kitti_has_a_heading(snug, expect, tmp_path):
    (tmp_path / "car.txt").write_text("1 0 0 0 0 1 0 0 0 0 1 0\n0 0 -1 -1 0 1 0 7 1 0 0 1\n")
    np.save(tmp_path / "start.npy", np.zeros(3))
    expect(
        "car.txt start.npy --trajectory kitti --metric dubins-from", np.array([[0, np.pi / 2]]), k=2
    )
    (tmp_path / "run.txt").write_text(trajectory("tum", ROWS))
    search = ["knn", "run.txt", "run.txt", "-k", 1, "--metric"]
    assert "no heading" in snug(*search, "se2", "--trajectory", "tum", status=1).stderr
    assert "add --trajectory" in snug(*search, "se3", status=1).stderr


@pytest.mark.parametrize(
    ("value", "message"), [(0, "4 has a zero quaternion"), (np.inf, "4 has the value inf")]
)
def test_a_bad_pose_is_refused_with_its_file_and_row(snug, tmp_path, value, message):
    bad = QUERIES.copy()
    bad[4, 3:] = value
    (tmp_path / "bad.txt").write_text(trajectory("tum", bad))
    good, options = "rows.npz:pose", ["-k", 1, "--metric", "se3", "--trajectory", "tum"]
    assert (
        f"bad.txt: row {message}" in snug("knn", good, "bad.txt", good, *options, status=1).stderr
    )
    assert f"bad.txt: query {message}" in snug("knn", good, "bad.txt", *options, status=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("l2 --weight 1", "--weight is for the metrics se3, se2"),
        ("so3 --weight 1", "not for so3"),
        ("torus --weight 1", "which takes --weights"),
        ("dubins-to --weight 1", "not for dubins-to"),
        ("se2 --turn-radius 1", "--turn-radius is for"),
        ("se3 --periods 1", "--periods is for"),
        ("l1 --weights 1", "--weights is for"),
        ("se3 --weight -1", "at least 0"),
        ("se3 --weight inf", "finite"),
        ("reeds-shepp --turn-radius 0", "above 0"),
        ("reeds-shepp --turn-radius -1", "above 0"),
        ("torus --weights 1,,2", "numbers between commas"),
        ("torus --weights 1,nan", "weight 1 is nan"),
        ("torus --periods 1,0", "period 1 is 0"),
        ("torus --weights 1,2 --periods 3", "--weights has 2 numbers, but --periods has 1"),
        ("se3 --first 0", "--first needs a whole number"),
        ("se3 -o out.ply", "PLY cannot hold neighbours"),
    ],
)
def test_bad_usage_is_found_before_any_file_is_read(snug, options, message):
    result = snug("knn", "absent", "absent", "-k", 1, "--metric", *options.split(), status=2)
    assert message in result.stderr
