#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <unordered_map>
#include <vector>

#include "layer/objects/objects.h"
#include "layer/profile/contents.h"
#include "layer/profile/log_writer.h"

// What profiling knows of the process.
namespace clgauge::layer {

struct Queue;

// What the calls of one tally have in common.
struct SeriesKey {
  Operation operation = Operation::kSetUp;
  std::uint8_t device = 0;
  std::uint8_t magnitude = 0;
  const Kernel* kernel = nullptr;
  std::size_t variant = 0;  // tells local sizes apart, or binaries
  bool is_first_touch = false;

  auto operator<=>(const SeriesKey&) const = default;
};

// A tally, and the state of its sampling.
struct Series {
  Tally* tally = nullptr;
  std::uint64_t untimed = 0;  // commands since the last timed one
  std::uint64_t to_skip = 0;
  std::uint64_t unread = 0;  // timed commands whose events the layer still holds
  Nanoseconds fastest_call = std::numeric_limits<Nanoseconds>::max();
  Nanoseconds last_duration = 0;
  Nanoseconds last_end = 0;

  Nanoseconds MeanDuration() const {
    return tally->represented == 0 ? 0 : tally->on_device / static_cast<Nanoseconds>(tally->represented);
  }
};

// The commands of a queue since its last timed one.
struct Untimed {
  std::uint64_t count = 0;
  Nanoseconds expected = 0;  // on the device
};

using DurationListener = std::function<void(Nanoseconds duration)>;

// A command whose event the layer holds, to read once it is known to have ended.
struct TimedCommand {
  cl_event event = nullptr;
  Queue* queue = nullptr;
  Series* series = nullptr;
  std::uint64_t represents = 1;
  Untimed before;
  Nanoseconds enqueued = 0;
  Nanoseconds returned = 0;  // from that call
  Nanoseconds seen_ended = 0;
  bool is_first_launch = false;
  bool has_wait_list = false;
  bool is_large_transfer = false;  // between the host and the device
  Span span;                       // for the trace, without its times
  DurationListener listener;
};

// A download that did not block.
struct Arrival {
  std::uint64_t number = 0;
  std::uint8_t device = 0;
  Bytes data;  // empty if it does not lie in one piece
};

struct Queue {
  std::uint32_t number = 0;
  std::uint8_t device = 0;
  bool is_in_order = true;
  bool has_profiling = false;
  bool hides_profiling = false;                                      // the program did not ask for it
  std::optional<std::vector<cl_queue_properties>> asked_properties;  // if the layer passed others on

  std::uint64_t enqueued = 0;  // numbers its commands from 1, as their calls return
  std::uint64_t ended = 0;     // all up to this one are known to have
  std::map<std::uint64_t, TimedCommand> timed;
  std::deque<Arrival> arrivals;
  Untimed untimed;
  std::size_t unwatched =
      0;                     // timed commands since the program or the layer last arranged to learn of an end
  Nanoseconds last_end = 0;  // of a timed command
  std::optional<Operation> last_small_transfer;  // since the last launch

  bool is_idle() const { return ended == enqueued; }
};

// Which commands have ended when one has.
struct Milestone {
  Queue* queue = nullptr;
  std::uint64_t number = 0;   // its own, if it is a command
  std::uint64_t follows = 0;  // all up to this one
};

struct Interval {
  Nanoseconds begin = 0;
  Nanoseconds end = 0;
};

struct Profiler {
  std::mutex mutex;
  LogWriter writer;
  Contents contents;  // has its own lock, which is taken first

  std::map<SeriesKey, Series> series;
  std::minstd_rand random;
  std::uint64_t timing_credit = 0;  // so many of the next commands are timed, whatever their series
  std::uint32_t threads = 0;
  std::uint32_t commands = 0;

  std::map<cl_device_id, std::uint8_t> devices;
  std::array<const Queue*, Log::kMostDevices> launching_queues{};  // the last of each device
  std::unordered_map<cl_command_queue, Queue> queues;              // never erased, so pointers stay good
  std::uint32_t queues_made = 0;

  // Of the events that the program has been given lately. Forgetting one only delays what the layer learns.
  std::array<std::pair<cl_event, Milestone>, 1021> milestones{};
  std::vector<TimedCommand> ended;    // and not yet read
  std::vector<Arrival> arrived;       // likewise
  std::multiset<Nanoseconds> unread;  // when each of the held commands was enqueued
  std::size_t arriving = 0;           // in all queues
  bool has_one_observer = true;       // only one thread learns of commands' ends, and only from its own calls

  std::set<std::uint64_t> builds;
  std::deque<Interval> compiles;                   // the last few calls that may have
  std::array<std::size_t, 65> released_buffers{};  // by magnitude

  Series& SeriesOf(const SeriesKey& key);
  std::pair<cl_event, Milestone>& SlotOf(cl_event event);
};

// These ask the driver about a handle that is new to the layer.
std::uint8_t DeviceNumber(cl_device_id device);
Queue* AdoptQueue(cl_command_queue handle);  // null if it is no queue

// The parts of HookProfiling().
void TimeQueues(Dispatch& table);
void TimeBuilds(Dispatch& table);
void TimeMemory(Dispatch& table);
void TimeCommands(Dispatch& table);
void TimeWaits(Dispatch& table);

}  // namespace clgauge::layer
