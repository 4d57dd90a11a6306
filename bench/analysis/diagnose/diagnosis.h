#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/causes/finding.h"
#include "analysis/diagnose/limits.h"
#include "analysis/diagnose/overheads.h"
#include "analysis/diagnose/resources.h"
#include "analysis/diagnose/roofline.h"
#include "analysis/experiments/trials.h"
#include "counts/counts.h"
#include "model/device.h"

namespace clgauge::analysis {

inline constexpr double kAtCeiling = 0.85;

struct KernelReport {
  KernelTime time;
  std::optional<Load> load;  // nothing if it has no counts
  Resources resources;
  std::optional<Limit> limit;  // of a kernel that has counts and got experiments
};

// All that `diagnose` learns of a workload.
struct Diagnosis {
  Device device;
  bool verified = false;  // by checks of its own; else experiments are held against the result as written
  bool is_captured = false;
  // Of the workload as written. With one, there are no times, and findings only of accesses out of bounds.
  std::optional<RowError> error;
  double seconds = 0;
  std::vector<KernelReport> kernels;  // the slowest first

  Counts counts;
  std::optional<Load> load;  // counted; or as the description declares it, if a kernel has no counts
  bool fits_in_cache = false;
  Roofs roofs;
  Overheads overheads;
  std::vector<Trial> trials;

  std::vector<Finding> findings;  // accesses out of bounds first, then the largest figure
  std::vector<Dismissal> dismissals;
  std::map<std::string, std::string> texts;  // the user's files
  std::map<std::string, std::string> paths;  // of those, from the current folder
  std::vector<std::string> warnings;

  std::string PathOf(const std::string& file) const { return paths.contains(file) ? paths.at(file) : file; }

  Shares shares() const { return load && !error ? SharesOf(*load, seconds, roofs) : Shares(); }

  // The larger of those shares, as far as its ceiling binds: data in a cache can outrun the memory.
  std::optional<double> CeilingFraction() const;
  bool IsAtCeiling() const { return CeilingFraction() >= kAtCeiling; }
};

}  // namespace clgauge::analysis
