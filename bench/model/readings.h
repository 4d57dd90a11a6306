#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/run.h"

namespace clgauge {

// What a run has timed of one family. A filter can leave any row out.
class Readings {
 public:
  Readings(const Run& run, std::string_view family);

  // Whether the device could not run one of this variant's rows.
  bool WasSkipped(std::string_view variant) const { return skipped_.contains(variant); }

  // A variant's rows that agree with `where` on the axes that they have, from small to large.
  std::vector<Reading> Series(std::string_view variant, const Point& where = {}) const;
  std::optional<Reading> Last(std::string_view variant, const Point& where = {}) const;

  // The two variants at the last point where both ran.
  std::optional<std::pair<Reading, Reading>> Pair(std::string_view first, std::string_view second,
                                                  const Point& where = {}) const;

 private:
  std::vector<Reading> readings_;
  std::set<std::string, std::less<>> skipped_;
};

}  // namespace clgauge
