#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Finds where one noisy curve changes its level. docs/tracking.md gives the method.
namespace clgauge::tracking {

// The logarithm of a row's time in each run. NaN where the run has no such row.
using Curve = std::vector<double>;

// A level that holds for fewer runs than this is a spike.
inline constexpr std::size_t kLastingRuns = 3;

struct Shift {
  std::size_t run = 0;  // the first at the new level, most likely
  std::size_t earliest = 0;
  std::size_t latest = 0;  // the noise allows any run from `earliest` to here
  double size = 0;         // new level less old
};

struct ShiftRules {
  double least_size = 0;
  double points_searched = 1;  // in all curves together: the more, the more evidence a shift needs
  double typical_noise = 0;    // RunToRunNoise() of the median curve among them
};

// In the order of the runs.
std::vector<Shift> FindShifts(const Curve& curve, const ShiftRules& rules);

// The curve about zero, as it would be without these shifts.
Curve Flatten(Curve curve, std::span<const Shift> shifts);

// The mean of the middle half of the values that are there. NaN if there are none.
double Level(std::span<const double> values);

// NoiseScale() of a curve about its levels, whatever they are.
double RunToRunNoise(Curve curve);

// The typical size of noise about zero. The standard deviation for normal noise, yet blind to rare spikes.
double NoiseScale(std::vector<double> noise);

}  // namespace clgauge::tracking
