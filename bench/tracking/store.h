#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/document.h"
#include "tracking/git.h"

// A store is any folder of result files. This reads one into series of runs.
namespace clgauge::tracking {

// The keys that `record` adds to a context.
inline constexpr std::string_view kLabelKey = "record_label";
inline constexpr std::string_view kRecordingKey = "record_id";  // a hash of the machine and the command

// results/history in the current repository, or else in the current folder.
std::filesystem::path DefaultStore();

struct StoredRun {
  std::filesystem::path file;
  results::Fields context;
  Commit commit;  // its hash is empty if the run names none; all else is, if the repository lacks it
  bool dirty = false;

  // "1a2b3c4", with "+" after it for a dirty tree. Without a commit, the file's name.
  std::string Name() const;
};

// One row over the runs of a series. A row that changed its clock has a track for each.
struct Track {
  std::string name;
  std::vector<double> seconds;                    // NaN in a run that did not time it
  std::map<std::size_t, results::Fields> setups;  // by the first run of each

  const results::Fields& SetupIn(std::size_t run) const;  // of a run from its first on
};

// The runs of one platform, device, host CPU model, core count and label.
struct Series {
  std::string device;  // for people; tells the series from the others that were loaded with it
  std::vector<StoredRun> runs;
  std::vector<Track> tracks;  // by name
};

struct Store {
  std::vector<Series> series;
  std::vector<std::string> left_out;  // for each file that could not be used, its name and why
};

// Runs are in the order of ancestry where `repository` has their commits, and else in that of their dates.
Store LoadStore(const std::vector<std::filesystem::path>& files, const std::optional<Repository>& repository);

// Of two contexts.
bool IsSameSeries(const results::Fields& one, const results::Fields& other);

// The device, or for other projects' files the CPU; then the label, if any.
std::string DeviceName(const results::Fields& context);

}  // namespace clgauge::tracking
