#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "layer/format/basics.h"

// What the layer leaves of a profiled run: a file for each process, which the process maps and updates in
// place. So the file is whole after a crash, and does not grow with the run.
namespace clgauge::layer {

using KernelName = FixedText<256>;

enum class Operation : std::uint8_t {
  kSetUp,  // making or releasing devices, contexts and queues
  kCreateProgram,
  kFetchBinary,  // no call of its own: its tally ties a binary's hash to its program
  kBuild,
  kRebuild,  // of what the process has built before, with the same options and for the same devices
  kCreateKernel,
  kRecreateKernel,
  kWrapKernel,  // no call of its own: the host's time between that and the object's first use
  kAllocate,
  kReallocate,  // a buffer of about the size of one that was released
  kRelease,
  kReleaseReallocated,
  kLaunch,
  kUpload,
  kDownload,
  kCopy,  // on the device; fills and migrations too
  kMap,
  kOtherCommand,  // markers, barriers, native kernels and OpenGL's objects
  kWait,
  kStall,     // no call of its own: the part of a wait after short launches that queueing would save
  kProfiler,  // the layer's own hashing and capturing
};
inline constexpr std::size_t kOperations = static_cast<std::size_t>(Operation::kProfiler) + 1;

inline bool IsTransfer(Operation operation) {
  return operation >= Operation::kUpload && operation <= Operation::kMap;
}

// In a smaller transfer, the cost of the call rules.
inline constexpr std::size_t kLeastLargeTransfer = 128 << 10;

// The sum of like calls: of one operation and about one size, on one device, with one kernel.
struct Tally {
  Operation operation = Operation::kSetUp;
  std::uint8_t device = 0;     // in Log::devices
  std::uint8_t magnitude = 0;  // the number of bits in the count of bytes or work-items
  Flag is_first_touch = 0;     // these launches are the first to use some large buffer
  Flag is_of_binary = 0;       // whose source is not known
  std::uint64_t source = 0;    // a hash of the kernel's source or binary
  std::uint64_t program = 0;   // Recipe::hash
  KernelName kernel;

  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;  // for launches, of the buffers that they were the first to use
  Nanoseconds first_call = 0;
  Nanoseconds in_calls = 0;
  Nanoseconds in_unhindered_calls = 0;  // those that had no earlier command to wait for
  std::uint64_t tuned = 0;              // launches for which a tuned kernel stood in

  std::uint64_t timed = 0;        // commands whose events were read
  std::uint64_t represented = 0;  // those, and the untimed ones that each stands for
  Nanoseconds on_device = 0;      // of all that are represented

  std::uint64_t unchanged = 0;  // uploads of data that had been uploaded before
  std::uint64_t returned = 0;   // uploads of data that had been downloaded
  std::uint64_t followers = 0;  // small transfers that follow one of their kind, with no launch between
  Nanoseconds in_queued_followers = 0;  // in the calls of those that were behind other commands
};

enum class Activity : std::uint8_t {
  // The host is in a call.
  kStartUpCall,
  kBuildCall,
  kTransferCall,
  kOtherCall,
  kProfiler,
  // The driver holds back a kernel's first launch, as PoCL does to finish compiling it.
  kFirstLaunch,
  // The device may be at work, on commands that were not timed or not seen to end.
  kUnobserved,
  // The device is at work.
  kKernel,
  kTransfer,
};
inline constexpr std::size_t kActivities = static_cast<std::size_t>(Activity::kTransfer) + 1;

// How long each activity went on within each slice of the run. Slices widen as the run grows.
struct Timeline {
  static constexpr std::size_t kSlices = 8192;
  static constexpr int kFirstWidthBits = 18;  // a quarter of a millisecond
  using Slice = std::array<Nanoseconds, kActivities>;

  int doublings = 0;
  std::array<Slice, kSlices> slices{};

  Nanoseconds width() const { return Nanoseconds{1} << (kFirstWidthBits + doublings); }

  // Joins each pair of slices.
  void Widen() {
    for (std::size_t i = 0; i < kSlices; ++i) {
      for (std::size_t activity = 0; activity < kActivities; ++activity) {
        slices[i][activity] = i < kSlices / 2 ? slices[2 * i][activity] + slices[2 * i + 1][activity] : 0;
      }
    }
    ++doublings;
  }

  // Times count from the run's start. `density` is the share of that stretch which the activity took.
  void Add(Activity activity, Nanoseconds begin, Nanoseconds end, double density = 1) {
    while (end > width() * static_cast<Nanoseconds>(kSlices)) Widen();
    for (begin = std::max<Nanoseconds>(begin, 0); begin < end;) {
      const Nanoseconds slice = begin >> (kFirstWidthBits + doublings);
      const Nanoseconds stop = std::min(end, (slice + 1) * width());
      slices[static_cast<std::size_t>(slice)][static_cast<std::size_t>(activity)] +=
          static_cast<Nanoseconds>(density * static_cast<double>(stop - begin));
      begin = stop;
    }
  }
};

struct LoggedDevice {
  FixedText<128> platform;
  FixedText<128> name;
  FixedText<128> driver;
  std::uint64_t memory_bytes = 0;
  std::uint32_t compute_units = 0;
  Flag is_cpu = 0;
  Flag is_gpu = 0;
  Flag is_simulator = 0;
  Flag shares_host_memory = 0;
  Flag overlaps_launches = 0;  // they went to several queues, or to one that is out of order
};

// One call on a thread, or one command on a queue.
struct Span {
  Nanoseconds begin = 0;
  Nanoseconds end = 0;
  std::array<std::uint64_t, 3> size{};  // a launch's global size, or a transfer's bytes; then zeros
  std::array<std::uint16_t, 3> local{};
  std::uint32_t command = 0;  // from 1: the number that a command shares with the call that enqueued it
  std::uint32_t track = 0;    // the number of the thread or queue
  std::uint16_t tally = 0;
  Flag is_on_device = 0;
};

// Its times count from the run's start. Under --trace, kMostSpans spans follow it in the file.
struct Log {
  static constexpr std::size_t kMostDevices = 32;
  static constexpr std::size_t kMostTallies = 8192;
  static constexpr std::size_t kMostSpans = 1'000'000;

  std::int32_t process = 0;
  std::int32_t parent = 0;
  FixedText<64> program;
  Nanoseconds loaded = 0;  // when the loader, having loaded the drivers, loaded the layer
  Nanoseconds exited = 0;  // when exit() was called, if it was

  // A process that is killed may be in the middle of a call.
  std::int32_t open_calls = 0;
  Activity last_activity = Activity::kOtherCall;
  Nanoseconds last_call = 0;
  Nanoseconds unseen_since = 0;  // when the oldest timed command began that has not been seen to end, if any

  std::uint32_t device_count = 0;
  std::uint32_t tally_count = 0;
  std::uint64_t span_count = 0;  // goes on counting when the file is full
  std::array<LoggedDevice, kMostDevices> devices;
  std::array<Tally, kMostTallies> tallies;
  Timeline timeline;
};

}  // namespace clgauge::layer
