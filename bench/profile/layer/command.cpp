#include "profile/layer/command.h"

#include <algorithm>
#include <utility>

#include "profile/layer/call.h"
#include "profile/layer/sampling.h"

namespace clgauge::profile::layer {
namespace {

// What a thread has enqueued since it last waited.
struct Batch {
  std::size_t launches = 0;
  bool has_slow_part = false;  // a first launch or a large transfer, which would explain a long wait
  Nanoseconds in_calls = 0;
  Nanoseconds if_queued = 0;  // what it would take in a full queue, where the host and the device overlap
};

thread_local Batch batch;

constexpr std::size_t kMostLaunchesInStall = 8;
constexpr Nanoseconds kLongestWorkInStall = 500'000;
constexpr std::size_t kLargestSmallTransfer = 4096;

void EndBatch(State& state, Nanoseconds waited) {
  const Batch ended = std::exchange(batch, {});
  if (ended.launches == 0 || ended.launches > kMostLaunchesInStall || ended.has_slow_part ||
      ended.if_queued > kLongestWorkInStall) {
    return;
  }
  Tally& stalls = *state.SeriesOf({.operation = Operation::kStall}).tally;
  ++stalls.calls;
  stalls.in_calls += std::max<Nanoseconds>(ended.in_calls + waited - ended.if_queued, 0);
}

// Data that is still on its way to the host cannot be read, and cannot have been changed there.
bool IsArriving(const void* host) {
  constexpr int kRecentCommands = 16;
  const Locked state;
  auto command = state->timed_commands.rbegin();
  for (int i = 0; i < kRecentCommands && command != state->timed_commands.rend(); ++i, ++command) {
    if (command->download.data() == host) return state->has_one_observer;
  }
  return false;
}

template <typename Map>
auto* Find(Map& map, typename Map::key_type key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

Enqueueing::Enqueueing(cl_command_queue queue, const Command& command, bool has_wait_list, cl_event* event)
    : command_(command), event_(event) {
  if (!Begin(queue, has_wait_list)) {
    // An extension has made one of them, or the parent of a forked process has.
    const bool knows_queue = Locked()->queues.contains(queue);
    if (!knows_queue) AdoptQueue(queue);
    if (command.operation == Operation::kLaunch) AdoptKernel(command.kernel);
    Begin(queue, has_wait_list);
  }
  if (is_timed_ && event_ == nullptr) event_ = &own_event_;
}

bool Enqueueing::Begin(cl_command_queue queue, bool has_wait_list) {
  const bool is_launch = command_.operation == Operation::kLaunch;
  const Locked state;
  const Kernel* const* kernel = is_launch ? Find(state->kernel_objects, command_.kernel) : nullptr;
  if (is_launch && kernel == nullptr) return false;
  queue_ = Find(state->queues, queue);
  if (queue_ == nullptr) return false;

  series_ = &state->SeriesOf({command_.operation, queue_->device, Magnitude(command_.size),
                              is_launch ? *kernel : nullptr, command_.group_shape});
  is_timed_ = queue_->has_profiling && ChooseToTime(*state, *series_);
  // Behind other commands, a transfer's call may be waiting for them.
  if (!is_launch && queue_->is_idle && !has_wait_list) activity_ = Activity::kTransferCall;
  begin_ = SinceOrigin();
  state->writer.BeginCall(activity_, begin_);
  return true;
}

void Enqueueing::End(bool succeeded) {
  if (queue_ == nullptr) return;
  const Nanoseconds end = SinceOrigin();
  if (succeeded && is_timed_ && event_ != &own_event_) driver.clRetainEvent(*event_);
  {
    const Locked state;
    state->writer.EndCall(activity_, begin_, end);
    if (!succeeded) return;
    Count(*state, end);
  }
  if (command_.blocks || is_timed_) CollectEnded(command_.blocks ? Search::kEveryQueue : Search::kOldestOnly);
  if (command_.host != nullptr) NoteContents();
}

void Enqueueing::Count(State& state, Nanoseconds end) {
  Tally& tally = *series_->tally;
  const bool is_launch = command_.operation == Operation::kLaunch;
  const bool is_first_launch = is_launch && tally.calls == 0;
  CountCall(state, tally, begin_, end);
  if (!is_launch) tally.bytes += command_.size;
  if (activity_ == Activity::kTransferCall) tally.in_unhindered_calls += end - begin_;

  ++series_->untimed;
  if (is_timed_) {
    const bool arrives_later = command_.operation == Operation::kDownload && !command_.blocks &&
                               command_.host != nullptr && queue_->is_in_order;
    state.timed_commands.push_back({.event = *event_,
                                    .queue = queue_,
                                    .series = series_,
                                    .represents = std::exchange(series_->untimed, 0),
                                    .enqueued = begin_,
                                    .is_first_launch = is_first_launch,
                                    .download = arrives_later ? data() : Bytes()});
  }

  queue_->is_idle = command_.blocks && queue_->is_in_order;
  batch.has_slow_part |= is_launch ? is_first_launch : command_.size > kLargestSmallTransfer;
  if (command_.blocks) return EndBatch(state, end - begin_);
  batch.launches += is_launch ? 1 : 0;
  batch.in_calls += end - begin_;
  // A call is slower when it has to wake the device.
  series_->fastest_call = std::min(series_->fastest_call, end - begin_);
  batch.if_queued += std::max(series_->fastest_call, series_->last_duration);
}

void Enqueueing::NoteContents() const {
  Contents& contents = ProcessState().contents;
  if (command_.operation == Operation::kDownload) {
    if (command_.blocks) contents.NoteDownload(queue_->device, data());
    return;
  }
  const auto past =
      IsArriving(command_.host) ? Contents::Past::kDownloaded : contents.NoteUpload(queue_->device, data());
  const Locked state;
  CountPast(*series_->tally, past);
}

void NoteWait(Nanoseconds begin, cl_command_queue queue) {
  {
    const Locked state;
    ThreadNumber(*state);
    EndBatch(*state, SinceOrigin() - begin);
    if (Queue* emptied = Find(state->queues, queue)) emptied->is_idle = true;
  }
  CollectEnded();
}

}  // namespace clgauge::profile::layer
