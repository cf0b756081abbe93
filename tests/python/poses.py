"""Random poses, their files in each layout, and distances worked out with NumPy."""

import numpy as np

START_NANOSECONDS = 1403715524907143169


def random_poses(seed, count):
    """Rows of xyz and a unit xyzw."""
    poses = np.random.default_rng(seed).normal(size=(count, 7))
    poses[:, 3:] /= np.linalg.norm(poses[:, 3:], axis=1, keepdims=True)
    return poses


def matrices(quaternions):
    """By Rodrigues' formula."""
    unit = quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
    cross = np.cross(np.eye(3), unit[:, None, :3])
    return np.eye(3) + 2 * unit[:, 3, None, None] * cross + 2 * cross @ cross


def angles(queries, rows):
    """Of the rotation from each query's quaternion to each row's."""
    turns = np.einsum("qji,rjk->qrik", matrices(queries), matrices(rows))
    sines = np.linalg.norm(turns - turns.swapaxes(2, 3), axis=(2, 3)) / np.sqrt(8)
    return np.arctan2(sines, (np.einsum("qrii->qr", turns) - 1) / 2)


def lengths(queries, rows):
    return np.linalg.norm(queries[:, None] - rows, axis=2)


def nanoseconds(count):
    return [START_NANOSECONDS + 50_000_001 * i for i in range(count)]


def trajectory(layout, poses):
    """The text of a file."""
    times = nanoseconds(len(poses))
    if layout == "kitti":
        rows = np.dstack([matrices(poses[:, 3:]), poses[:, :3]]).reshape(-1, 12)
        return "".join(" ".join(map(repr, row)) + "\n" for row in rows.tolist())
    if layout == "tum":
        rows = poses.tolist()
        stamps = [f"{time // 10**9}.{time % 10**9:09}" for time in times]
    else:
        rows = [row + list(range(9)) for row in poses[:, [0, 1, 2, 6, 3, 4, 5]].tolist()]
        stamps = map(str, times)
    delimiter = " " if layout == "tum" else ","
    lines = (
        delimiter.join([stamp, *map(repr, row)]) for stamp, row in zip(stamps, rows, strict=True)
    )
    return "# time, pose\n" + "\n".join(lines) + "\n"
