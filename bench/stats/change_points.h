#pragma once

#include <cstddef>
#include <vector>

#include "stats/curve.h"

// Finds where one noisy curve changes its level. docs/tracking.md gives the method.
namespace clgauge::stats {

// A level that holds for fewer runs than this is a spike.
inline constexpr std::size_t kLastingRuns = 3;

struct ChangePoint {
  std::size_t run = 0;  // the first at the new level, most likely
  std::size_t earliest = 0;
  std::size_t latest = 0;   // the noise allows any run from `earliest` to here
  double size = 0;          // the new level less the old
  bool is_gradual = false;  // a slope fits better than a jump
};

struct ChangePointRules {
  double least_size = 0;
  double points_searched = 1;  // in all curves together: the more, the more evidence a change needs
  double typical_noise = 0;    // RunToRunNoise() of the median curve among them
};

// In the order of the runs. A slope comes out as a flight of gradual ones.
std::vector<ChangePoint> FindChangePoints(const Curve& curve, const ChangePointRules& rules);

// How far two levels, of so many runs each, must lie apart if noise of size 1 is not to explain it. The
// curve has `runs` in all.
double SignificantDistance(std::size_t before, std::size_t after, std::size_t runs);

}  // namespace clgauge::stats
