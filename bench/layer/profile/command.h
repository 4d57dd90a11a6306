#pragma once

#include <cstddef>
#include <span>

#include "layer/profile/profiler.h"

namespace clgauge::layer {

// What an enqueueing call asks for.
struct Command {
  Operation operation = Operation::kCopy;
  std::size_t size = 0;  // in bytes, or for a launch in work-items
  bool blocks = false;
  const void* host = nullptr;  // the data, if it lies in one piece
  bool is_barrier = false;     // or a marker
  cl_kernel kernel = nullptr;
  std::array<std::uint64_t, 3> global{};
  std::array<std::uint16_t, 3> local{};
};

// Follows one enqueueing call, from before the driver gets it until End().
class Enqueueing {
 public:
  // `event` is the program's own, which may be null.
  Enqueueing(cl_command_queue queue, const Command& command, std::span<const cl_event> waits,
             cl_event* event);
  Enqueueing(const Enqueueing&) = delete;
  Enqueueing& operator=(const Enqueueing&) = delete;

  // To pass to the driver.
  cl_event* event() const { return event_; }

  void End(bool succeeded);

 private:
  const Kernel* FindKernel();  // null if it is no kernel
  bool Begin(cl_command_queue handle, SeriesKey key);
  Span Count(Profiler& state, Nanoseconds end);
  void CountFollower(Nanoseconds end);
  void Hold(Profiler& state, const Span& span);
  void NoteContents() const;
  bool is_launch() const { return command_.operation == Operation::kLaunch; }
  Bytes data() const { return ListOf(static_cast<const std::byte*>(command_.host), command_.size); }

  const Command& command_;
  std::span<const cl_event> waits_;
  cl_event* event_;
  cl_event own_event_ = nullptr;
  Milestone milestone_;  // its queue is null if that or the kernel is invalid
  Series* series_ = nullptr;
  Activity activity_ = Activity::kOtherCall;
  bool is_timed_ = false;
  std::size_t fresh_bytes_ = 0;
  Nanoseconds begin_ = 0;
};

void CountPast(Tally& uploads, Contents::Past past);

// Call this after each wait of the program's, with what it has waited for.
void NoteWait(Nanoseconds begin, std::span<const Milestone> reached);

// While it is set, this thread's launches are timed, and it is told the duration of each.
inline thread_local DurationListener launch_listener;

}  // namespace clgauge::layer
