"""TUM, KITTI and EuRoC trajectories."""

import gzip
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from poses import matrices, nanoseconds, random_poses, trajectory

SAMPLES = Path(__file__).resolve().parents[3] / "shared/data/geometry"
POSES = random_poses(1, 40)
POSES[:4, 3:] = np.eye(4)  # half turns, where w is 0


@pytest.fixture
def read(snug, tmp_path):
    def tensors(layout, text, *options):
        (tmp_path / "in.txt").write_bytes(text.encode())
        snug("convert", "in.txt", "out.npz", "--trajectory", layout, *options)
        return dict(np.load(tmp_path / "out.npz"))

    return tensors


@pytest.mark.parametrize("layout", ["tum", "euroc"])
def test_poses_are_xyz_then_xyzw_and_times_are_exact(snug, read, tmp_path, layout):
    found = read(layout, trajectory(layout, POSES))
    np.testing.assert_array_equal(found["pose"], POSES, strict=True)
    assert found["nanoseconds"].tolist() == nanoseconds(40)
    assert found["time"].tolist() == [time / 10**9 for time in nanoseconds(40)]
    for name, columns in {"position": POSES[:, :3], "rotation": POSES[:, 3:]}.items():
        snug("convert", f"in.txt:{name}", "part.npy", "--trajectory", layout)
        np.testing.assert_array_equal(np.load(tmp_path / "part.npy"), columns)

    narrow = read(layout, trajectory(layout, POSES), "--as", "f32")
    np.testing.assert_array_equal(narrow["pose"], POSES.astype(np.float32), strict=True)
    np.testing.assert_array_equal(narrow["time"], found["time"], strict=True)


def test_euroc_may_have_a_velocity_and_biases(read):
    found = read("euroc", trajectory("euroc", POSES))
    extras = [found[name][-1] for name in ("velocity", "gyroscope_bias", "accelerometer_bias")]
    assert np.concatenate(extras).tolist() == list(range(9))
    short = read("euroc", "t,x,y,z,qw,qx,qy,qz\n,,,\n5, 1, 2, 3, 4, 5, 6, 7,\n")
    assert list(short) == ["pose", "time", "nanoseconds"]
    assert short["pose"].tolist() == [[1, 2, 3, 5, 6, 7, 4]]


def test_kitti_matrices_become_quaternions(read):
    found = read("kitti", trajectory("kitti", POSES))
    assert list(found) == ["pose", "matrix", "planar"]
    np.testing.assert_array_equal(found["pose"][:, :3], POSES[:, :3])
    np.testing.assert_allclose(abs((found["pose"] * POSES)[:, 3:].sum(1)), 1, atol=1e-14)
    np.testing.assert_array_equal(
        found["matrix"], np.dstack([matrices(POSES[:, 3:]), POSES[:, :3]])
    )
    # Five ahead and two to the left, facing left: the camera's x is then the first pose's z.
    left = read("kitti", "0 0 -1 -2  0 1 0 9  1 0 0 5")
    np.testing.assert_allclose(left["planar"], [[5, 2, np.pi / 2]])


@pytest.mark.parametrize(
    "time",
    ["1.305031098665899992e+09", "12", "-0.0000000015", "0.9999999996", "4e-11", "0", "5e-10"],
)
def test_seconds_are_rounded_to_nanoseconds_from_their_digits(read, time):
    exact = (Decimal(time) * 10**9).to_integral_value("ROUND_HALF_UP")
    assert read("tum", f"{time} 0 0 0 0 0 0 1")["nanoseconds"].tolist() == [exact]


def test_times_too_large_for_seconds_are_kept_as_they_are(read):
    found = read("tum", "1403636579763555585.000000 0 0 0 0 0 0 1")
    assert list(found) == ["pose", "time"]
    assert found["time"].tolist() == [1403636579763555585]


def test_text_may_be_laid_out_freely(snug, read, tmp_path):
    text = trajectory("tum", POSES)
    for arguments in (
        ["\ufeff" + text.replace("\n", " \r\n\r\n").replace(" ", "\t ")],
        [text.replace("# time, pose", "t x y z qx qy qz qw").rstrip()],
        [text.replace(" ", ";").replace(".", ","), "--delimiter", ";", "--decimal", ","],
    ):
        np.testing.assert_array_equal(read("tum", *arguments)["pose"], POSES)
    (tmp_path / "run.gz").write_bytes(gzip.compress(text.encode()))
    assert "pose\tf64\t40x7" in snug("info", "run.gz", "--trajectory", "tum").stdout


@pytest.mark.parametrize(
    ("layout", "text", "message"),
    [
        ("tum", trajectory("kitti", POSES), "line 1: it has 12 columns, but the tum layout is 8"),
        ("tum", trajectory("euroc", POSES), "line 2: it has 1 column, but"),
        ("kitti", trajectory("tum", POSES), "line 2: it has 8 columns, but the kitti layout is 12"),
        ("euroc", trajectory("tum", POSES).replace(" ", ","), "line 2: the time is not whole"),
        ("euroc", trajectory("euroc", POSES) + "1,0,0,0,1,0,0,0", "the first pose has 17"),
        ("euroc", "1,0,,0,1,0,0,0", "'' is not a number"),
        ("tum", "1 0 0 0 0 0 0 1\n\n2 0 0 0 0 0", "line 3: it has 6 columns"),
        ("tum", "1 0 1,234 0 0 0 0 1", "'1,234' is not a number"),
        ("tum", "1 0 1e999 0 0 0 0 1", "1e999 does not fit f64"),
        ("tum", "1 0 0 0 0 0 0 1\na b c d e f g h", "line 2: 'a' is not a number"),
        ("tum", "# nothing\n", "holds no poses"),
        (
            "kitti",
            "1 0 0 0 1 0 0 0 1 5 6 7",
            "line 1: the left 3x3 of its matrix is not a rotation",
        ),
        ("kitti", "1 0 0 0 0 1 0 0 0 0 -1 0", "not a rotation"),
    ],
    ids=lambda value: value[:20],
)
def test_another_layout_is_refused_with_its_line(snug, tmp_path, layout, text, message):
    (tmp_path / "in.txt").write_text(text)
    assert message in snug("info", "in.txt", "--trajectory", layout, status=1).stderr


def test_bad_options(snug, tmp_path):
    (tmp_path / "in.txt").write_text("1 0 1e39 0 0 0 0 1")
    assert "tum, kitti and euroc" in snug("info", "in.txt", "--trajectory", "ros", status=2).stderr
    for kind, message in {"u8": "f32 or f64", "f32": "1e39 does not fit f32"}.items():
        assert (
            message in snug("info", "in.txt", "--trajectory", "tum", "--as", kind, status=1).stderr
        )


@pytest.mark.skipif(not SAMPLES.exists(), reason="the shared samples are absent")
def test_real_trajectories(read):
    path = SAMPLES / "tum_fr1_xyz_groundtruth.txt"
    found = read("tum", path.read_text())
    np.testing.assert_array_equal(np.c_[found["time"], found["pose"]], np.loadtxt(path))

    path = SAMPLES / "euroc_v1_02_groundtruth.csv"
    found = read("euroc", path.read_text())
    times = np.loadtxt(path, np.int64, delimiter=",", usecols=0)
    np.testing.assert_array_equal(found["nanoseconds"], times)
    poses = np.loadtxt(path, delimiter=",", usecols=[1, 2, 3, 5, 6, 7, 4])
    np.testing.assert_array_equal(found["pose"], poses)

    path = SAMPLES / "kitti_00_poses.txt"
    found = read("kitti", path.read_text())
    turns = np.loadtxt(path).reshape(-1, 3, 4)[..., :3]
    np.testing.assert_allclose(matrices(found["pose"][:, 3:]), turns, atol=1e-6)
    steps, headings = np.diff(found["planar"][:, :2], axis=0), found["planar"][:-1, 2]
    driving = np.hypot(*steps.T) > 0.5
    ahead = np.cos(np.arctan2(steps[:, 1], steps[:, 0]) - headings)
    assert np.percentile(ahead[driving], 1) > 0.95
