// Puts SnugNeighbors and OMPL's linear search through the same random changes, and compares them.
// It prints how many removals found their element, and how many did not.
#include "snug_neighbors.hpp"

#include <ompl/datastructures/NearestNeighborsLinear.h>

#include <iostream>
#include <random>

namespace ob = ompl::base;

struct Motion {
    ob::State *state;
};
using Motions = std::vector<const Motion *>;

static void require(bool holds, const char *what) {
    if (!holds) throw ompl::Exception(std::string("they differ in ") + what);
}

// Twins tie, and OMPL does not say in which order.
static bool haveSameStates(const Motions &a, const Motions &b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const Motion *x, const Motion *y) { return x->state == y->state; });
}

static void compare(const ompl::NearestNeighbors<const Motion *> &ours,
                    const ompl::NearestNeighbors<const Motion *> &theirs, const Motion *query,
                    std::size_t k) {
    Motions found{query}, expected;
    require(ours.size() == theirs.size(), "size");
    ours.list(found), theirs.list(expected);
    require(found == expected, "list");
    ours.nearestK(query, k, found), theirs.nearestK(query, k, expected);
    require(haveSameStates(found, expected), "nearestK");
    ours.nearestR(query, 0.5 * k, found), theirs.nearestR(query, 0.5 * k, expected);
    require(haveSameStates(found, expected), "nearestR");
    if (ours.size() > 0)
        require(ours.nearest(query)->state == theirs.nearest(query)->state, "nearest");
}

int main() {
    ompl::RNG::setSeed(1);
    ob::SE3StateSpace space;
    ob::RealVectorBounds bounds(3);
    bounds.setHigh(1);
    space.setBounds(bounds);
    const auto sampler = space.allocDefaultStateSampler();
    std::vector<Motion> motions;
    for (int i = 0; i < 400; i++) {
        motions.insert(motions.end(), 2, {space.allocState()}); // twins, with one state
        sampler->sampleUniform(motions.back().state);
    }

    SnugNeighbors<const Motion *> ours;
    ompl::NearestNeighborsLinear<const Motion *> theirs;
    theirs.setDistanceFunction(
        [&](const Motion *a, const Motion *b) { return space.distance(a->state, b->state); });
    std::mt19937 random(1);
    int removed = 0, absent = 0;
    for (int step = 0; step < 2000; step++) {
        if (step == 1700) ours.clear(), theirs.clear();
        const Motion *motion = &motions[random() % motions.size()];
        if (step % 10 == 0) compare(ours, theirs, motion, step / 10 % 8);
        const bool was_there = theirs.remove(motion);
        require(ours.remove(motion) == was_there, "remove");
        ++(was_there ? removed : absent);
        if (!was_there) ours.add(motion), theirs.add(motion);
    }
    std::cout << removed << ' ' << absent << '\n';
}
