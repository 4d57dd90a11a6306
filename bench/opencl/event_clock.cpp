#include "opencl/event_clock.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "support/stopwatch.h"

namespace clgauge::opencl {
namespace {

constexpr const char* kSpinSource = R"(
kernel void spin(global uint* sink, uint rounds) {
  uint x = rounds;
  for (uint i = 0; i < rounds; ++i) x = (x ^ (x >> 15)) * 0x2c1b3c6du + i;
  *sink = x;
})";

}  // namespace

double SecondsBetween(const cl::Event& first, const cl::Event& last) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  try {
    start = first.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    end = last.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  } catch (const cl::Error& error) {
    if (error.err() != CL_PROFILING_INFO_NOT_AVAILABLE) throw;
    return 0;
  }
  return 1e-9 * static_cast<double>(static_cast<std::int64_t>(end - start));
}

bool IsPlausible(double event_seconds, double wall_seconds) {
  constexpr double kCoarsestTick = 2e-6;
  return event_seconds > 0 && event_seconds <= 1.05 * wall_seconds + kCoarsestTick;
}

SpinKernel::SpinKernel(Session& session)
    : queue_(session.queue()),
      kernel_(session.Build({.text = kSpinSource}), "spin"),
      sink_(session.context(), CL_MEM_WRITE_ONLY, sizeof(cl_uint)) {
  kernel_.setArg(0, sink_);
}

SpinKernel::Times SpinKernel::Launch() {
  cl::Event event;
  const Stopwatch stopwatch;
  queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, {1}, {1}, nullptr, &event);
  queue_.finish();
  const double wall = stopwatch.Seconds();
  return {SecondsBetween(event, event), wall};
}

SpinKernel::Times SpinKernel::Fastest() {
  kernel_.setArg(1, rounds_);
  return std::ranges::min({Launch(), Launch(), Launch(), Launch()}, {}, &Times::wall);
}

double SpinKernel::EmptyLaunchSeconds() {
  kernel_.setArg(1, cl_uint{0});
  std::array<double, 31> walls{};
  std::ranges::generate(walls, [this] { return Launch().wall; });
  std::ranges::sort(walls);
  return walls[walls.size() / 2];
}

bool SpinKernel::EventsMatchWallClock() {
  // In a short spin the launch, or a busy host, can account for most of the wall time. In a long one not.
  constexpr double kShortest = 2e-3;
  constexpr double kLongest = 50e-3;
  for (;; rounds_ *= 2) {
    const Times times = Fastest();
    const bool agree = IsPlausible(times.events, times.wall) && times.events > 0.7 * times.wall;
    if (agree && times.wall > kShortest) return true;
    if (times.wall > kLongest || rounds_ >= 1U << 31) return false;
  }
}

double SpinKernel::WallSeconds() { return Fastest().wall; }

}  // namespace clgauge::opencl
