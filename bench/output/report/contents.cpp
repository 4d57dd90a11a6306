#include "report/contents.h"

#include <algorithm>

#include "results/read.h"
#include "support/errors.h"
#include "tracking/runs/anonymise.h"
#include "tracking/runs/machine.h"

namespace clgauge::report {
namespace {

namespace fs = std::filesystem;

ShownRun Show(const fs::path& file) {
  ShownRun run{file, results::ReadDocument(file)};
  if (run.document.rows.empty()) throw UsageError("{} has no rows", file.string());
  tracking::Anonymise(run.document);
  return run;
}

void CompareWithFirstAlike(std::vector<ShownRun>& runs, const tracking::Rules& rules) {
  for (ShownRun& run : runs) {
    const tracking::Machine machine(run.document.context);
    const auto first = std::ranges::find_if(runs, [&](const ShownRun& other) {
      return machine.Matches(tracking::Machine(other.document.context));
    });
    run.machine = static_cast<std::size_t>(first - runs.begin());
    if (&*first == &run) continue;
    tracking::Measurements before = Reduce(first->document, rules);
    tracking::Measurements after = Reduce(run.document, rules);
    tracking::DropRedundantRates({&before, &after});
    if (std::ranges::any_of(after.rows, [&](const auto& row) { return before.rows.contains(row.first); }))
      run.comparison = Compare(before, after, rules);
  }
}

}  // namespace

Contents Gather(const std::vector<fs::path>& paths, const tracking::Project& project) {
  constexpr std::ptrdiff_t kMostSideBySide = 8;
  const auto is_file = [](const fs::path& path) { return !fs::is_directory(path); };
  const bool files_fit = std::ranges::count_if(paths, is_file) <= kMostSideBySide;
  Contents contents{.project = project, .inputs = paths};
  std::vector<fs::path> stored;
  for (const fs::path& path : paths) {
    if (files_fit && is_file(path)) {
      contents.runs.push_back(Show(path));
    } else {
      std::ranges::move(tracking::ResultFiles(path), std::back_inserter(stored));
    }
  }
  contents.inputs.insert(contents.inputs.end(), stored.begin(), stored.end());
  contents.inputs.push_back(project.SettingsFile());
  if (!stored.empty()) {
    tracking::Store store = tracking::LoadStore(stored, project.FindRepository(), project.rules(),
                                                tracking::Privacy::kAnonymised);
    contents.left_out = std::move(store.left_out);
    for (const tracking::Series& series : store.series) {
      const tracking::StoredRun& latest = series.runs.back();
      const bool is_shown = std::ranges::any_of(contents.runs, [&](const ShownRun& run) {
        return tracking::IsSameSeries(run.document.context, latest.context);
      });
      if (!is_shown) contents.runs.push_back(Show(latest.file));
    }
    std::erase_if(store.series, [](const tracking::Series& series) { return series.runs.size() == 1; });
    contents.histories = FindHistories(std::move(store.series), project.rules());
  }
  if (contents.runs.empty()) {
    if (contents.left_out.empty()) throw UsageError("no result file in {}", paths.at(0).string());
    throw UsageError("no file can be used: {}", contents.left_out[0]);
  }
  CompareWithFirstAlike(contents.runs, project.rules());
  return contents;
}

}  // namespace clgauge::report
