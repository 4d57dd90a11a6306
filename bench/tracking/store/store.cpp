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
      if (track.setups.empty()) track = {name, times.benchmark};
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

Series MakeSeries(Runs runs) {
  Series series;
  const auto is_aside = [](const Run* run) { return run->entry != nullptr && run->entry->is_on_side_branch; };
  if (!std::ranges::all_of(runs, is_aside)) series.side_branch_runs = std::erase_if(runs, is_aside);
  Order(runs);
  std::vector<Measurements*> all(runs.size());
  std::ranges::transform(runs, all.begin(), &Run::measurements);
  DropRedundantRates(all);
  series.tracks = MakeTracks(runs);
  for (Run* run : runs) series.runs.push_back(std::move(run->stored));
  series.device = DeviceName(series.runs.back().context);
  return series;
}

std::vector<Runs> GroupBySeries(const Runs& runs) {
  std::vector<Machine> machines;
  for (const Run* run : runs) machines.emplace_back(run->stored.context);
  std::vector<Runs> groups;
  for (const std::vector<std::size_t>& kind : GroupByKind(machines)) {
    std::map<std::string, Runs> by_label;
    for (const std::size_t at : kind) by_label[runs[at]->stored.context.Text(kLabelKey)].push_back(runs[at]);
    for (auto& [label, members] : by_label) groups.push_back(std::move(members));
  }
  return groups;
}

// Adds to each name the traits in which its namesakes differ.
void TellNamesakesApart(std::vector<Series>& all) {
  std::map<std::string, std::vector<std::vector<std::string>>> namesakes;
  const auto traits_of = [](const Series& series) { return Machine(series.runs.back().context).Traits(); };
  for (const Series& series : all) namesakes[series.device].push_back(traits_of(series));
  for (Series& series : all) {
    const std::vector<std::string> traits = traits_of(series);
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
                Privacy privacy) {
  Store store;
  std::vector<LoadedFile> loaded = LoadFiles(files, privacy);
  std::vector<Run> runs;
  std::vector<std::string> hashes;
  for (LoadedFile& file : loaded) {
    if (file.measurements.rows.empty()) {
      store.left_out.push_back(file.fault.empty() ? file.file.string() + " has no rows" : file.fault);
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
    Series series = MakeSeries(std::move(members));
    if (!series.tracks.empty()) {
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
