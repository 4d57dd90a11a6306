#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/document.h"

// Results reduced to what tracking needs. A process is one sample: its repetitions agree with each other
// far better than processes do, so they give one time between them.
namespace clgauge::tracking {

struct RowTimes {
  // One for each process: the median of its repetitions. Empty unless the outcome is kTimed, and empty too
  // if the clock read zero.
  std::vector<double> seconds;
  // The relative standard deviation within a process, of repetitions or else iterations. Zero if unknown.
  double spread = 0;
  results::Outcome outcome = results::Outcome::kTimed;  // one failure anywhere makes it kFailed
  std::string message;
  std::string clock;      // times from different clocks must not be compared; empty in other projects' files
  results::Fields setup;  // what was run: the kernel's hash, its build options, the launch's sizes
  std::optional<double> ceiling_fraction;

  std::optional<double> Typical() const;  // the median of `seconds`
};

struct Measurements {
  results::Fields context;
  std::map<std::string, RowTimes, std::less<>> rows;

  // Takes in further processes. The context stays that of the first.
  void Add(const Measurements& more);
};

// Uses the aggregates of a row that has no repetitions, and leaves out complexity rows.
Measurements Reduce(const results::Document& document);

// The .json files in a folder and below it, sorted, without hidden ones. A file stands for itself.
// Throws UsageError if `path` cannot be read.
std::vector<std::filesystem::path> ResultFiles(const std::filesystem::path& path);

struct Difference {
  std::optional<std::string> before;  // nothing where the key is absent
  std::optional<std::string> after;

  bool operator==(const Difference&) const = default;
};
using Differences = std::map<std::string, Difference>;

// What differs between two contexts or two setups, leaving out what differs between any two runs: the
// date, the load, the measured ceilings.
Differences Changed(const results::Fields& before, const results::Fields& after);

// Whether two contexts name the same platform, device, host CPU model and core count.
bool IsSameDevice(const results::Fields& one, const results::Fields& other);

}  // namespace clgauge::tracking
