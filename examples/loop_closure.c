/* Finds loop-closure candidates: the moments when a robot comes back to a pose that it has had.
 *
 * The poses just behind it are always near, so each pose is compared only with the first n of the
 * trajectory: those that lie at least GAP back along the path. */
#include <snug/geometry.h>
#include <snug/snug.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: loop_closure FILE tum|kitti|euroc RADIUS GAP\n"
    "Prints each pose that is within RADIUS (metres + radians) of one GAP metres or more behind.\n";

enum { POSE_VALUES = 7 }; /* xyz, then a quaternion as xyzw */

static void check(snug_status status) {
    if (status == SNUG_OK) return;
    fprintf(stderr, "loop_closure: %s\n", snug_error());
    exit(1);
}

static double positive(const char *text) {
    char *rest;
    const double value = strtod(text, &rest);
    if (*rest == '\0' && value > 0) return value;
    fprintf(stderr, "loop_closure: '%s' is not a number above 0\n", text);
    exit(2);
}

static snug_index *index_trajectory(const char *path, const char *layout) {
    snug_open_options options = {0};
    snug_file *file;
    snug_tensor *poses;
    snug_index *index;
    check(snug_trajectory_find(layout, &options.trajectory));
    check(snug_file_open(path, &options, &file));
    check(snug_file_tensor(file, "pose", &poses));
    check(snug_index_new(poses, &(snug_index_options){.metric = SNUG_SE3}, &index));
    snug_tensor_release(poses);
    snug_file_release(file);
    return index;
}

/* How far the robot moved from this pose to the next. */
static double step_after(const snug_index *index, int64_t number) {
    double from[POSE_VALUES], to[POSE_VALUES];
    check(snug_index_get(index, number, from));
    check(snug_index_get(index, number + 1, to));
    return snug_vec3d_distance(snug_vec3d_of_array(from), snug_vec3d_of_array(to));
}

int main(int argc, char **argv) {
    if (argc != 5) return fputs(usage, stderr), 2;
    const double radius = positive(argv[3]), gap = positive(argv[4]);
    snug_index *index = index_trajectory(argv[1], argv[2]);

    snug_search_options old_enough = {.has_first_rows = true};
    double path = 0; /* from the first pose that is too recent to the present one */
    puts("pose\tearlier\tdistance");
    for (int64_t now = 1; now < snug_index_rows(index); now++) {
        path += step_after(index, now - 1);
        while (path >= gap && old_enough.first_rows < now)
            path -= step_after(index, old_enough.first_rows++);

        double pose[POSE_VALUES], distance;
        int64_t earlier, found;
        check(snug_index_get(index, now, pose));
        check(snug_index_within_one(index, pose, radius, 1, &old_enough, &earlier, &distance,
                                    &found));
        if (found > 0) printf("%lld\t%lld\t%.6f\n", (long long)now, (long long)earlier, distance);
    }
    snug_index_release(index);
    return 0;
}
