#include "layer/profile/command.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "layer/objects/callbacks.h"
#include "layer/profile/call.h"
#include "layer/profile/progress.h"
#include "layer/profile/sampling.h"
#include "layer/substitute/substitution.h"

namespace clgauge::layer {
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
constexpr std::size_t kLargestTransferInStall = 4096;

// Timed commands without a callback. A driver may start a thread for its first, so they are rare, unless the
// run may be stopped before it reads their times.
std::size_t MostUnwatched() { return Asked().may_be_stopped ? 4 : 2048; }

void EndBatch(Profiler& state, Nanoseconds waited) {
  const Batch ended = std::exchange(batch, {});
  if (ended.launches == 0 || ended.launches > kMostLaunchesInStall || ended.has_slow_part ||
      ended.if_queued > kLongestWorkInStall) {
    return;
  }
  Tally& stalls = *state.SeriesOf({.operation = Operation::kStall}).tally;
  ++stalls.calls;
  stalls.in_calls += std::max<Nanoseconds>(ended.in_calls + waited - ended.if_queued, 0);
}

// Returns the bytes of those that were fresh.
std::size_t TouchArguments(const KernelObject& object) {
  std::size_t fresh = 0;
  for (const Argument& argument : object.arguments)
    fresh += argument.memory != nullptr && Touch(*argument.memory) ? argument.memory->bytes : 0;
  return fresh;
}

// A thread's last launch. The next is often like it, and then needs no look-up.
struct LastLaunch {
  const Profiler* state = nullptr;  // a forked child has another
  cl_kernel handle = nullptr;
  std::uint64_t kernel_objects_made = 0;  // a new one may have that address
  cl_command_queue queue_handle = nullptr;
  Queue* queue = nullptr;
  SeriesKey key;
  Series* series = nullptr;
};

thread_local LastLaunch last_launch;

// Data that is still on its way to the host cannot be read, and cannot have been changed there.
bool IsArriving(const Queue& queue, Bytes data) {
  constexpr std::size_t kRecent = 16;
  const auto recent =
      queue.arrivals.end() - static_cast<std::ptrdiff_t>(std::min(kRecent, queue.arrivals.size()));
  return std::any_of(recent, queue.arrivals.end(), [&](const Arrival& arrival) {
    return arrival.data.data() == data.data() && arrival.data.size() == data.size();
  });
}

}  // namespace

Enqueueing::Enqueueing(cl_command_queue queue, const Command& command, std::span<const cl_event> waits,
                       cl_event* event)
    : command_(command), waits_(waits), event_(event) {
  SeriesKey key{.operation = command.operation, .magnitude = Magnitude(command.size)};
  if (is_launch()) {
    NoteUseOfKernelObject(command.kernel);
    key.kernel = FindKernel();
    if (key.kernel == nullptr) return;
    key.is_first_touch = fresh_bytes_ > 0;
    for (const std::uint16_t size : command.local) key.variant = key.variant << 16 | size;
    has_run_tuned = false;
  }
  // An extension may have made the queue, or the parent of a forked process.
  if (!Begin(queue, key) && AdoptQueue(queue) != nullptr) Begin(queue, key);
  if (is_timed_ && event_ == nullptr) event_ = &own_event_;
}

const Kernel* Enqueueing::FindKernel() {
  const Objects& objects = PerProcess<Objects>::Get();
  const std::uint64_t made = objects.kernel_objects_made;
  LastLaunch& last = last_launch;
  const Profiler* state = &PerProcess<Profiler>::Get();
  if (last.state == state && last.handle == command_.kernel && last.kernel_objects_made == made &&
      objects.fresh_memories == 0) {
    return last.key.kernel;
  }
  const std::shared_ptr<KernelObject> object = KernelObjectOf(command_.kernel);
  if (object == nullptr) return nullptr;
  fresh_bytes_ = TouchArguments(*object);
  last = {.state = state,
          .handle = command_.kernel,
          .kernel_objects_made = made,
          .key = {.kernel = object->kernel}};
  return object->kernel;
}

bool Enqueueing::Begin(cl_command_queue handle, SeriesKey key) {
  const Locked<Profiler> state;
  LastLaunch& last = last_launch;
  const bool is_on_last_queue = is_launch() && last.queue != nullptr && last.queue_handle == handle;
  Queue* queue = is_on_last_queue ? last.queue : Find(state->queues, handle);
  if (queue == nullptr) return false;
  // Of calls that overlap this one, the driver may take any first.
  const bool follows_all = queue->is_in_order || (command_.is_barrier && waits_.empty());
  milestone_ = {.queue = queue, .follows = follows_all ? queue->enqueued : 0};
  key.device = queue->device;
  series_ = is_on_last_queue && last.key == key ? last.series : &state->SeriesOf(key);
  if (is_launch())
    std::tie(last.queue_handle, last.queue, last.key, last.series) = std::tie(handle, queue, key, series_);
  const bool is_wanted = is_launch() && launch_listener;
  is_timed_ = queue->has_profiling && command_.operation != Operation::kOtherCommand &&
              (is_wanted || ChooseToTime(*state, *series_));
  // Behind other commands, a transfer's call may be waiting for them.
  if (IsTransfer(command_.operation) && queue->is_idle() && waits_.empty())
    activity_ = Activity::kTransferCall;
  begin_ = SinceOrigin();
  state->writer.BeginCall(activity_, begin_);
  return true;
}

void Enqueueing::End(bool succeeded) {
  Queue* queue = milestone_.queue;
  if (queue == nullptr) return;
  const Nanoseconds end = SinceOrigin();
  // Another thread may let the held reference go at any time, so this call keeps one of its own.
  const OwnedEvent event(succeeded && is_timed_ ? *event_ : nullptr);
  if (event != nullptr) driver.clRetainEvent(event.get());
  if (event != nullptr && event_ != &own_event_) driver.clRetainEvent(event.get());
  bool watches = false;
  {
    const Locked<Profiler> state;
    state->writer.EndCall(activity_, begin_, end);
    if (!succeeded) return;
    milestone_.number = ++queue->enqueued;
    if (event_ != nullptr && event_ != &own_event_) state->SlotOf(*event_) = {*event_, milestone_};
    Hold(*state, Count(*state, end));
    watches = is_timed_ && !command_.blocks && queue->unwatched > MostUnwatched();
    if (watches && queue->is_in_order) queue->unwatched = 0;
  }
  if (watches) Watch(event.get(), milestone_);
  if (command_.blocks) {
    std::vector<Milestone> reached{milestone_};
    for (const Locked<Profiler> state; cl_event waited : waits_)
      reached.push_back(MilestoneOf(*state, waited));
    NoteWait(begin_, reached);
  }
  if (command_.host != nullptr && Asked().compares_transfers) NoteContents();
}

// Returns its span for the trace.
Span Enqueueing::Count(Profiler& state, Nanoseconds end) {
  Tally& tally = *series_->tally;
  Queue& queue = *milestone_.queue;
  const Span span{.begin = begin_,
                  .end = end,
                  .size = is_launch() ? command_.global : std::array<std::uint64_t, 3>{command_.size},
                  .local = command_.local,
                  .command = is_timed_ ? ++state.commands : 0};
  CountCall(state, tally, span);
  tally.bytes += is_launch() ? fresh_bytes_ : command_.size;
  if (activity_ == Activity::kTransferCall) tally.in_unhindered_calls += end - begin_;
  if (IsTransfer(command_.operation)) CountFollower(end);
  if (is_launch()) {
    tally.tuned += has_run_tuned ? 1 : 0;
    queue.last_small_transfer.reset();
    const Queue* last = std::exchange(state.launching_queues[queue.device], &queue);
    if (!queue.is_in_order || (last != nullptr && last != &queue && !last->is_idle()))
      state.writer.log().devices[queue.device].overlaps_launches = true;
  }
  if (command_.operation == Operation::kDownload && !command_.blocks && Asked().compares_transfers) {
    queue.arrivals.push_back({milestone_.number, queue.device, data()});
    ++state.arriving;
  }

  batch.has_slow_part |= is_launch() ? tally.calls == 1 : command_.size > kLargestTransferInStall;
  if (command_.blocks) return span;
  batch.launches += is_launch() ? 1 : 0;
  batch.in_calls += end - begin_;
  // A call is slower when it has to wake the device.
  series_->fastest_call = std::min(series_->fastest_call, end - begin_);
  batch.if_queued += std::max(series_->fastest_call, series_->last_duration);
  return span;
}

void Enqueueing::CountFollower(Nanoseconds end) {
  std::optional<Operation>& last = milestone_.queue->last_small_transfer;
  if (command_.size == 0) return;  // an unmap, which belongs to its map
  const bool is_small = command_.size < kLeastLargeTransfer;
  if (is_small && last == command_.operation) {
    ++series_->tally->followers;
    if (activity_ != Activity::kTransferCall && !command_.blocks)
      series_->tally->in_queued_followers += end - begin_;
  }
  last = is_small ? std::optional(command_.operation) : std::nullopt;
}

void Enqueueing::Hold(Profiler& state, const Span& span) {
  Queue& queue = *milestone_.queue;
  ++series_->untimed;
  if (!is_timed_) {
    if (command_.is_barrier) return;
    ++queue.untimed.count;
    queue.untimed.expected += series_->MeanDuration();
    return;
  }
  const bool moves_host_data =
      command_.operation == Operation::kUpload || command_.operation == Operation::kDownload;
  queue.timed[milestone_.number] = {
      .event = *event_,
      .queue = &queue,
      .series = series_,
      .represents = std::exchange(series_->untimed, 0),
      .before = std::exchange(queue.untimed, {}),
      .enqueued = span.begin,
      .returned = span.end,
      .is_first_launch = is_launch() && series_->tally->calls == 1,
      .has_wait_list = !waits_.empty(),
      .is_large_transfer = moves_host_data && command_.size >= kLeastLargeTransfer,
      .span = span,
      .listener = is_launch() ? launch_listener : nullptr};
  ++queue.unwatched;
  ++series_->unread;
  state.unread.insert(span.begin);
  state.writer.log().unseen_since = *state.unread.begin();
}

void Enqueueing::NoteContents() const {
  Contents& contents = PerProcess<Profiler>::Get().contents;
  const Queue& queue = *milestone_.queue;
  if (command_.operation == Operation::kDownload) {
    if (command_.blocks) contents.NoteDownload(queue.device, data());
    return;
  }
  // An upload that has not run yet may send what a download or the program is still to write.
  if (!command_.blocks) {
    const bool may_change = !MayWait();
    const Locked<Profiler> state;
    if (queue.is_in_order && state->has_one_observer && IsArriving(queue, data())) ++series_->tally->returned;
    if (may_change || state->arriving > 0) return;
  }
  CountPast(*series_->tally, contents.NoteUpload(queue.device, data()));
}

void CountPast(Tally& uploads, Contents::Past past) {
  const Locked<Profiler> state;
  if (past == Contents::Past::kUploaded) ++uploads.unchanged;
  if (past == Contents::Past::kDownloaded) ++uploads.returned;
}

void NoteWait(Nanoseconds begin, std::span<const Milestone> reached) {
  const Nanoseconds end = SinceOrigin();
  {
    const Locked<Profiler> state;
    ThreadNumber(*state);
    EndBatch(*state, end - begin);
    for (const Milestone& milestone : reached) NoteReached(*state, milestone);
  }
  ReadEnded();
  const Locked<Profiler> state;
  for (const Milestone& milestone : reached) {
    Queue* queue = milestone.queue;
    if (queue == nullptr || !queue->timed.empty()) continue;  // the next timed command will tell
    Explain(*state, {std::max(begin, queue->last_end), end}, queue->untimed);
    if (queue->is_idle()) queue->untimed = {};
  }
  // The event of a command that the layer has not seen.
  if (std::ranges::none_of(reached, &Milestone::queue)) Explain(*state, {begin, end}, {});
}

}  // namespace clgauge::layer
