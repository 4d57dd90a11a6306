#pragma once

#include <atomic>
#include <mutex>

#include <pthread.h>

namespace clgauge::layer {

// Made at its first use, and anew in a forked child. It is never destroyed, since the program may call OpenCL
// from its own destructors.
template <typename State>
class PerProcess {
 public:
  static State& Get() {
    if (State* state = IfMade()) return *state;
    const std::lock_guard lock(creation);
    [[maybe_unused]] static const int watch = pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
    if (current == nullptr) current = new State;
    return *current;
  }

  static State* IfMade() { return current.load(std::memory_order_acquire); }

 private:
  static inline std::atomic<State*> current = nullptr;
  static inline std::mutex creation;
};

// Holds that state's `mutex`. No call goes to the driver meanwhile: it may call back into the program.
template <typename State>
class Locked {
 public:
  State* operator->() const { return &state_; }
  State& operator*() const { return state_; }

 private:
  State& state_ = PerProcess<State>::Get();
  std::lock_guard<std::mutex> lock_{state_.mutex};
};

// Null if the map lacks the key.
template <typename Map>
auto* Find(Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace clgauge::layer
