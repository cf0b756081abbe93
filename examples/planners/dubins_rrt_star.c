/* RRT* for a car that cannot reverse. It prints its tree and its best route as SVG:
 *
 *     dubins_rrt_star > tree.svg
 *
 * A Dubins distance has a direction. One index gives both a new pose's parents, from which the car
 * can soon reach it, and its children, which the car can soon reach from it. */
#include <snug/pose.h>
#include <snug/snug.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 20, HEIGHT = 12, NODES = 2500, NEIGHBOURS = 40, ROCKS = 6 };
static const double turn_radius = 1, longest_step = 3, spacing = 0.1;
static const double start[] = {1.5, 1.5, M_PI / 2}, goal[] = {18, 10, M_PI};
static const struct {
    double x, y, radius;
} rocks[ROCKS] = {{4, 5, 1.6},    {8, 9, 1.8},    {8.5, 3, 1.5},
                  {12, 6.5, 1.5}, {15.5, 9, 1.2}, {16, 4, 1.7}};

/* The tree. A node's number is its number in the index, and node 0 is the start. */
static snug_index *poses;
static struct {
    double pose[3], edge; /* the length of the path from its parent */
    int64_t parent;
} nodes[NODES];

static void check(snug_status status) {
    if (status == SNUG_OK) return;
    fprintf(stderr, "%s\n", snug_error());
    exit(1);
}

/* ---- Planning ---- */

static bool is_free(const double *pose) {
    for (int i = 0; i < ROCKS; i++)
        if (hypot(pose[0] - rocks[i].x, pose[1] - rocks[i].y) < rocks[i].radius) return false;
    return pose[0] > 0 && pose[0] < WIDTH && pose[1] > 0 && pose[1] < HEIGHT;
}

static bool can_drive(const double *from, const double *to) {
    const snug_car_path path = snug_dubins_path(from, to, turn_radius);
    for (int step = 1; step <= ceil(path.length / spacing); step++) {
        double pose[3];
        snug_car_path_pose(&path, step * spacing, pose);
        if (!is_free(pose)) return false;
    }
    return true;
}

static double cost_of(int64_t node) {
    double cost = 0;
    for (; node != 0; node = nodes[node].parent) cost += nodes[node].edge;
    return cost;
}

typedef struct {
    int64_t count, nodes[NEIGHBOURS];
    double distances[NEIGHBOURS];
} neighbours;

static neighbours nearest(const double *pose, int k, snug_direction direction) {
    const snug_search_options options = {.direction = direction};
    neighbours near;
    check(
        snug_index_nearest_one(poses, pose, k, &options, near.nodes, near.distances, &near.count));
    return near;
}

/* Joins a pose to the tree by its cheapest parent. Returns its number, or -1 if it has none. */
static int64_t join(const double *pose) {
    const neighbours parents = nearest(pose, NEIGHBOURS, SNUG_TO_QUERY);
    int64_t best = -1, node;
    double least = INFINITY;
    for (int i = 0; i < parents.count; i++) {
        const double cost = cost_of(parents.nodes[i]) + parents.distances[i];
        if (cost < least && can_drive(nodes[parents.nodes[i]].pose, pose)) best = i, least = cost;
    }
    if (best < 0) return -1;
    check(snug_index_insert(poses, pose, &node));
    memcpy(nodes[node].pose, pose, sizeof nodes[node].pose);
    nodes[node].parent = parents.nodes[best];
    nodes[node].edge = parents.distances[best];
    return node;
}

/* Makes a node the parent of those that are cheaper to reach through it. */
static void rewire(int64_t node) {
    const neighbours children = nearest(nodes[node].pose, NEIGHBOURS, SNUG_FROM_QUERY);
    const double cost = cost_of(node);
    for (int i = 0; i < children.count; i++) {
        const int64_t child = children.nodes[i];
        if (cost + children.distances[i] >= cost_of(child)) continue;
        if (!can_drive(nodes[node].pose, nodes[child].pose)) continue;
        nodes[child].parent = node;
        nodes[child].edge = children.distances[i];
    }
}

/* Drives a step towards a random pose, from the node that is nearest to it. */
static void grow(void) {
    double pose[3];
    pose[0] = drand48() * WIDTH, pose[1] = drand48() * HEIGHT, pose[2] = drand48() * 2 * M_PI;
    const int64_t from = nearest(pose, 1, SNUG_TO_QUERY).nodes[0];
    const snug_car_path path = snug_dubins_path(nodes[from].pose, pose, turn_radius);
    snug_car_path_pose(&path, longest_step, pose);
    const int64_t node = is_free(pose) ? join(pose) : -1;
    if (node >= 0) rewire(node);
}

/* ---- Drawing ---- */

static void draw_edge(int64_t node) {
    const snug_car_path path =
        snug_dubins_path(nodes[nodes[node].parent].pose, nodes[node].pose, turn_radius);
    const int steps = 1 + (int)(path.length / spacing);
    printf("<polyline points='");
    for (int step = 0; step <= steps; step++) {
        double pose[3];
        snug_car_path_pose(&path, path.length * step / steps, pose);
        printf("%.3f,%.3f ", pose[0], pose[1]);
    }
    puts("'/>");
}

static void draw_car(const double *pose, const char *colour) {
    printf("<path d='M.5,0 L-.3,.3 V-.3 Z' fill='%s' transform='translate(%g %g) rotate(%g)'/>\n",
           colour, pose[0], pose[1], pose[2] * 180 / M_PI);
}

static void draw(int64_t arrival) {
    printf("<svg xmlns='http://www.w3.org/2000/svg' width='1000' viewBox='0 0 %d %d'>\n", WIDTH,
           HEIGHT);
    printf("<rect width='%d' height='%d' fill='white'/>\n", WIDTH, HEIGHT);
    printf("<g transform='translate(0 %d) scale(1 -1)' fill='none'>\n", HEIGHT);
    puts("<g id='tree' stroke='lightsteelblue' stroke-width='0.015'>");
    for (int64_t node = 1; node < NODES; node++) draw_edge(node);
    puts("</g><g id='route' stroke='crimson' stroke-width='0.09' stroke-linecap='round'>");
    for (int64_t node = arrival; node != 0; node = nodes[node].parent) draw_edge(node);
    puts("</g>");
    for (int i = 0; i < ROCKS; i++)
        printf("<circle cx='%g' cy='%g' r='%g' fill='slategray'/>\n", rocks[i].x, rocks[i].y,
               rocks[i].radius);
    draw_car(start, "seagreen");
    draw_car(goal, "black");
    puts("</g></svg>");
}

int main(void) {
    const snug_index_options options = {.metric = SNUG_DUBINS_FROM, .turn_radius = turn_radius};
    check(snug_index_new(NULL, &options, &poses));
    check(snug_index_insert(poses, start, NULL));
    memcpy(nodes[0].pose, start, sizeof start);

    srand48(1);
    while (snug_index_count(poses) < NODES - 1) grow();
    const int64_t arrival = join(goal);
    snug_index_release(poses);
    if (arrival < 0) return fputs("the tree does not reach the goal\n", stderr), 1;
    draw(arrival);
    fprintf(stderr, "the route is %.3f long\n", cost_of(arrival));
    return 0;
}
