// A snug index as the nearest-neighbour structure of an OMPL planner in SE(3):
//
//     planner.setNearestNeighbors<SnugNeighbors>();
//
// It suits planners whose elements point to something with a `state`, as those of the RRT family
// do. It measures what SE3StateSpace does with its default weights, and calls no distance function.
#ifndef SNUG_NEIGHBORS_HPP
#define SNUG_NEIGHBORS_HPP

#include <ompl/base/spaces/SE3StateSpace.h>
#include <ompl/datastructures/NearestNeighbors.h>
#include <ompl/util/Exception.h>
#include <snug/snug.h>

#include <algorithm>
#include <array>
#include <memory>

template <class Element> class SnugNeighbors : public ompl::NearestNeighbors<Element> {
  public:
    using Elements = std::vector<Element>;
    using ompl::NearestNeighbors<Element>::add;

    SnugNeighbors() {
        snug_index_options options{};
        options.metric = SNUG_SE3;
        options.weight = 0.5; // OMPL measures half the angle
        snug_index *made;
        check(snug_index_new(nullptr, &options, &made));
        index.reset(made);
    }

    void add(const Element &element) override {
        check(snug_index_insert(index.get(), poseOf(element).data(), nullptr));
        elements.push_back(element);
    }

    bool remove(const Element &element) override {
        for (const int64_t row : rowsWithin(element, 0))
            if (elements[row] == element) return snug_index_remove(index.get(), row) == SNUG_OK;
        return false;
    }

    void clear() override {
        snug_index_clear(index.get());
        elements.clear();
    }

    Element nearest(const Element &query) const override {
        Elements near;
        nearestK(query, 1, near);
        if (near.empty()) throw ompl::Exception("there is no nearest element");
        return near[0];
    }

    void nearestK(const Element &query, std::size_t k, Elements &near) const override {
        std::vector<int64_t> rows(std::min(k, size()));
        check(snug_index_nearest_one(index.get(), poseOf(query).data(), rows.size(), nullptr,
                                     rows.data(), nullptr, nullptr));
        near = elementsAt(rows);
    }

    void nearestR(const Element &query, double radius, Elements &near) const override {
        near = elementsAt(rowsWithin(query, radius));
    }

    void list(Elements &all) const override {
        all.clear();
        for (int64_t row = 0; row < snug_index_rows(index.get()); row++)
            if (snug_index_contains(index.get(), row)) all.push_back(elements[row]);
    }

    std::size_t size() const override { return snug_index_count(index.get()); }
    bool reportsSortedResults() const override { return true; }

  private:
    std::unique_ptr<snug_index, void (*)(snug_index *)> index{nullptr, snug_index_release};
    Elements elements; // by their numbers in the index

    static void check(snug_status status) {
        if (status != SNUG_OK) throw ompl::Exception(snug_error());
    }

    static std::array<double, 7> poseOf(const Element &element) {
        const auto &pose = *element->state->template as<ompl::base::SE3StateSpace::StateType>();
        const auto &q = pose.rotation();
        return {pose.getX(), pose.getY(), pose.getZ(), q.x, q.y, q.z, q.w};
    }

    std::vector<int64_t> rowsWithin(const Element &query, double radius) const {
        std::vector<int64_t> rows;
        int64_t found = 256; // a guess; the search is repeated if there are more
        do {
            rows.resize(found);
            check(snug_index_within_one(index.get(), poseOf(query).data(), radius, found, nullptr,
                                        rows.data(), nullptr, &found));
        } while (found > int64_t(rows.size()));
        rows.resize(found);
        return rows;
    }

    Elements elementsAt(const std::vector<int64_t> &rows) const {
        Elements found;
        for (const int64_t row : rows) found.push_back(elements[row]);
        return found;
    }
};

#endif
