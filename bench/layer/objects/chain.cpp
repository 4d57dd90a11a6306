#include "layer/objects/chain.h"

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include "layer/per_process.h"

namespace clgauge::layer {
namespace {

struct OpenChains {
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t count = 0;
};

void CountOpenChain(int step) {
  const Locked<OpenChains> open;
  open->count += static_cast<std::size_t>(step);
  open->changed.notify_all();
}

void AwaitOpenChains() {
  constexpr std::chrono::seconds kPatience(2);
  OpenChains& open = PerProcess<OpenChains>::Get();
  std::unique_lock lock(open.mutex);
  for (std::size_t left = 0; (left = open.count) > 0;) {
    if (!open.changed.wait_for(lock, kPatience, [&] { return open.count != left; })) return;
  }
}

void CL_CALLBACK OnChainEnd(cl_event /*event*/, cl_int status, void* data) {
  (*std::unique_ptr<std::function<void(bool)>>(static_cast<std::function<void(bool)>*>(data)))(status ==
                                                                                               CL_COMPLETE);
  CountOpenChain(-1);
}

}  // namespace

void Chain::Add(const Step& step) {
  if (!is_sound_) return;
  cl_event event = nullptr;
  Require(step(static_cast<cl_uint>(waits_.size()), waits_.empty() ? nullptr : waits_.data(), &event) ==
          CL_SUCCESS);
  if (is_sound_) Take(event);
}

void Chain::Follow(cl_event event) {
  driver.clRetainEvent(event);
  Take(event);
}

void Chain::Take(cl_event event) {
  owned_.reset(last_ = event);
  waits_ = {&last_, 1};
}

cl_context Chain::context() const {
  return Info<cl_context>(driver.clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT);
}

void Chain::Then(bool waits, std::function<void(bool has_worked)> then) {
  if (last_ == nullptr) return then(is_sound_);
  if (waits) return then(driver.clWaitForEvents(1, &last_) == CL_SUCCESS && is_sound_);

  [[maybe_unused]] static const int at_exit = std::atexit(AwaitOpenChains);
  // If the driver refuses the callback this is never freed, since it owns memory that commands still write.
  auto* callback = new std::function<void(bool)>(
      [then = std::move(then), is_sound = is_sound_](bool has_worked) { then(has_worked && is_sound); });
  CountOpenChain(1);
  if (driver.clSetEventCallback(last_, CL_COMPLETE, OnChainEnd, callback) != CL_SUCCESS) CountOpenChain(-1);
  driver.clFlush(queue_);
}

}  // namespace clgauge::layer
