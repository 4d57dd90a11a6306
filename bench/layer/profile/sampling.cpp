#include "layer/profile/sampling.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "layer/settings.h"

namespace clgauge::layer {
namespace {

constexpr std::uint64_t kAlwaysTimed = 32;               // the first commands of a series
constexpr Nanoseconds kDeviceTimePerSample = 1'000'000;  // an event costs up to 10 µs
constexpr Nanoseconds kLongestStride = 128;
constexpr std::uint64_t kLongBacklog = 4096;  // of a series' events; beyond it, the stride is the longest

constexpr Nanoseconds kLongestGap = 25'000;  // between two commands of a busy queue
constexpr Nanoseconds kLongestWakeUp = 1'000'000;
constexpr Nanoseconds kSurprisePerCredit = 20'000;  // so the further events cost at most half of it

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
  const Nanoseconds most = command.seen_ended - command.enqueued;
  // Some drivers give zeros, or count in other units. The slack is for clocks that drift or tick coarsely.
  if (started == 0 || duration < 0 || duration > most + most / 8 + 10'000) return std::nullopt;
  const auto on_host = [&](Nanoseconds time) {
    return std::min(command.enqueued + std::max<Nanoseconds>(time - queued, 0),
                    command.seen_ended - duration);
  };
  return DeviceTimes{on_host(read(CL_PROFILING_COMMAND_SUBMIT)), on_host(started),
                     on_host(started) + duration};
}

// On a CPU the compiler's locks are the device's too. A command that ends when a compile does, and that ran
// mostly during it, was held up, and its event does not tell its own time.
bool WasHeldUpByCompile(Profiler& state, const TimedCommand& command, const DeviceTimes& times) {
  constexpr Nanoseconds kNear = 20'000'000;
  const Nanoseconds duration = times.ended - times.started;
  if (duration < kLongestWakeUp || !state.writer.log().devices[command.queue->device].is_cpu) return false;
  return std::ranges::any_of(state.compiles, [&](const Interval& compile) {
    const Nanoseconds shared = std::min(compile.end, times.ended) - std::max(compile.begin, times.started);
    return std::abs(times.ended - compile.end) < kNear && 2 * shared > duration;
  });
}

// The part of its time that a command need not share with one that has been logged. A driver may move a large
// transfer's data within the call, where no event sees it.
Interval OwnInterval(const TimedCommand& command, const DeviceTimes& times) {
  const Queue& queue = *command.queue;
  Interval own{times.started, times.ended};
  if (!queue.is_in_order && queue.last_end < own.end) own.begin = std::max(own.begin, queue.last_end);
  if (!command.is_large_transfer || command.returned < own.end) return own;
  if (queue.is_in_order && !command.has_wait_list && command.before.count == 0)
    own.begin = std::min(own.begin, std::max(command.enqueued, queue.last_end));
  return {own.begin, command.returned};
}

void Credit(Profiler& state, Nanoseconds surprise) {
  state.timing_credit =
      std::max(state.timing_credit, static_cast<std::uint64_t>(surprise / kSurprisePerCredit));
}

// The commands that this one stands for ran since the last timed one of its series, and must fit there.
void AddToTally(Profiler& state, const TimedCommand& command, Interval own) {
  Series& series = *command.series;
  Tally& tally = *series.tally;
  const Nanoseconds duration = own.end - own.begin;
  // One that is far longer than the others stands for itself alone.
  const Nanoseconds usual = tally.represented == 0 ? duration : 4 * series.MeanDuration() + kLongestGap;
  if (duration > usual + kDeviceTimePerSample) Credit(state, duration);
  Nanoseconds total = std::min(duration, usual) * static_cast<Nanoseconds>(command.represents - 1);
  const Nanoseconds begin = series.last_end < own.begin ? series.last_end : own.begin - total;
  total = std::min(total, own.begin - begin);
  ++tally.timed;
  tally.represented += command.represents;
  tally.on_device += total + duration;

  Timeline& timeline = state.writer.log().timeline;
  const Activity activity = tally.operation == Operation::kLaunch ? Activity::kKernel : Activity::kTransfer;
  timeline.Add(activity, own.begin, own.end);
  if (total > 0)
    timeline.Add(activity, begin, own.begin,
                 static_cast<double>(total) / static_cast<double>(own.begin - begin));
  series.last_duration = duration;
  series.last_end = std::max(series.last_end, own.end);
}

// Returns its duration, if that is known.
std::optional<Nanoseconds> Record(Profiler& state, const TimedCommand& command,
                                  const std::optional<DeviceTimes>& times) {
  Queue& queue = *command.queue;
  Timeline& timeline = state.writer.log().timeline;
  const Nanoseconds free_from = std::max(command.enqueued, queue.last_end);
  if (!times) {
    timeline.Add(Activity::kUnobserved, free_from, command.seen_ended);
    queue.last_end = std::max(queue.last_end, command.seen_ended);
    return std::nullopt;
  }
  if (command.is_first_launch) {
    timeline.Add(Activity::kFirstLaunch, std::max(times->submitted, queue.last_end + command.before.expected),
                 times->started);
  } else if (!command.has_wait_list) {
    Explain(state, {free_from, times->started}, command.before);
  }
  Span span = command.span;
  span.begin = times->started;
  span.end = times->ended;
  span.track = queue.number;
  span.is_on_device = true;
  state.writer.AddSpan(*command.series->tally, span);
  const bool was_held_up = WasHeldUpByCompile(state, command, *times);
  const Interval own = OwnInterval(command, *times);
  if (!was_held_up) AddToTally(state, command, own);
  queue.last_end = std::max(queue.last_end, own.end);
  return was_held_up ? std::nullopt : std::optional(own.end - own.begin);
}

}  // namespace

bool ChooseToTime(Profiler& state, Series& series) {
  if (state.writer.HasRoomForSpans()) return true;  // a trace shows every command
  const bool has_backlog = series.unread >= kLongBacklog;
  if (state.timing_credit > 0 && !has_backlog) {
    --state.timing_credit;
    return true;
  }
  if (series.to_skip > 0) {
    --series.to_skip;
    return false;
  }
  if (has_backlog || (series.tally->calls >= kAlwaysTimed && series.tally->represented > 0)) {
    const Nanoseconds stride =
        has_backlog
            ? kLongestStride
            : std::clamp<Nanoseconds>(kDeviceTimePerSample / (series.MeanDuration() + 1), 1, kLongestStride);
    // Random, so that it cannot fall into step with a pattern of the program's.
    series.to_skip = state.random() % static_cast<std::uint64_t>(2 * stride - 1);
  }
  return true;
}

void ReadAndRelease(std::span<TimedCommand> commands) {
  std::vector<std::pair<std::optional<DeviceTimes>, const TimedCommand*>> read;
  read.reserve(commands.size());
  for (const TimedCommand& command : commands) {
    read.emplace_back(ReadTimes(command), &command);
    driver.clReleaseEvent(command.event);
  }
  std::ranges::stable_sort(
      read, {}, [](const auto& one) { return one.first ? one.first->ended : one.second->seen_ended; });
  for (const auto& [times, command] : read) {
    std::optional<Nanoseconds> duration;
    {
      const Locked<Profiler> state;
      duration = Record(*state, *command, times);
      --command->series->unread;
      state->unread.erase(state->unread.find(command->enqueued));
      state->writer.log().unseen_since = state->unread.empty() ? 0 : *state->unread.begin();
    }
    if (duration && command->listener) command->listener(*duration);
  }
}

void Explain(Profiler& state, Interval busy, Untimed commands) {
  if (commands.count == 0 && !PerProcess<Objects>::Get().has_unseen_commands) return;
  const Nanoseconds usual = commands.expected + kLongestGap * static_cast<Nanoseconds>(commands.count);
  const Nanoseconds surprise = busy.end - busy.begin - commands.expected - usual - kLongestWakeUp;
  if (surprise <= 0) return;
  state.writer.log().timeline.Add(Activity::kUnobserved, busy.begin, busy.end);
  Credit(state, surprise);
}

}  // namespace clgauge::layer
