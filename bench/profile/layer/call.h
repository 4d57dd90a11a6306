#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "profile/layer/settings.h"
#include "profile/layer/state.h"

namespace clgauge::profile::layer {

inline std::uint8_t Magnitude(std::size_t count) { return static_cast<std::uint8_t>(std::bit_width(count)); }

// The calling thread's number, from 1.
std::uint32_t ThreadNumber(State& state);

// Adds a call that has returned to its tally, and to the trace.
void CountCall(State& state, Tally& tally, Nanoseconds begin, Nanoseconds end);

inline void CountPast(Tally& uploads, Contents::Past past) {
  if (past == Contents::Past::kUploaded) ++uploads.unchanged;
  if (past == Contents::Past::kDownloaded) ++uploads.returned;
}

// Times a call that enqueues nothing, from here to the end of the scope.
class Call {
 public:
  explicit Call(Operation operation);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // For what only the call's outcome tells.
  void CountAs(Operation operation) { operation_ = operation; }

  Nanoseconds begin() const { return begin_; }

 private:
  Operation operation_;
  Nanoseconds begin_ = SinceOrigin();
};

// A hook that does no more than that. The entry that it is assigned to gives the last two parameters.
template <auto kEntry, Operation kOperation, typename Result, typename... Arguments>
Result Timed(Arguments... arguments) {
  const Call call(kOperation);
  return (driver.*kEntry)(arguments...);
}

}  // namespace clgauge::profile::layer
