#pragma once

#include <cstddef>

#include "profile/layer/state.h"

namespace clgauge::profile::layer {

// What an enqueueing call asks for.
struct Command {
  Operation operation = Operation::kCopy;
  std::size_t size = 0;  // in bytes, or for a launch in work-items
  bool blocks = false;
  const void* host = nullptr;  // the data, if it lies in one piece
  cl_kernel kernel = nullptr;
  std::size_t group_shape = 0;
};

// Follows one enqueueing call, from before the driver gets it until End().
class Enqueueing {
 public:
  // `event` is the program's own, which may be null.
  Enqueueing(cl_command_queue queue, const Command& command, bool has_wait_list, cl_event* event);
  Enqueueing(const Enqueueing&) = delete;
  Enqueueing& operator=(const Enqueueing&) = delete;

  // To pass to the driver.
  cl_event* event() const { return event_; }

  void End(bool succeeded);

 private:
  bool Begin(cl_command_queue queue, bool has_wait_list);
  void Count(State& state, Nanoseconds end);
  void NoteContents() const;
  Bytes data() const { return {static_cast<const std::byte*>(command_.host), command_.size}; }

  const Command& command_;
  cl_event* event_;
  cl_event own_event_ = nullptr;
  Queue* queue_ = nullptr;  // null if the queue or the kernel is invalid
  Series* series_ = nullptr;
  Activity activity_ = Activity::kOtherCall;
  bool is_timed_ = false;
  Nanoseconds begin_ = 0;
};

// Call this after each wait of the program's. `queue` is one that is now known to be empty, or null.
void NoteWait(Nanoseconds begin, cl_command_queue queue);

}  // namespace clgauge::profile::layer
