#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/document.h"
#include "stats/curve.h"
#include "tracking/git/repository.h"
#include "tracking/runs/result_files.h"

// A store is any folder of result files. This reads one into series of runs.
namespace clgauge::tracking {

struct StoredRun {
  std::filesystem::path file;
  results::Fields context;
  Commit commit;  // its hash is empty if the run names none; all else is, if the repository lacks it
  bool dirty = false;
  std::size_t position = 0;  // among the runs of all series; neighbours of one commit have the same

  // "1a2b3c4", with "+" after it for a dirty tree. Without a commit, the file's name.
  std::string Name() const;
};

// The latest runs that have a row, if none of them could time it.
struct Failure {
  std::size_t first_run = 0;
  std::size_t last_run = 0;
  std::string message;
};

// One row over the runs of a series. A row that changed its clock has a track for each.
struct Track {
  std::string name;
  std::string benchmark;  // the name that --benchmark_filter knows it by
  Metric metric;
  stats::Curve seconds;                           // or a counter's costs
  std::map<std::size_t, results::Fields> setups;  // by the first run of each
  std::optional<Failure> failure;

  const results::Fields& SetupIn(std::size_t run) const;
};

// The runs of one kind of machine under one label, with the same arguments.
struct Series {
  std::string device;  // for people; tells the series from the others that were loaded with it
  std::vector<StoredRun> runs;
  std::vector<Track> tracks;          // by name
  std::size_t side_branch_runs = 0;   // which are left out: see Ancestry
  std::size_t latest_empty_runs = 0;  // results without rows, which came after all of `runs`
};

struct Store {
  std::vector<Series> series;
  std::vector<std::string> left_out;  // for each file that could not be used, its name and why
};

// Runs are in the order of ancestry where `repository` has their commits, and else in that of their dates.
Store LoadStore(const std::vector<std::filesystem::path>& files, const std::optional<Repository>& repository,
                const Rules& rules = {}, Privacy privacy = Privacy::kAsWritten);

// Of two contexts.
bool IsSameSeries(const results::Fields& one, const results::Fields& other);

}  // namespace clgauge::tracking
