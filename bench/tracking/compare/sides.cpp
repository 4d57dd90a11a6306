#include "tracking/compare/sides.h"

#include <algorithm>
#include <functional>
#include <future>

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

Files Load(const fs::path& path, const Rules& rules) {
  Files files = LoadFiles(ResultFiles(path), rules);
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

bool IsCopy(const LoadedFile& one, const LoadedFile& other) {
  return one.date == other.date && std::ranges::equal(one.measurements.rows, other.measurements.rows,
                                                      [](const auto& row, const auto& twin) {
                                                        return row.first == twin.first &&
                                                               row.second.seconds == twin.second.seconds;
                                                      });
}

// Where the store has NEW already, its past is what came before it.
void KeepPastOf(const Files& new_files, Files& old_files) {
  const auto is_other = [&](const LoadedFile& file) {
    return std::ranges::none_of(new_files, [&](const LoadedFile& own) { return IsCopy(file, own); });
  };
  if (KeepIfAny(old_files, is_other) > 0)
    KeepIfAny(old_files, [&](const LoadedFile& file) { return file.date <= new_files.back().date; });
}

// A plain run does not say its arguments, and is taken to have the latest.
std::size_t KeepArgumentsOf(const results::Fields& context, Files& old_files) {
  std::string arguments = context.Text(kArgumentsKey);
  for (auto file = old_files.rbegin(); arguments.empty() && file != old_files.rend(); ++file)
    arguments = file->measurements.context.Text(kArgumentsKey);
  return KeepIfAny(old_files, [&](const LoadedFile& file) {
    const std::string own = file.measurements.context.Text(kArgumentsKey);
    return own.empty() || own == arguments;
  });
}

// Narrows a folder of past runs to those that NEW can be held against.
void KeepRecordOf(const Files& new_files, Files& old_files, std::vector<std::string>& warnings) {
  KeepPastOf(new_files, old_files);
  const results::Fields& context = new_files.back().measurements.context;
  const Machine machine(context);
  std::size_t others = KeepIfAny(
      old_files, [&](const LoadedFile& file) { return machine.Matches(Machine(file.measurements.context)); });
  others += KeepIfAny(old_files, [&](const LoadedFile& file) {
    return file.measurements.context.Text(kLabelKey) == context.Text(kLabelKey);
  });
  others += KeepArgumentsOf(context, old_files);
  if (new_files.size() == 1) {
    others += KeepIfAny(old_files, [&](const LoadedFile& file) {
      return std::ranges::any_of(file.measurements.rows, [&](const auto& row) {
        return new_files[0].measurements.rows.contains(row.first);
      });
    });
  }
  if (others > 0) {
    warnings.push_back(fmt::format(
        "{} of OLD's files are from other machines, labels, programs or arguments than NEW, and are left out",
        others));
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

Sides LoadSides(const fs::path& old_path, const fs::path& new_path, const Rules& rules) {
  std::future<Files> loading = std::async(std::launch::async, Load, new_path, std::cref(rules));
  Files old_files = Load(old_path, rules);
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
  WarnOfAbsentMetrics(sides.after, rules);
  return sides;
}

}  // namespace clgauge::tracking
