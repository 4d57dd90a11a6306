#pragma once

#include <cstddef>
#include <vector>

#include "stats/change_points.h"

namespace clgauge::stats {

// Each list is in the order of the runs.
struct JointChangePoints {
  std::vector<ChangePoint> common;             // in most rows at once
  std::vector<std::vector<ChangePoint>> rows;  // each row's own, on top of those
};

// Searches curves over the same runs together, with the noise that they share taken out. None is empty.
JointChangePoints FindJointChangePoints(const std::vector<Curve>& curves, std::size_t run_count,
                                        double least_size);

// A stretch of a curve, as it was measured.
struct Segment {
  std::size_t first_run = 0;
  std::size_t last_run = 0;
  std::size_t count = 0;
  double level = 0;
};

// Divides a curve at the runs in two sorted lists, and leaves out the stretches that are too short to count.
std::vector<Segment> SegmentsOf(const Curve& curve, const std::vector<std::size_t>& cuts,
                                const std::vector<std::size_t>& more_cuts = {});

// Whether a change point, which may have been found in a derived curve, shows between two measured levels.
inline bool ShowsBetween(const ChangePoint& point, const Segment& before, const Segment& after) {
  return (after.level - before.level) / point.size >= 0.5;
}

}  // namespace clgauge::stats
