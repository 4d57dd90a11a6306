#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "results/document.h"

// What a result's context says about its run, whichever project wrote it.
namespace clgauge::tracking {

// The keys that `record` adds.
inline constexpr std::string_view kLabelKey = "record_label";
inline constexpr std::string_view kRecordingKey = "record_id";  // a hash of the machine and the command
// Hashes of the benchmark's arguments: those that only select rows, and those that can change a row's work.
inline constexpr std::string_view kSelectionKey = "record_selection";
inline constexpr std::string_view kArgumentsKey = "record_arguments";

// The hash under git_commit, or under a key such as GIT_COMMIT_HASH. It may be short. Empty if there is none.
std::string CommitOf(const results::Fields& context);

bool IsDirty(const results::Fields& context);

// Whether both runs are known to have asked for different rows, so that neither has lost the other's.
bool SelectOtherRows(const results::Fields& one, const results::Fields& other);

// In seconds since 1970. Zero if there is no date that can be read.
double DateOf(const results::Fields& context);

// The device, or for other projects' files the CPU; then the label, if any.
std::string DeviceName(const results::Fields& context);

struct Difference {
  std::optional<std::string> before;  // nothing where the key is absent
  std::optional<std::string> after;

  bool operator==(const Difference&) const = default;
};
using Differences = std::map<std::string, Difference>;

// Leaves out what differs between any two runs: the date, the host, the load, the measured ceilings.
Differences ChangedContext(const results::Fields& before, const results::Fields& after);

// Of two setups of a row (RowTimes::setup).
Differences ChangedSetup(const results::Fields& before, const results::Fields& after);

// Learns from a sequence of contexts which keys change most of the time, and so are no news.
class VolatileKeys {
 public:
  void Add(const results::Fields& context);
  void EraseFrom(Differences& differences) const;

 private:
  std::optional<results::Fields> last_;
  std::size_t neighbours_ = 0;
  std::map<std::string, std::size_t> changes_;
};

}  // namespace clgauge::tracking
