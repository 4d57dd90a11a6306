#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "results/read.h"
#include "support/errors.h"
#include "support/files.h"
#include "tests/common/program.h"

namespace clgauge::test {

// Flags for a short run of the rows that match.
inline std::vector<std::string> ShortRun(const std::string& filter,
                                         const std::vector<std::string>& more = {}) {
  std::vector<std::string> flags{"--benchmark_filter=" + filter, "--benchmark_min_time=0.001",
                                 "--no-ceilings"};
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

// A run of the built program, and the result file that it left.
struct SuiteRun {
  explicit SuiteRun(std::vector<std::string> flags, const Environment& environment = {}) {
    const ScratchDirectory scratch;
    const std::filesystem::path file = scratch.path() / "result.json";
    flags.push_back("--benchmark_out=" + file.string());
    done = Clgauge(flags, environment);
    if (std::filesystem::exists(file)) result = results::ReadDocument(file);
  }

  // The first row whose name starts so.
  const results::Row& Row(const std::string& start) const {
    const auto found =
        std::ranges::find_if(result.rows, [&](const auto& row) { return row.name.starts_with(start); });
    if (found == result.rows.end()) throw Error("no row {}:\n{}{}", start, done.out, done.err);
    return *found;
  }

  Completed done;
  results::Document result;
};

}  // namespace clgauge::test
