"""The examples in examples/planners, judged by what they print."""

import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

SVG = {"": "http://www.w3.org/2000/svg"}


def run(program, *arguments):
    return subprocess.run([program, *arguments], check=True, capture_output=True, text=True)


def edges_of(picture, group):
    """Each is an array of points, as complex numbers."""
    lines = picture.findall(f".//g[@id='{group}']/polyline", SVG)
    pairs = [[point.split(",") for point in line.get("points").split()] for line in lines]
    return [np.array(points, float) @ [1, 1j] for points in pairs]


def test_the_dubins_car_drives_a_short_route_round_the_rocks(build_dir):
    result = run(build_dir / "dubins_rrt_star")
    picture = ElementTree.fromstring(result.stdout)
    tree, route = edges_of(picture, "tree"), edges_of(picture, "route")[::-1]
    start, goal = 1.5 + 1.5j, 18 + 10j
    assert len(tree) == 2499
    assert {edge[0] for edge in tree} <= {start, *(edge[-1] for edge in tree)}
    rocks = picture.findall(".//circle", SVG)
    assert len(rocks) == 6
    for rock in rocks:
        x, y, radius = (float(rock.get(name)) for name in ("cx", "cy", "r"))
        assert abs(np.concatenate(tree) - complex(x, y)).min() > radius - 0.01

    points = np.concatenate([[route[0][0]], *(edge[1:] for edge in route)])
    assert (points[0], points[-1]) == (start, goal)
    steps = np.diff(points)
    headings = np.concatenate([[1j], steps, [-1]])  # it leaves to the north and arrives westward
    turns = abs(np.angle(headings[1:] / headings[:-1]))
    assert turns.max() < 0.13  # steps are at most 0.1 radii, and points have three decimals
    length = abs(steps).sum()
    assert length == pytest.approx(float(result.stderr.split()[-2]), abs=0.02)
    assert length < 1.3 * abs(goal - start)


@pytest.mark.parametrize("neighbours", ["nearest", "radius"])
def test_ompl_plans_the_same_path_with_snug_as_with_its_own_search(build_dir, neighbours):
    program = build_dir / "ompl_planner"
    if not program.exists():
        pytest.skip("ompl_planner needs OMPL, and a build without sanitizers")
    printed = run(program, "snug", neighbours).stdout
    assert printed == run(program, "linear", neighbours).stdout
    path = np.loadtxt(printed.splitlines())
    assert path[[0, -1]].tolist() == [[-1.5, 0, 0, 0, 0, 0, 1], [1.5, 0, 0, 0, 0, 0, 1]]
    assert abs(path[:, 3:5]).max() > 0.1  # the rod does not fit upright


def test_the_ompl_adapter_adds_removes_and_lists_as_ompl_does(build_dir):
    program = build_dir / "ompl_neighbors_check"
    if not program.exists():
        pytest.skip("ompl_neighbors_check needs OMPL, and a build without sanitizers")
    removed, absent = map(int, run(program).stdout.split())
    assert removed > 100
    assert absent > 100
