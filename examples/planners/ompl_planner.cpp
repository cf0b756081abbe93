// OMPL's RRT* takes a rod through a round window, with snug finding its neighbours:
//
//     ompl_planner [snug|linear] [nearest|radius]
//
// It prints the path, a pose to a line. OMPL's own linear search gives the same one.
#include "snug_neighbors.hpp"

#include <ompl/datastructures/NearestNeighborsLinear.h>
#include <ompl/geometric/planners/rrt/RRTstar.h>

#include <cmath>
#include <iostream>

namespace ob = ompl::base;
namespace og = ompl::geometric;
using Pose = ob::SE3StateSpace::StateType;

// The rod is 2 long and lies along its own z axis. The wall is at x = 0, and is 0.4 thick.
static bool isFree(const ob::State *state) {
    const Pose &pose = *state->as<Pose>();
    const auto &q = pose.rotation();
    for (int step = -10; step <= 10; step++) {
        const double along = step / 10.0;
        const double x = pose.getX() + along * 2 * (q.x * q.z + q.w * q.y);
        const double y = pose.getY() + along * 2 * (q.y * q.z - q.w * q.x);
        const double z = pose.getZ() + along * (1 - 2 * (q.x * q.x + q.y * q.y));
        if (std::abs(x) < 0.2 && std::hypot(y, z) > 0.8) return false;
    }
    return true;
}

static ob::ScopedState<> uprightAt(const ob::StateSpacePtr &space, double x) {
    ob::ScopedState<> state(space);
    state = {x, 0, 0, 0, 0, 0, 1};
    return state;
}

int main(int argc, char **argv) {
    const bool usesSnug = argc < 2 || argv[1] != std::string("linear");
    const bool usesRadius = argc > 2 && argv[2] == std::string("radius");
    ompl::msg::setLogLevel(ompl::msg::LOG_WARN);
    ompl::RNG::setSeed(1);

    const auto space = std::make_shared<ob::SE3StateSpace>();
    ob::RealVectorBounds bounds(3);
    bounds.setLow(-2);
    bounds.setHigh(2);
    space->setBounds(bounds);
    const auto world = std::make_shared<ob::SpaceInformation>(space);
    world->setStateValidityChecker(isFree);
    world->setup();
    const auto problem = std::make_shared<ob::ProblemDefinition>(world);
    problem->setStartAndGoalStates(uprightAt(space, -1.5), uprightAt(space, 1.5));

    og::RRTstar planner(world);
    planner.setProblemDefinition(problem);
    planner.setKNearest(!usesRadius);
    planner.setTreePruning(true);
    if (usesSnug)
        planner.setNearestNeighbors<SnugNeighbors>();
    else
        planner.setNearestNeighbors<ompl::NearestNeighborsLinear>();

    const ob::PlannerTerminationCondition isDone([&] { return planner.numIterations() >= 1000; });
    if (planner.solve(isDone) != ob::PlannerStatus::EXACT_SOLUTION) {
        std::cerr << "no path was found\n";
        return 1;
    }
    problem->getSolutionPath()->as<og::PathGeometric>()->printAsMatrix(std::cout);
}
