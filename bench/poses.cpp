// The contenders of poses.py behind one C interface. Each answers one query at a time.
#include <snug/snug.h>

#include <nanoflann.hpp>
#include <ompl/base/spaces/DubinsStateSpace.h>
#include <ompl/base/spaces/SE3StateSpace.h>
#include <ompl/config.h>
#include <ompl/datastructures/NearestNeighborsGNAT.h>
#include <ompl/datastructures/NearestNeighborsGNATNoThreadSafety.h>
#include <ompl/datastructures/NearestNeighborsLinear.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace {

constexpr int K = 10;

// Rows to insert, and then the queries. It outlives its contenders.
struct Table {
    const double *values;
    int64_t rows, dimensions;
    const double *row(int64_t number) const { return values + number * dimensions; }
};

struct Contender {
    virtual ~Contender() = default;
    virtual void insert(int64_t row) = 0;
    // Indexes the first rows at once, in place of inserts.
    virtual void build(int64_t rows) {
        for (int64_t row = 0; row < rows; row++) insert(row);
    }
    virtual void query(int64_t row, int64_t *nearest) = 0;
    virtual int64_t bytes() const { return 0; }
};

// ---- snug ----

void check(snug_status status) {
    if (status == SNUG_OK) return;
    std::fprintf(stderr, "poses: %s\n", snug_error());
    std::exit(1);
}

template <typename Real> class Snug : public Contender {
    static constexpr snug_type type = sizeof(Real) == 4 ? SNUG_F32 : SNUG_F64;
    Table table;
    std::vector<Real> stored;
    snug_index *index;

  public:
    Snug(Table rows, const char *metric) : table(rows), stored(rows.row(0), rows.row(rows.rows)) {
        snug_index_options options{};
        check(snug_metric_find(metric, &options.metric));
        options.type = type;
        if (options.metric == SNUG_SE3) options.weight = 0.5; // OMPL measures half the angle
        options.dimensions = table.dimensions;
        check(snug_index_new(nullptr, &options, &index));
    }
    ~Snug() override { snug_index_release(index); }
    void insert(int64_t row) override { check(snug_index_insert(index, table.row(row), nullptr)); }
    void build(int64_t rows) override {
        const int64_t shape[] = {rows, table.dimensions};
        snug_tensor *tensor;
        check(snug_tensor_wrap_const(stored.data(), type, 2, shape, &tensor));
        check(snug_index_append(index, tensor));
        check(snug_index_prepare(index, nullptr));
        snug_tensor_release(tensor);
    }
    void query(int64_t row, int64_t *nearest) override {
        double distances[K];
        check(
            snug_index_nearest_one(index, table.row(row), K, nullptr, nearest, distances, nullptr));
    }
    int64_t bytes() const override { return snug_index_bytes(index); }
};

// ---- OMPL, with its own spaces and default settings. States are made before any timing. ----

namespace ob = ompl::base;

template <template <typename> class Structure> class Ompl : public Contender {
    struct Motion {
        ob::State *state;
    };
    ob::StateSpacePtr space;
    std::vector<Motion> motions;
    Structure<Motion *> structure;
    std::vector<Motion *> found;

  public:
    explicit Ompl(Table table) {
        if (table.dimensions == 7)
            space = std::make_shared<ob::SE3StateSpace>();
        else
            space = std::make_shared<ob::DubinsStateSpace>();
        for (int64_t row = 0; row < table.rows; row++) {
            motions.push_back({space->allocState()});
            for (unsigned i = 0; i < table.dimensions; i++)
                *space->getValueAddressAtIndex(motions.back().state, i) = table.row(row)[i];
        }
        structure.setDistanceFunction([this](const Motion *a, const Motion *b) {
            return space->distance(a->state, b->state);
        });
    }
    ~Ompl() override {
        for (const Motion &motion : motions) space->freeState(motion.state);
    }
    void insert(int64_t row) override { structure.add(&motions[row]); }
    void query(int64_t row, int64_t *nearest) override {
        structure.nearestK(&motions[row], K, found);
        for (size_t i = 0; i < K; i++)
            nearest[i] = i < found.size() ? found[i] - motions.data() : -1;
    }
};

// ---- nanoflann's static tree, for three dimensions ----

template <typename Real> class Nanoflann : public Contender {
    struct Cloud {
        std::vector<Real> values;
        size_t count = 0;
        size_t kdtree_get_point_count() const { return count; }
        Real kdtree_get_pt(size_t row, size_t axis) const { return values[3 * row + axis]; }
        template <typename Box> bool kdtree_get_bbox(Box &) const { return false; }
    };
    using Tree =
        nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<Real, Cloud>, Cloud, 3>;
    Cloud cloud;
    Tree tree;

  public:
    Nanoflann(Table table, size_t leaf_rows)
        : cloud{{table.row(0), table.row(table.rows)}}, tree(3, cloud, {leaf_rows}) {}
    void insert(int64_t row) override { build(row + 1); }
    void build(int64_t rows) override {
        cloud.count = rows;
        tree.buildIndex();
    }
    void query(int64_t row, int64_t *nearest) override {
        uint32_t rows[K];
        Real distances[K];
        tree.knnSearch(&cloud.values[3 * row], K, rows, distances);
        std::copy(rows, rows + K, nearest);
    }
};

} // namespace

extern "C" {

const char *peer_versions() {
    static char text[80];
    std::snprintf(text, sizeof text, "OMPL %d.%d.%d, nanoflann %x", OMPL_MAJOR_VERSION,
                  OMPL_MINOR_VERSION, OMPL_PATCH_VERSION, NANOFLANN_VERSION);
    return text;
}

// `setting` is snug's metric, or the rows in nanoflann's leaves.
Contender *contender_new(const char *kind, const char *setting, const double *values, int64_t rows,
                         int64_t dimensions) {
    const Table table{values, rows, dimensions};
    const std::string name = kind;
    if (name == "snug f32") return new Snug<float>(table, setting);
    if (name == "snug f64") return new Snug<double>(table, setting);
    if (name == "nanoflann f32") return new Nanoflann<float>(table, std::stoul(setting));
    if (name == "nanoflann f64") return new Nanoflann<double>(table, std::stoul(setting));
    if (name == "GNAT") return new Ompl<ompl::NearestNeighborsGNAT>(table);
    if (name == "GNAT, no lock") return new Ompl<ompl::NearestNeighborsGNATNoThreadSafety>(table);
    return new Ompl<ompl::NearestNeighborsLinear>(table);
}

void contender_free(Contender *contender) { delete contender; }
int64_t contender_bytes(const Contender *contender) { return contender->bytes(); }
void contender_build(Contender *contender, int64_t rows) { contender->build(rows); }

void contender_insert(Contender *contender, int64_t from, int64_t to) {
    for (int64_t row = from; row < to; row++) contender->insert(row);
}

void contender_query(Contender *contender, int64_t from, int64_t to, int64_t (*nearest)[K]) {
    for (int64_t row = from; row < to; row++) contender->query(row, nearest[row - from]);
}

// Queries each row and then inserts it, and gives the seconds. A slow contender makes only every
// `step`th query, whose time counts `step` times.
double contender_plan(Contender *contender, int64_t from, int64_t to, int64_t step,
                      int64_t (*nearest)[K]) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    Clock::duration skipped{};
    for (int64_t row = from; row < to; row++) {
        if (step == 1) {
            contender->query(row, nearest[row - from]);
        } else if (row % step == 0) {
            const Clock::time_point asked = Clock::now();
            contender->query(row, nearest[row - from]);
            skipped += (Clock::now() - asked) * (step - 1);
        }
        contender->insert(row);
    }
    return std::chrono::duration<double>(Clock::now() - start + skipped).count();
}
}
