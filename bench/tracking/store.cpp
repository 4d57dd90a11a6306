#include "tracking/store.h"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <limits>

#include <oneapi/tbb/parallel_for.h>

#include "results/keys.h"
#include "results/read.h"
#include "support/errors.h"
#include "support/interrupt.h"
#include "support/text.h"
#include "tracking/measurements.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;
namespace context_key = results::context_key;

struct Loaded {
  StoredRun run;
  std::time_t date = 0;
  Measurements measurements;
  std::string fault;
};

// Google Benchmark has written each of these forms. Zero for any other.
std::time_t ParseDate(const std::string& text) {
  for (const char* form : {"%FT%T%z", "%FT%T", "%F %T", "%D %T", "%Y/%m/%d-%T"}) {
    std::tm time{};
    if (strptime(text.c_str(), form, &time) == nullptr) continue;
    const long offset = time.tm_gmtoff;
    return timegm(&time) - offset;
  }
  return 0;
}

Loaded Load(const fs::path& file) try {
  Measurements measurements = Reduce(results::ReadDocument(file));
  if (std::ranges::all_of(measurements.rows, [](const auto& row) { return row.second.seconds.empty(); })) {
    throw UsageError("{} has no timed row", file.string());
  }
  const results::Fields& context = measurements.context;
  return {.run = {.file = file,
                  .context = context,
                  .commit = {context.Text(context_key::kCommit)},
                  .dirty = context.Text(context_key::kDirty) == "true"},
          .date = ParseDate(context.Text(context_key::kDate)),
          .measurements = std::move(measurements)};
} catch (const UsageError& error) {
  return {.fault = error.what()};
}

// Fills in the commits that the repository has, and returns the place of each in the order of ancestry.
std::map<std::string, std::size_t> LookUpCommits(std::vector<Loaded>& loaded, const Repository& repository) {
  std::vector<std::string> hashes(loaded.size());
  std::ranges::transform(loaded, hashes.begin(), [](const Loaded& one) { return one.run.commit.hash; });
  const std::vector<Commit> commits = repository.InAncestryOrder(hashes);
  std::map<std::string, std::size_t> places;
  for (const Commit& commit : commits) places.emplace(commit.hash, places.size());
  for (Loaded& one : loaded) {
    if (const auto place = places.find(one.run.commit.hash); place != places.end()) {
      one.run.commit = commits[place->second];
    }
  }
  return places;
}

// Runs of known commits trade places among themselves. The others stay where their dates put them.
void Order(std::vector<Loaded*>& runs, const std::map<std::string, std::size_t>& places) {
  std::ranges::stable_sort(runs, {}, &Loaded::date);
  const auto is_known = [&](const Loaded* one) { return places.contains(one->run.commit.hash); };
  std::vector<Loaded*> known;
  std::ranges::copy_if(runs, std::back_inserter(known), is_known);
  std::ranges::stable_sort(known, {}, [&](const Loaded* one) {
    return std::pair(places.at(one->run.commit.hash), one->run.dirty);
  });
  auto next = known.begin();
  for (Loaded*& one : runs) {
    if (is_known(one)) one = *next++;
  }
}

Series MakeSeries(const std::vector<Loaded*>& runs) {
  Series series{.device = DeviceName(runs[0]->run.context)};
  std::map<std::pair<std::string_view, std::string_view>, Track> tracks;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    series.runs.push_back(runs[run]->run);
    for (const auto& [name, times] : runs[run]->measurements.rows) {
      const std::optional<double> seconds = times.Typical();
      if (!seconds) continue;
      Track& track = tracks[{name, times.clock}];
      if (track.seconds.empty())
        track = {name, std::vector(runs.size(), std::numeric_limits<double>::quiet_NaN())};
      track.seconds[run] = *seconds;
      if (track.setups.empty() || track.SetupIn(run) != times.setup) track.setups[run] = times.setup;
    }
  }
  for (auto& [key, track] : tracks) series.tracks.push_back(std::move(track));
  return series;
}

std::vector<std::vector<Loaded*>> GroupBySeries(std::vector<Loaded>& loaded) {
  std::vector<std::vector<Loaded*>> groups;
  for (Loaded& one : loaded) {
    const auto group = std::ranges::find_if(groups, [&one](const std::vector<Loaded*>& members) {
      return IsSameSeries(one.run.context, members[0]->run.context);
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&one);
  }
  return groups;
}

void TellNamesakesApart(std::vector<Series>& all) {
  std::map<std::string, int> uses;
  for (const Series& series : all) ++uses[series.device];
  for (Series& series : all) {
    if (uses[series.device] == 1) continue;
    const results::Fields& context = series.runs[0].context;
    std::vector<std::string> details{context.Text(context_key::kPlatform),
                                     context.Text(context_key::kCpuModel),
                                     context.Text(context_key::kCpuCount) + " CPUs"};
    std::erase_if(details, [&](const std::string& detail) { return series.device.starts_with(detail); });
    series.device += fmt::format(" ({})", Join(details, ", "));
  }
}

}  // namespace

fs::path DefaultStore() {
  const std::optional<Repository> repository = Repository::Find();
  return fs::proximate((repository ? repository->root() : ".") / "results/history");
}

std::string StoredRun::Name() const {
  return commit.hash.empty() ? file.filename().string() : ShortHash(commit.hash) + (dirty ? "+" : "");
}

const results::Fields& Track::SetupIn(std::size_t run) const {
  return std::prev(setups.upper_bound(run))->second;
}

bool IsSameSeries(const results::Fields& one, const results::Fields& other) {
  return IsSameDevice(one, other) && one.Text(kLabelKey) == other.Text(kLabelKey);
}

std::string DeviceName(const results::Fields& context) {
  std::string name = context.Text(context_key::kDevice);
  if (name.empty()) name = context.Text(context_key::kCpuModel);
  if (name.empty()) name = "Unnamed machine";
  return context.Has(kLabelKey) ? fmt::format("{} [{}]", name, context.Text(kLabelKey)) : name;
}

Store LoadStore(const std::vector<fs::path>& files, const std::optional<Repository>& repository) {
  std::vector<Loaded> loaded(files.size());
  tbb::parallel_for(std::size_t{0}, files.size(), [&](std::size_t i) {
    ThrowIfInterrupted();
    loaded[i] = Load(files[i]);
  });
  Store store;
  for (const Loaded& one : loaded) {
    if (!one.fault.empty()) store.left_out.push_back(one.fault);
  }
  std::erase_if(loaded, [](const Loaded& one) { return !one.fault.empty(); });

  const auto places = repository ? LookUpCommits(loaded, *repository) : std::map<std::string, std::size_t>();
  for (std::vector<Loaded*>& runs : GroupBySeries(loaded)) {
    Order(runs, places);
    store.series.push_back(MakeSeries(runs));
  }
  TellNamesakesApart(store.series);
  return store;
}

}  // namespace clgauge::tracking
