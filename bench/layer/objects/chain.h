#pragma once

#include <functional>
#include <span>

#include "layer/driver.h"

namespace clgauge::layer {

// Commands of the layer's own around a launch. Each waits for the one before it, on a queue of either kind,
// and none blocks.
class Chain {
 public:
  using Step = std::function<cl_int(cl_uint wait_count, const cl_event* waits, cl_event* event)>;

  // The first waits for these events.
  Chain(cl_command_queue queue, std::span<const cl_event> waits) : queue_(queue), waits_(waits) {}

  // Both do nothing after a failure.
  void Add(const Step& step);
  void Require(bool has_worked) { is_sound_ = is_sound_ && has_worked; }

  // Goes on from a command that someone else has enqueued, with waits().
  void Follow(cl_event event);

  cl_command_queue queue() const { return queue_; }
  cl_context context() const;
  bool is_sound() const { return is_sound_; }

  // What a further command must wait for. It is valid until the chain changes.
  std::span<const cl_event> waits() const { return waits_; }

  // Calls `then` when all have ended, with whether they did well. That is before this returns if `waits`,
  // and else in a callback. At its exit the process gives callbacks a moment to come.
  void Then(bool waits, std::function<void(bool has_worked)> then);

 private:
  void Take(cl_event event);

  cl_command_queue queue_;
  std::span<const cl_event> waits_;
  OwnedEvent owned_;
  cl_event last_ = nullptr;
  bool is_sound_ = true;
};

}  // namespace clgauge::layer
