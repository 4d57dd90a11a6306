#include "tracking/store/store.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "support/text.h"
#include "tracking/runs/machine.h"
#include "tracking/store/ancestry.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

struct Run {
  StoredRun stored;
  Measurements* measurements = nullptr;
  const Ancestry::Entry* entry = nullptr;  // null if its commit is unknown
};
using Runs = std::vector<Run*>;

// Runs of known commits trade places among themselves. The others stay where their dates put them.
void Order(Runs& runs) {
  const auto is_known = [](const Run* run) { return run->entry != nullptr; };
  Runs known;
  std::ranges::copy_if(runs, std::back_inserter(known), is_known);
  std::ranges::stable_sort(known, {},
                           [](const Run* run) { return std::pair(run->entry->position, run->stored.dirty); });
  auto next = known.begin();
  for (Run*& run : runs) {
    if (is_known(run)) run = *next++;
  }
}

void SetPositions(Runs runs) {
  Order(runs);
  for (std::size_t i = 1; i < runs.size(); ++i) {
    const StoredRun& previous = runs[i - 1]->stored;
    StoredRun& run = runs[i]->stored;
    run.position = previous.position + (!run.commit.hash.empty() && run.Name() == previous.Name() ? 0 : 1);
  }
}

// One row's tracks, as the runs come in.
struct RowTracks {
  void Add(std::size_t run, const std::string& name, const RowTimes& times) {
    if (const std::optional<double> seconds = times.Typical()) {
      if (latest != nullptr) latest->failure.reset();
      Track& track = *(latest = &by_clock[times.clock]);
      if (track.setups.empty()) track = {name, times.benchmark, times.metric};
      track.seconds.Add(run, *seconds);
      if (track.setups.empty() || track.SetupIn(run) != times.setup) track.setups[run] = times.setup;
    } else if (!times.ran_last_time && latest != nullptr) {
      std::optional<Failure>& failure = latest->failure;
      failure = Failure{failure ? failure->first_run : run, run, times.message};
    }
  }

  std::map<std::string_view, Track> by_clock;
  Track* latest = nullptr;
};

std::vector<Track> MakeTracks(const Runs& runs) {
  std::unordered_map<std::string_view, RowTracks> rows;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const auto& [name, times] : runs[run]->measurements->rows) rows[name].Add(run, name, times);
  }
  std::vector<Track> tracks;
  for (auto& [name, row] : rows) {
    for (auto& [clock, track] : row.by_clock) tracks.push_back(std::move(track));
  }
  std::ranges::stable_sort(tracks, {}, &Track::name);
  return tracks;
}

Series MakeSeries(Runs runs, const Rules& rules) {
  Series series;
  const auto is_aside = [](const Run* run) { return run->entry != nullptr && run->entry->is_on_side_branch; };
  if (!std::ranges::all_of(runs, is_aside)) series.side_branch_runs = std::erase_if(runs, is_aside);
  Order(runs);
  std::vector<Measurements*> all(runs.size());
  std::ranges::transform(runs, all.begin(), &Run::measurements);
  DropRedundantRates(all);
  WarnOfAbsentMetrics(*all.back(), rules);
  series.tracks = MakeTracks(runs);
  for (Run* run : runs) series.runs.push_back(std::move(run->stored));
  for (const StoredRun& run : series.runs) {  // a plain run does not name its CPU
    if (series.device.empty() || Machine(run.context).Detail() > 0) series.device = DeviceName(run.context);
  }
  return series;
}

// A run that does not say its arguments, as a plain one or one of 0.2.0, goes with the last before it that
// does, or else with the first.
std::map<std::string, Runs> GroupByArguments(const Runs& runs) {
  const auto says = [](const Run* run) { return run->stored.context.Has(kArgumentsKey); };
  const auto first = std::ranges::find_if(runs, says);
  std::string arguments = first == runs.end() ? "" : (*first)->stored.context.Text(kArgumentsKey);
  std::map<std::string, Runs> groups;
  for (Run* run : runs) {
    if (says(run)) arguments = run->stored.context.Text(kArgumentsKey);
    groups[arguments].push_back(run);
  }
  return groups;
}

std::vector<Runs> GroupBySeries(const Runs& runs) {
  std::vector<Machine> machines;
  for (const Run* run : runs) machines.emplace_back(run->stored.context);
  std::vector<Runs> groups;
  for (const std::vector<std::size_t>& kind : GroupByKind(machines)) {
    std::map<std::string, Runs> by_label;
    for (const std::size_t at : kind) by_label[runs[at]->stored.context.Text(kLabelKey)].push_back(runs[at]);
    for (const auto& [label, labelled] : by_label) {
      for (auto& [arguments, members] : GroupByArguments(labelled)) groups.push_back(std::move(members));
    }
  }
  return groups;
}

std::vector<std::string> TraitsOf(const Series& series) {
  const results::Fields* fullest = &series.runs.back().context;
  std::string arguments;
  for (const StoredRun& run : series.runs) {
    if (Machine(run.context).Detail() >= Machine(*fullest).Detail()) fullest = &run.context;
    if (run.context.Has(kArgumentsKey)) arguments = "arguments " + ShortHash(run.context.Text(kArgumentsKey));
  }
  std::vector<std::string> traits = Machine(*fullest).Traits();
  traits.push_back(arguments);
  return traits;
}

std::size_t CountLatestEmptyRuns(const Series& series, const std::vector<const LoadedFile*>& empty_runs) {
  if (empty_runs.empty()) return 0;
  double latest = 0;
  for (const StoredRun& run : series.runs) latest = std::max(latest, DateOf(run.context));
  return static_cast<std::size_t>(std::ranges::count_if(empty_runs, [&](const LoadedFile* file) {
    return file->date > latest && IsSameSeries(file->measurements.context, series.runs.back().context);
  }));
}

// Adds to each name the traits in which its namesakes differ.
void TellNamesakesApart(std::vector<Series>& all) {
  std::map<std::string, std::vector<std::vector<std::string>>> namesakes;
  for (const Series& series : all) namesakes[series.device].push_back(TraitsOf(series));
  for (Series& series : all) {
    const std::vector<std::string> traits = TraitsOf(series);
    std::vector<std::string> telling;
    for (std::size_t i = 0; i < traits.size(); ++i) {
      const auto differs = [&](const std::vector<std::string>& other) { return other[i] != traits[i]; };
      if (!traits[i].empty() && std::ranges::any_of(namesakes[series.device], differs))
        telling.push_back(traits[i]);
    }
    if (!telling.empty()) series.device += fmt::format(" ({})", Join(telling, ", "));
  }
}

}  // namespace

std::string StoredRun::Name() const {
  return commit.hash.empty() ? file.filename().string() : ShortHash(commit.hash) + (dirty ? "+" : "");
}

const results::Fields& Track::SetupIn(std::size_t run) const {
  const auto later = setups.upper_bound(run);
  return (later == setups.begin() ? later : std::prev(later))->second;
}

bool IsSameSeries(const results::Fields& one, const results::Fields& other) {
  return Machine(one).Matches(Machine(other)) && one.Text(kLabelKey) == other.Text(kLabelKey);
}

Store LoadStore(const std::vector<fs::path>& files, const std::optional<Repository>& repository,
                const Rules& rules, Privacy privacy) {
  Store store;
  std::vector<LoadedFile> loaded = LoadFiles(files, rules, privacy);
  std::vector<Run> runs;
  std::vector<const LoadedFile*> empty_runs;
  std::vector<std::string> hashes;
  for (LoadedFile& file : loaded) {
    if (file.measurements.rows.empty()) {
      store.left_out.push_back(file.fault.empty() ? file.file.string() + " has no rows" : file.fault);
      if (file.fault.empty()) empty_runs.push_back(&file);
      continue;
    }
    results::Fields& context = file.measurements.context;
    hashes.push_back(CommitOf(context));
    const bool dirty = IsDirty(context);
    runs.push_back({{file.file, std::move(context), {hashes.back()}, dirty}, &file.measurements});
  }

  const Ancestry ancestry(hashes, repository ? repository->Ancestry(hashes) : std::vector<Commit>());
  Runs all;
  for (Run& run : runs) {
    run.entry = ancestry.Find(run.stored.commit.hash);
    if (run.entry != nullptr) run.stored.commit = run.entry->commit;
    all.push_back(&run);
  }
  SetPositions(all);
  for (Runs& members : GroupBySeries(all)) {
    Series series = MakeSeries(std::move(members), rules);
    if (!series.tracks.empty()) {
      series.latest_empty_runs = CountLatestEmptyRuns(series, empty_runs);
      store.series.push_back(std::move(series));
      continue;
    }
    for (const StoredRun& run : series.runs)
      store.left_out.push_back(run.file.string() + " has no timed row");
  }
  TellNamesakesApart(store.series);
  return store;
}

}  // namespace clgauge::tracking
