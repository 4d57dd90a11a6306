#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/run.h"

namespace clgauge {

// What a run measured of one family. A filter can leave any row out.
class Readings {
 public:
  Readings(const Run& run, std::string_view family);

  bool empty() const { return readings_.empty(); }
  bool on_cpu() const { return on_cpu_; }

  // A variant's rows that agree with `where` on the axes that they have, from small to large.
  std::vector<Reading> Series(std::string_view variant, const Point& where = {}) const;
  std::optional<Reading> Last(std::string_view variant, const Point& where = {}) const;

  // The two variants at the last point where both ran.
  std::optional<std::pair<Reading, Reading>> Pair(std::string_view first, std::string_view second,
                                                  const Point& where = {}) const;

 private:
  std::vector<Reading> readings_;
  bool on_cpu_ = false;
};

// A sentence of a family's finding, made from the numbers. Empty when its rows did not run.
using Sentence = std::function<std::string(const Readings&)>;

// Speeds within this factor of each other are called about equal.
inline constexpr double kNoticeable = 1.15;

// "3.20× as fast as", "about as fast as" or "1.50× slower than"
std::string DescribeSpeedup(double speedup);

// "tiled is 3.20× as fast as naive (n = 4096): WHY." Where the cure does not help, it says that in place of
// `why`, which is a clause in lower case without a full stop.
Sentence Contrast(std::string cure, std::string slow, std::string why, Point where = {});

// "tuned reaches 4.02 TB/s (n = 16384), 94% of the ceiling, and is 21.3× as fast as tbb."
Sentence Standing(std::string variant, Point where = {});

}  // namespace clgauge
