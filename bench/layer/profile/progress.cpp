#include "layer/profile/progress.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "layer/objects/callbacks.h"
#include "layer/profile/call.h"
#include "layer/profile/sampling.h"

namespace clgauge::layer {
namespace {

// The driver calls back at once for an event that has ended, and this thread may hold any lock then.
thread_local bool is_setting_callback = false;

// A driver may hold the lock of the event that it calls back for, so that one is left for later.
void ReadEndedBut(cl_event locked) {
  std::vector<TimedCommand> commands;
  std::vector<Arrival> arrived;
  {
    const Locked<Profiler> state;
    commands.swap(state->ended);
    arrived.swap(state->arrived);
    if (const auto own = std::ranges::find(commands, locked, &TimedCommand::event); own != commands.end()) {
      state->ended.push_back(std::move(*own));
      commands.erase(own);
    }
    // The memory is the program's to change as soon as it knows of the end. With one observer it cannot yet.
    if (!state->has_one_observer) arrived.clear();
  }
  ReadAndRelease(commands);
  for (const Arrival& arrival : arrived) {
    if (!arrival.data.empty())
      PerProcess<Profiler>::Get().contents.NoteDownload(arrival.device, arrival.data);
  }
}

struct Watcher {
  Milestone milestone;
  EventNotify notify;
  void* data;

  static void CL_CALLBACK Run(cl_event event, cl_int status, void* self) {
    const std::unique_ptr<Watcher> watcher(static_cast<Watcher*>(self));
    if (status != CL_COMPLETE) watcher->milestone.follows = 0;  // it may have failed before its turn
    {
      const Locked<Profiler> state;
      NoteReached(*state, watcher->milestone);
      state->arrived.clear();  // the program's thread is running
    }
    if (!is_setting_callback) ReadEndedBut(event);
    if (watcher->notify != nullptr) watcher->notify(event, status, watcher->data);
  }
};

}  // namespace

Milestone MilestoneOf(Profiler& state, cl_event event) {
  const auto& [known, milestone] = state.SlotOf(event);
  return known == event ? milestone : Milestone();
}

void NoteReached(Profiler& state, const Milestone& milestone) {
  if (milestone.queue == nullptr) return;
  Queue& queue = *milestone.queue;
  queue.ended = std::max(queue.ended, milestone.follows);
  if (milestone.number == queue.ended + 1) ++queue.ended;

  const auto take = [&](auto place) {
    place->second.seen_ended = SinceOrigin();
    state.ended.push_back(std::move(queue.timed.extract(place).mapped()));
  };
  while (!queue.timed.empty() && queue.timed.begin()->first <= queue.ended) take(queue.timed.begin());
  if (const auto own = queue.timed.find(milestone.number); own != queue.timed.end()) take(own);
  queue.unwatched = std::min(queue.unwatched, queue.timed.size());
  for (; !queue.arrivals.empty() && queue.arrivals.front().number <= queue.ended;
       queue.arrivals.pop_front()) {
    state.arrived.push_back(queue.arrivals.front());
    --state.arriving;
  }
}

void ReadEnded() {
  if (!IsInCallback()) ReadEndedBut(nullptr);
}

void NoteSeenEnded(cl_event event) {
  {
    const Locked<Profiler> state;
    ThreadNumber(*state);
    NoteReached(*state, MilestoneOf(*state, event));
  }
  ReadEnded();
}

cl_int Watch(cl_event event, const Milestone& milestone, EventNotify notify, void* data) {
  auto* watcher = new Watcher{milestone, notify, data};
  const Dispatch& table = notify == nullptr ? driver : below_profiling;
  const bool was_setting = std::exchange(is_setting_callback, true);
  const cl_int status = table.clSetEventCallback(event, CL_COMPLETE, Watcher::Run, watcher);
  is_setting_callback = was_setting;
  if (status != CL_SUCCESS) delete watcher;
  return status;
}

void ReadAllThatHaveEnded() {
  if (MayWait()) {
    // They are taken from their queues, so that no other thread lets their events go.
    std::vector<TimedCommand> commands;
    for (const Locked<Profiler> state; auto& [handle, queue] : state->queues) {
      for (auto& [number, command] : std::exchange(queue.timed, {})) commands.push_back(std::move(command));
    }
    std::erase_if(commands, [](const TimedCommand& command) {
      return Info<cl_ulong>(driver.clGetEventProfilingInfo, command.event, CL_PROFILING_COMMAND_END) == 0;
    });
    const Locked<Profiler> state;
    for (TimedCommand& command : commands) command.seen_ended = SinceOrigin();
    std::ranges::move(commands, std::back_inserter(state->ended));
  }
  Locked<Profiler>()->arrived.clear();
  ReadEnded();
}

}  // namespace clgauge::layer
