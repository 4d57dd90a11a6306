#include "profile/time_split.h"

#include <algorithm>

namespace clgauge::profile {
namespace {

// A slice does not say what overlapped. A host that is in a call is taken to wait for the device's work.
void AddSlice(const Timeline::Slice& slice, Nanoseconds length, TimeSplit& split) {
  const auto of = [&](Activity activity) { return slice[static_cast<std::size_t>(activity)]; };
  Nanoseconds left = length;
  const auto give = [&](double& part, Nanoseconds wanted) {
    const Nanoseconds given = std::clamp<Nanoseconds>(wanted, 0, left);
    part += Seconds(given);
    left -= given;
    return given;
  };
  give(split.start_up, of(Activity::kStartUpCall));
  give(split.builds, of(Activity::kBuildCall));
  Nanoseconds in_calls = of(Activity::kTransferCall) + of(Activity::kOtherCall) + of(Activity::kProfiler);
  in_calls -= give(split.kernels, of(Activity::kKernel));
  in_calls -= give(split.transfers,
                   std::max(of(Activity::kTransfer), std::min(of(Activity::kTransferCall), in_calls)));
  in_calls -= give(split.builds, std::min(of(Activity::kFirstLaunch), in_calls));
  in_calls -= give(split.profiler, std::min(of(Activity::kProfiler), in_calls));
  in_calls -=
      give(split.unexplained, of(Activity::kUnobserved) - of(Activity::kKernel) - of(Activity::kTransfer));
  give(split.waiting, in_calls);
  give(split.host, left);
}

}  // namespace

TimeSplit SplitTime(const Timeline& timeline, Nanoseconds wall) {
  TimeSplit split;
  for (const Timeline::Slice& slice : timeline.slices) {
    const Nanoseconds length = std::min(wall, timeline.width());
    AddSlice(slice, length, split);
    wall -= length;
  }
  split.host += Seconds(wall);  // after the last call
  return split;
}

}  // namespace clgauge::profile
