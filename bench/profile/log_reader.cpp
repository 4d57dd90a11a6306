#include "profile/log_reader.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <memory>
#include <span>
#include <utility>

#include <unistd.h>

#include "support/text.h"

namespace clgauge::profile {
namespace {

using layer::kActivities;
using layer::Log;
using layer::Span;

template <typename T>
bool ReadInto(std::ifstream& file, T* items, std::size_t count) {
  return !file.read(reinterpret_cast<char*>(items), static_cast<std::streamsize>(count * sizeof(T))).fail();
}

bool IsSound(const Timeline& timeline) {
  constexpr int kMostDoublings = 24;  // a year
  constexpr Nanoseconds kMostAtOnce = 1 << 16;
  if (timeline.doublings < 0 || timeline.doublings > kMostDoublings) return false;
  const Nanoseconds most = kMostAtOnce * timeline.width();
  return std::ranges::all_of(timeline.slices, [most](const Timeline::Slice& slice) {
    return std::ranges::all_of(slice, [most](Nanoseconds time) { return time >= 0 && time <= most; });
  });
}

// The log lay in the program's memory, where a stray write may have hit it.
bool IsSound(const Log& log) {
  if (log.device_count > Log::kMostDevices || log.tally_count > Log::kMostTallies) return false;
  return static_cast<std::size_t>(log.last_activity) < kActivities && IsSound(log.timeline) &&
         std::ranges::all_of(std::span(log.tallies).first(log.tally_count), [&](const Tally& tally) {
           return static_cast<std::size_t>(tally.operation) < layer::kOperations &&
                  tally.device < std::max(log.device_count, 1U);
         });
}

RecordedProcess ReadProcess(const Log& log, std::ifstream& rest) {
  RecordedProcess process{.id = log.process,
                          .program = OneLine(log.program.view()),
                          .devices = {log.devices.begin(), log.devices.begin() + log.device_count},
                          .tallies = {log.tallies.begin(), log.tallies.begin() + log.tally_count}};
  for (const Timeline::Slice& slice : log.timeline.slices)
    process.in_kernels += std::min(slice[static_cast<std::size_t>(Activity::kKernel)], log.timeline.width());
  process.spans.resize(std::min<std::size_t>(log.span_count, Log::kMostSpans));
  if (!ReadInto(rest, process.spans.data(), process.spans.size())) process.spans.clear();
  std::erase_if(process.spans,
                [&](const Span& span) { return span.tally >= log.tally_count || span.end < span.begin; });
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

// What the process could not log itself: the drivers' shutdown, the call in which it was killed, and the
// commands whose ends it never saw.
void AddEnd(const Log& log, Recording& recording) {
  const bool lasted_to_the_end =
      log.parent == getpid() || recording.exit.signal != 0 || recording.was_stopped;
  if (log.unseen_since > 0) {
    const Nanoseconds end = log.exited > 0 ? log.exited : lasted_to_the_end ? recording.wall : log.last_call;
    recording.timeline->Add(Activity::kUnobserved, log.unseen_since, std::min(end, recording.wall));
  }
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

}  // namespace

void ReadLogs(const std::filesystem::path& folder, std::set<Nanoseconds> openings, Recording& recording) {
  const auto log = std::make_unique<Log>();
  std::vector<Nanoseconds> loaded;
  std::error_code removed_by_program;
  for (const auto& entry : std::filesystem::directory_iterator(folder, removed_by_program)) {
    std::ifstream file(entry.path(), std::ios::binary);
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

}  // namespace clgauge::profile
