#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tracking/benchmark/builder.h"

namespace clgauge::tracking {

struct RecordTally {
  int recorded = 0;
  int already_there = 0;
  int unbuildable = 0;
  int failed = 0;  // left no result, or one with a failed row
};

// Builds and runs each revision, and adds one file to the store for each result. A file appears whole or not
// at all, and none is ever changed. Notes each outcome on standard error.
class Recorder {
 public:
  // Throws UsageError if there is nothing to measure, or the store cannot be written.
  Recorder(const Project& project, std::string label);

  // Throws UnbuildableRevision and ProcessFailure.
  RecordTally RecordWorkingTree();

  // `range` is "A..B" or one revision. Goes past commits that do not build or run. Unless `again`, it leaves
  // out those that the store has from the same command on this machine, or under this label on any.
  RecordTally RecordRange(const std::string& range, bool again);

 private:
  bool IsRecorded(const Commit& commit, const std::vector<std::filesystem::path>& files) const;
  void Measure(const Executable& executable, const Commit& commit, bool dirty, RecordTally& tally) const;

  Repository repository_;
  Recipe recipe_;
  std::filesystem::path store_;
  std::vector<std::string> flags_;
  std::string label_;
  Builder builder_;
  std::string recording_;  // the value of kRecordingKey
};

}  // namespace clgauge::tracking
