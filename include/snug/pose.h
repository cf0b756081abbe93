/* Distances between poses, with the same bits in C, C++, CUDA and OpenCL C. Header-only.
 *
 *   a rotation, so3      x y z w               a unit quaternion; q and -q are one rotation
 *   a rigid pose, se3    x y z  qx qy qz qw    a position, then a rotation
 *   a plane pose, se2    x y heading           in radians, of any size; cars have these too
 *
 *   pose/distances.h     so3, se3, se2, the torus, and the pseudo-distances
 *   pose/boxes.h         from a point or a rotation to a box
 *   pose/dubins.h        the shortest path of a car that drives forward only
 *   pose/reeds_shepp.h   and of one that may reverse
 *   pose/path.h          the poses along either
 *
 * All is in double, and an index's distances are these. Equal bits assume what snug/math.h does. In
 * OpenCL C, pointers are to private memory. Names that begin with snug_pose_ are private. */
#ifndef SNUG_POSE_H
#define SNUG_POSE_H

#include "snug/math.h"

#if SNUG_HAS_F64
#include "snug/pose/boxes.h"
#include "snug/pose/distances.h"
#include "snug/pose/dubins.h"
#include "snug/pose/reeds_shepp.h"
#endif

#endif
