#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "layer/format/use.h"
#include "layer/objects/objects.h"

namespace clgauge::layer {

// Whether a tuned kernel stood in for this thread's last launch.
inline thread_local bool has_run_tuned = false;

// The contract for a kernel on a device; or else the nearest one of its name, and why that is none.
struct Match {
  std::size_t entry = 0;  // in the plan
  std::optional<Refusal> refusal;
  const TwinBinary* twin = nullptr;
};

// What substitution knows of the process.
struct Substituter {
  Substituter();

  bool HasContractFor(const Kernel& kernel) const;

  Plan plan;  // never changes
  std::span<Usage> usage;

  std::mutex mutex;
  std::map<std::pair<const Kernel*, cl_device_id>, Match> matches;
};

// For a kernel that HasContractFor().
Match MatchOf(const Kernel& kernel, cl_device_id device);

// Notes a binary with the contracts that are for its source.
void NoteFetchedBinary(std::uint64_t hash, const Recipe& recipe, std::span<const cl_device_id> devices);

// Adds one to a member of a Usage, and returns the sum.
inline std::uint64_t Increment(std::uint64_t& count) {
  return std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace clgauge::layer
