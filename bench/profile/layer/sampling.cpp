#include "profile/layer/sampling.h"

#include <algorithm>
#include <vector>

#include "profile/layer/settings.h"

namespace clgauge::profile::layer {
namespace {

constexpr std::uint64_t kAlwaysTimed = 32;             // the first commands of a series
constexpr Nanoseconds kDeviceTimePerSample = 500'000;  // an event costs up to 10 µs
constexpr Nanoseconds kLongestStride = 128;
constexpr std::size_t kMostHeldEvents = 4096;

struct DeviceTimes {
  Nanoseconds submitted = 0;
  Nanoseconds started = 0;
  Nanoseconds ended = 0;
};

// On the host's clock: the device's stood at QUEUED when the call began.
std::optional<DeviceTimes> ReadTimes(const TimedCommand& command) {
  const auto read = [&](cl_profiling_info moment) {
    return static_cast<Nanoseconds>(Info<cl_ulong>(driver.clGetEventProfilingInfo, command.event, moment));
  };
  const Nanoseconds queued = read(CL_PROFILING_COMMAND_QUEUED);
  const Nanoseconds started = read(CL_PROFILING_COMMAND_START);
  const Nanoseconds duration = read(CL_PROFILING_COMMAND_END) - started;
  const Nanoseconds now = SinceOrigin();
  const Nanoseconds most = now - command.enqueued;
  // Some drivers give zeros, or count in other units. The slack is for clocks that drift or tick coarsely.
  if (started == 0 || duration < 0 || duration > most + most / 8 + 10'000) return std::nullopt;
  const auto on_host = [&](Nanoseconds time) {
    return std::min(command.enqueued + std::max<Nanoseconds>(time - queued, 0), now - duration);
  };
  return DeviceTimes{on_host(read(CL_PROFILING_COMMAND_SUBMIT)), on_host(started),
                     on_host(started) + duration};
}

void Record(State& state, const TimedCommand& command, const DeviceTimes& times) {
  Series& series = *command.series;
  Tally& tally = *series.tally;
  Timeline& timeline = state.writer.log().timeline;
  const Nanoseconds duration = times.ended - times.started;

  // The commands that this one stands for ran since the last timed one, and on one queue must fit there.
  Nanoseconds total = duration * static_cast<Nanoseconds>(command.represents);
  Nanoseconds begin = times.started;
  if (command.represents > 1) {
    const bool follows = series.last_queue == command.queue && command.queue->is_in_order;
    begin = std::min(series.last_end, follows ? times.started : times.ended - total);
    total = std::min(total, times.ended - begin);
  }
  ++tally.timed;
  tally.represented += command.represents;
  tally.on_device += total;
  if (total > 0) {
    timeline.Add(tally.operation == Operation::kLaunch ? Activity::kKernel : Activity::kTransfer, begin,
                 times.ended, static_cast<double>(total) / static_cast<double>(times.ended - begin));
  }
  if (command.is_first_launch) {
    timeline.Add(Activity::kFirstLaunch, std::max(times.submitted, command.queue->last_end), times.started);
  }
  state.writer.AddSpan(
      tally,
      {.begin = times.started, .end = times.ended, .track = command.queue->number, .is_on_device = true});
  series.last_duration = duration;
  series.last_queue = command.queue;
  series.last_end = command.queue->last_end = times.ended;
}

// Returns whether it has ended, well or badly.
bool Collect(const TimedCommand& command) {
  const auto status = Info<cl_int>(driver.clGetEventInfo, command.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status > CL_COMPLETE) return false;
  const std::optional<DeviceTimes> times = status == CL_COMPLETE ? ReadTimes(command) : std::nullopt;
  driver.clReleaseEvent(command.event);
  if (!times) return true;
  Record(*Locked(), command, *times);
  // The memory is the program's to free as soon as it knows of the end. With one observer it cannot yet.
  const bool may_read = !command.download.empty() && Locked()->has_one_observer;
  if (may_read) ProcessState().contents.NoteDownload(command.queue->device, command.download);
  return true;
}

}  // namespace

bool ChooseToTime(State& state, Series& series) {
  if (state.timed_commands.size() >= kMostHeldEvents) return false;
  if (state.writer.HasRoomForSpans()) return true;  // a trace shows every command
  if (series.to_skip > 0) {
    --series.to_skip;
    return false;
  }
  if (const Tally& tally = *series.tally; tally.calls >= kAlwaysTimed && tally.represented > 0) {
    const Nanoseconds mean = tally.on_device / static_cast<Nanoseconds>(tally.represented);
    const Nanoseconds stride = std::clamp<Nanoseconds>(kDeviceTimePerSample / (mean + 1), 1, kLongestStride);
    // Random, so that it cannot fall into step with a pattern of the program's.
    series.to_skip = state.random() % static_cast<std::uint64_t>(2 * stride - 1);
  }
  return true;
}

void CollectEnded(Search search) {
  std::list<TimedCommand> commands;
  commands.swap(Locked()->timed_commands);
  std::vector<const Queue*> busy;
  for (auto command = commands.begin(); command != commands.end();) {
    const bool is_behind = std::ranges::find(busy, command->queue) != busy.end();
    if (!is_behind && Collect(*command)) {
      command = commands.erase(command);
      continue;
    }
    if (search == Search::kOldestOnly) break;
    if (!is_behind && command->queue->is_in_order) busy.push_back(command->queue);
    ++command;
  }
  if (commands.empty()) return;
  const Locked state;
  state->timed_commands.splice(state->timed_commands.begin(), commands);
}

}  // namespace clgauge::profile::layer
