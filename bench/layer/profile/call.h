#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "layer/profile/profiler.h"
#include "layer/settings.h"

namespace clgauge::layer {

inline std::uint8_t Magnitude(std::size_t count) { return static_cast<std::uint8_t>(std::bit_width(count)); }

// The calling thread's number, from 1.
std::uint32_t ThreadNumber(Profiler& state);

// Adds a call that has returned to its tally, and to the trace.
void CountCall(Profiler& state, Tally& tally, Span span);

// A binding such as PyOpenCL spends more on wrapping a new kernel object than the driver does on making it.
// That is the time until the thread first gives the object an argument or launches it.
void NoteNewKernelObject(cl_kernel kernel);
void NoteUseOfKernelObject(cl_kernel kernel);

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
  return (below_profiling.*kEntry)(arguments...);
}

}  // namespace clgauge::layer
