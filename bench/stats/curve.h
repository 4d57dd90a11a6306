#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace clgauge::stats {

// A value in each of some runs. It takes no room for the others, since rows come and go in a long history.
struct Curve {
  std::vector<std::size_t> runs;  // rising
  std::vector<double> values;

  void Add(std::size_t run, double value) {
    runs.push_back(run);
    values.push_back(value);
  }

  // The values from the run `first` up to, but not in, the run `end`.
  std::span<const double> Between(std::size_t first, std::size_t end) const;

  // The value in each of the `wanted` runs, which rise. Zero where there is none.
  std::vector<double> At(const std::vector<std::size_t>& wanted) const;
};

// The interquartile mean of values that are not empty.
double Level(std::span<const double> values);

// The typical size of noise about zero: the standard deviation for normal noise, yet blind to rare spikes.
double NoiseScale(std::vector<double> noise);

// NoiseScale() of values about their levels, whatever those are.
double RunToRunNoise(std::span<const double> values);

}  // namespace clgauge::stats
