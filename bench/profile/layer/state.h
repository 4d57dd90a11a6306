#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/layer/contents.h"
#include "profile/layer/driver.h"
#include "profile/layer/log_writer.h"

// What the layer knows of the process. An entry for a handle is replaced when the driver uses the handle's
// address again, so most releases need no hook.
namespace clgauge::profile::layer {

struct Queue {
  std::uint32_t number = 0;
  std::uint8_t device = 0;
  bool is_in_order = true;
  bool has_profiling = false;
  bool hides_profiling = false;                                      // the program did not ask for it
  std::optional<std::vector<cl_queue_properties>> asked_properties;  // if the layer passed others on
  bool is_idle = true;
  Nanoseconds last_end = 0;  // of a timed command
};

// How a program was made. The texts are kept only for capture.
struct Recipe {
  std::uint64_t source_hash = 0;
  std::uint64_t hash = 0;  // of the source and options
  std::string source;      // empty for a binary
  std::map<std::string, std::string> headers;
  std::string options;
  std::string directory;  // the current one during the build
};

// All kernel objects of one name from programs of one recipe.
struct Kernel {
  std::string name;
  std::shared_ptr<const Recipe> recipe;
};

struct Buffer {
  std::uint8_t magnitude = 0;
  bool is_reallocated = false;
  std::size_t references = 1;
};

// What the calls of one tally have in common.
struct SeriesKey {
  Operation operation = Operation::kSetUp;
  std::uint8_t device = 0;
  std::uint8_t magnitude = 0;
  const Kernel* kernel = nullptr;
  std::size_t group_shape = 0;

  auto operator<=>(const SeriesKey&) const = default;
};

// A tally, and the state of its sampling.
struct Series {
  Tally* tally = nullptr;
  std::uint64_t untimed = 0;  // commands since the last timed one
  std::uint64_t to_skip = 0;
  Nanoseconds fastest_call = std::numeric_limits<Nanoseconds>::max();
  Nanoseconds last_duration = 0;
  Nanoseconds last_end = 0;
  const Queue* last_queue = nullptr;
};

// A command whose event the layer holds, to read once it has ended.
struct TimedCommand {
  cl_event event = nullptr;
  Queue* queue = nullptr;
  Series* series = nullptr;
  std::uint64_t represents = 1;
  Nanoseconds enqueued = 0;
  bool is_first_launch = false;
  Bytes download;  // where one that does not block will arrive
};

struct State {
  std::mutex mutex;
  LogWriter writer;
  Contents contents;  // has its own lock, which is taken first

  std::map<SeriesKey, Series> series;
  std::list<TimedCommand> timed_commands;
  std::minstd_rand random;
  bool has_one_observer = true;  // only one thread learns of commands' ends, and only from its own calls
  std::uint32_t threads = 0;

  std::map<cl_device_id, std::uint8_t> devices;
  std::unordered_map<cl_command_queue, Queue> queues;
  std::uint32_t queues_made = 0;

  std::unordered_map<cl_program, std::shared_ptr<const Recipe>> programs;
  std::set<std::uint64_t> builds;
  std::map<std::pair<std::uint64_t, std::string>, Kernel> kernels;
  std::unordered_map<cl_kernel, const Kernel*> kernel_objects;

  std::unordered_map<cl_mem, Buffer> buffers;
  std::array<std::size_t, 65> released_buffers{};  // by magnitude

  Series& SeriesOf(const SeriesKey& key);
};

// Made at its first use, and anew in a forked child.
State& ProcessState();

// Holds the state's lock. No call goes to the driver meanwhile: it may call back into the program.
class Locked {
 public:
  State* operator->() const { return &state_; }
  State& operator*() const { return state_; }

 private:
  State& state_ = ProcessState();
  std::lock_guard<std::mutex> lock_{state_.mutex};
};

// Has the state follow forks, and log the exit.
void WatchProcess();

// These ask the driver about a handle that is new to the layer.
std::uint8_t DeviceNumber(cl_device_id device);
Queue* AdoptQueue(cl_command_queue handle);   // null if it is no queue
const Kernel* AdoptKernel(cl_kernel handle);  // null if it is no kernel

}  // namespace clgauge::profile::layer
