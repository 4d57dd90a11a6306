#include "tracking/compare/sides.h"

#include <algorithm>
#include <functional>
#include <future>
#include <set>

#include "results/keys.h"
#include "support/errors.h"
#include "support/text.h"
#include "tracking/compare/comparison.h"
#include "tracking/runs/machine.h"
#include "tracking/runs/result_files.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;
namespace key = results::context_key;
using Files = std::vector<LoadedFile>;

Files Load(const fs::path& path) {
  Files files = LoadFiles(ResultFiles(path));
  if (files.empty()) throw UsageError("{} holds no .json file", path.string());
  for (const LoadedFile& file : files) {
    if (!file.fault.empty()) throw UsageError("{}", file.fault);
  }
  return files;
}

void RequireOneMachine(const Files& files) {
  std::vector<Machine> machines;
  for (const LoadedFile& file : files) machines.emplace_back(file.measurements.context);
  const std::vector<std::vector<std::size_t>> kinds = GroupByKind(machines);
  if (kinds.size() == 1) return;
  throw UsageError("{} and {} are from different machines or devices, so they cannot be one side",
                   files[kinds[0][0]].file.string(), files[kinds[1][0]].file.string());
}

// Drops the files that are not `wanted`, unless none is. Returns how many went.
template <typename Predicate>
std::size_t KeepIfAny(Files& files, Predicate wanted) {
  return std::ranges::any_of(files, wanted) ? std::erase_if(files, std::not_fn(wanted)) : 0;
}

// Narrows a folder of past runs to those that NEW can be held against.
void KeepRecordOf(const Files& new_files, Files& old_files, std::vector<std::string>& warnings) {
  std::set<fs::path> new_paths;
  for (const LoadedFile& file : new_files) new_paths.insert(fs::weakly_canonical(file.file));
  KeepIfAny(old_files,
            [&](const LoadedFile& file) { return !new_paths.contains(fs::weakly_canonical(file.file)); });

  const results::Fields& context = new_files.back().measurements.context;
  const Machine machine(context);
  std::size_t others = KeepIfAny(
      old_files, [&](const LoadedFile& file) { return machine.Matches(Machine(file.measurements.context)); });
  others += KeepIfAny(old_files, [&](const LoadedFile& file) {
    return file.measurements.context.Text(kLabelKey) == context.Text(kLabelKey);
  });
  if (others > 0) {
    warnings.push_back(fmt::format(
        "{} of OLD's files are from other machines or labels than NEW, and are left out", others));
  }
}

Measurements Pool(const Files& files, bool must_be_complete, std::vector<std::string>& warnings) {
  RequireOneMachine(files);
  Measurements side;
  for (const LoadedFile& file : files) {
    const results::Fields& context = file.measurements.context;
    if (context.Has(key::kIncomplete)) {
      warnings.push_back(fmt::format("{} is incomplete: its run did not finish", file.file.string()));
      if (must_be_complete) throw UsageError("{}", warnings.back());
    }
    if (context.Has(key::kDoubts)) {
      warnings.push_back(fmt::format("{}: {}", file.file.string(), OneLine(context.Text(key::kDoubts))));
    }
    side.Add(file.measurements);
  }
  return side;
}

}  // namespace

Sides LoadSides(const fs::path& old_path, const fs::path& new_path) {
  std::future<Files> loading = std::async(std::launch::async, Load, new_path);
  Files old_files = Load(old_path);
  Files new_files = loading.get();
  Sides sides;
  if (old_files.size() > 1) KeepRecordOf(new_files, old_files, sides.warnings);

  std::vector<Measurements*> all;
  for (Files* files : {&old_files, &new_files}) {
    for (LoadedFile& file : *files) all.push_back(&file.measurements);
  }
  DropRedundantRates(all);
  sides.before = Pool(old_files, false, sides.warnings);
  sides.after = Pool(new_files, true, sides.warnings);
  RequireComparable(sides.before, old_path.string(), sides.after, new_path.string());
  return sides;
}

}  // namespace clgauge::tracking
