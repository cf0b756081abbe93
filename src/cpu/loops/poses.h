/* The kernels of pose search. */

static double pose_key(const snug_search *search, const double *query, const double *row) {
    return snug_pose_key(&search->pose, query, row);
}

static void fill_poses(snug_pose_kernels *kernels) { kernels->key = pose_key; }
