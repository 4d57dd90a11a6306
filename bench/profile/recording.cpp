#include "profile/recording.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>

#include <unistd.h>

#include "profile/driver_watch.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;

Environment Instructions(const Request& request, const fs::path& logs) {
  Environment environment{{kLogFolderVariable, logs},
                          {kTraceVariable, request.traces ? "1" : ""},
                          {kCaptureFolderVariable, request.snapshot_folder},
                          {kOnlyVariable, Join(request.only, ",")}};
  if (!request.snapshot_folder.empty()) {
    // These libraries keep binaries between runs, and a binary has no source to capture.
    environment.insert({{"PYOPENCL_NO_CACHE", "1"}, {"OPENCV_OPENCL_CACHE_ENABLE", "0"}});
  }
  return environment;
}

template <typename T>
bool ReadInto(std::ifstream& file, T* items, std::size_t count) {
  return !file.read(reinterpret_cast<char*>(items), static_cast<std::streamsize>(count * sizeof(T))).fail();
}

// A stray write of the program's may have hit the log.
bool IsSound(const Log& log) {
  constexpr int kMostDoublings = 24;
  if (log.device_count > Log::kMostDevices || log.tally_count > Log::kMostTallies) return false;
  if (log.timeline.doublings < 0 || log.timeline.doublings > kMostDoublings) return false;
  return static_cast<std::size_t>(log.last_activity) < kActivities &&
         std::all_of(log.tallies.begin(), log.tallies.begin() + log.tally_count, [&](const Tally& tally) {
           return static_cast<std::size_t>(tally.operation) < kOperations &&
                  tally.device < std::max(log.device_count, 1U);
         });
}

RecordedProcess ReadProcess(const Log& log, std::ifstream& rest) {
  RecordedProcess process{.id = log.process,
                          .program = OneLine(log.program.view()),
                          .devices = {log.devices.begin(), log.devices.begin() + log.device_count},
                          .tallies = {log.tallies.begin(), log.tallies.begin() + log.tally_count}};
  process.spans.resize(std::min<std::size_t>(log.span_count, Log::kMostSpans));
  if (!ReadInto(rest, process.spans.data(), process.spans.size())) process.spans.clear();
  std::erase_if(process.spans, [&](const Span& span) { return span.tally >= log.tally_count; });
  process.spans_left_out = log.span_count - process.spans.size();
  return process;
}

void Merge(Timeline& into, Timeline& from) {
  while (into.doublings < from.doublings) into.Widen();
  while (from.doublings < into.doublings) from.Widen();
  for (std::size_t slice = 0; slice < Timeline::kSlices; ++slice) {
    for (std::size_t activity = 0; activity < kActivities; ++activity) {
      into.slices[slice][activity] += from.slices[slice][activity];
    }
  }
}

// What the process could not log itself: the drivers' shutdown, or the call in which it was killed.
void AddEnd(const Log& log, Recording& recording) {
  const bool lasted_to_the_end = log.parent == getpid() || recording.exit.signal != 0;
  if (log.exited > 0 && log.parent == getpid()) {
    recording.timeline->Add(Activity::kStartUpCall, log.exited, recording.wall);
  } else if (log.exited == 0 && log.open_calls > 0 && lasted_to_the_end) {
    recording.timeline->Add(log.last_activity, log.last_call, recording.wall);
  }
}

// Each process's drivers began to load at the last opening of their list before its layer was loaded.
// Where the first process has none, all of its time until then counts.
void AddDriverLoading(std::vector<Nanoseconds> loaded, std::set<Nanoseconds> openings, Timeline& timeline) {
  std::ranges::sort(loaded);
  openings.insert(0);
  for (const Nanoseconds end : loaded) {
    const auto later = openings.upper_bound(end);
    if (later == openings.begin()) continue;
    timeline.Add(Activity::kStartUpCall, *std::prev(later), end);
    openings.erase(std::prev(later));
    openings.erase(0);
  }
}

void ReadLogs(const fs::path& folder, std::set<Nanoseconds> openings, Recording& recording) {
  const auto log = std::make_unique<Log>();
  std::vector<Nanoseconds> loaded;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    std::ifstream file(path, std::ios::binary);
    if (!ReadInto(file, log.get(), 1) || !IsSound(*log)) {
      ++recording.lost_processes;
      continue;
    }
    recording.processes.push_back(ReadProcess(*log, file));
    Merge(*recording.timeline, log->timeline);
    AddEnd(*log, recording);
    loaded.push_back(std::min(log->loaded, recording.wall));
  }
  std::ranges::sort(recording.processes, {}, &RecordedProcess::id);
  AddDriverLoading(std::move(loaded), std::move(openings), *recording.timeline);
}

}  // namespace

Recording Record(const Request& request) {
  const ScratchDirectory logs;
  const ScratchDirectory links;
  Recording recording{.loading = ArrangeLoading(FindProgram(request.words.at(0)), links.path())};
  Command command{.words = request.words, .environment = Instructions(request, logs.path())};
  command.environment.insert(recording.loading.environment.begin(), recording.loading.environment.end());

  DriverWatch watch;
  const Nanoseconds origin = Now();
  command.environment[kOriginVariable] = std::to_string(origin);
  recording.exit = RunInForeground(command);
  recording.wall = Now() - origin;

  std::set<Nanoseconds> openings;
  for (const Nanoseconds moment : watch.Stop()) openings.insert(moment - origin);
  ReadLogs(logs.path(), std::move(openings), recording);
  return recording;
}

}  // namespace clgauge::profile
