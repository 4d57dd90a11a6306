#include "report/contents.h"

#include <algorithm>

#include "results/read.h"
#include "support/errors.h"
#include "tracking/anonymise.h"

namespace clgauge::report {
namespace {

namespace fs = std::filesystem;

ShownRun Show(const fs::path& file) {
  ShownRun run{file, results::ReadDocument(file)};
  if (run.document.rows.empty()) throw UsageError("{} has no rows", file.string());
  tracking::EraseHostKeys(run.document.context);
  return run;
}

}  // namespace

Contents Gather(const std::vector<fs::path>& paths, double threshold) {
  constexpr std::ptrdiff_t kMostSideBySide = 8;
  const auto is_file = [](const fs::path& path) { return !fs::is_directory(path); };
  const bool files_fit = std::ranges::count_if(paths, is_file) <= kMostSideBySide;
  Contents contents;
  std::vector<fs::path> stored;
  for (const fs::path& path : paths) {
    if (files_fit && is_file(path)) {
      contents.runs.push_back(Show(path));
    } else {
      std::ranges::move(tracking::ResultFiles(path), std::back_inserter(stored));
    }
  }
  if (!stored.empty()) {
    tracking::Store store = tracking::LoadStore(stored, tracking::Repository::Find());
    contents.left_out = std::move(store.left_out);
    for (tracking::Series& series : store.series) {
      const tracking::StoredRun& latest = series.runs.back();
      const bool is_shown = std::ranges::any_of(contents.runs, [&](const ShownRun& run) {
        return tracking::IsSameSeries(run.document.context, latest.context);
      });
      if (!is_shown) contents.runs.push_back(Show(latest.file));
      if (series.runs.size() > 1) contents.histories.push_back(FindHistory(std::move(series), threshold));
    }
  }
  if (contents.runs.empty()) {
    if (contents.left_out.empty()) throw UsageError("no result file in {}", paths.at(0).string());
    throw UsageError("no file can be used: {}", contents.left_out[0]);
  }
  return contents;
}

}  // namespace clgauge::report
