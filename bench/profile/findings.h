#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace clgauge::profile {

enum class BottleneckKind {
  kRebuilds,
  kRepeatedUploads,
  kRoundTrips,
  kWaits,
  kPageableTransfers,
  kSmallTransfers,
  kAllocations,
  kStartUp,
  kHostBound,
  kKernelBound,
  kTransferBound,
  kCallBound,
  kUnexplained,
};

// As in a result file: "repeated_uploads".
std::string_view IdOf(BottleneckKind kind);

struct Bottleneck {
  BottleneckKind kind = BottleneckKind::kStartUp;
  double seconds = 0;
  std::uint64_t count = 0;  // of the calls to blame
  double bytes = 0;         // that they moved
  // For pageable transfers to a device with memory of its own, in bytes a second.
  double rate = 0;
  double pinned_rate = 0;
  std::string kernel;  // that dominates
};

// In bytes a second, from or to pinned memory.
struct PinnedRates {
  double upload = 0;
  double download = 0;
};

// Asked only where transfers take long enough to matter.
using MeasurePinned = std::function<std::optional<PinnedRates>(const Device&)>;

// What takes a real share of the run, the costliest first.
std::vector<Bottleneck> Find(const Profile& profile, const MeasurePinned& measure_pinned);

}  // namespace clgauge::profile
