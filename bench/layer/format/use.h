#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "contract/contract.h"
#include "layer/format/basics.h"
#include "layer/format/capture.h"
#include "layer/format/recipe.h"
#include "support/serializable.h"

// The folder of a run with tuned kernels. clgauge writes the plan, and each process the rest:
//   plan          a Plan
//   usage-XXXXXX  a Usage for each of its contracts, mapped
//   check-XXXXXX  a CheckRecord, for a launch whose copies were not all alike
namespace clgauge::layer {

inline constexpr const char* kPlanFile = "plan";
inline constexpr const char* kUsagePrefix = "usage-";
inline constexpr const char* kCheckPrefix = "check-";

// A contract's source, as one driver has built it.
struct TwinBinary {
  DeviceNames device;
  std::string binary;  // empty if the build failed
  CLGAUGE_SERIALIZABLE(device, binary)
};

struct Plan {
  struct Entry {
    contract::Contract contract;
    std::vector<TwinBinary> twins;
    CLGAUGE_SERIALIZABLE(contract, twins)
  };

  std::vector<Entry> entries;
  bool checks = false;  // tuned kernels run on copies alone, for a sample of the launches
  CLGAUGE_SERIALIZABLE(entries, checks)
};

// Why a launch went to the original, in the order in which the layer asks.
enum class Refusal : std::uint8_t {
  kOtherDevice,
  kUnknownProgram,
  kOtherSource,
  kOtherIncludes,
  kOtherOptions,
  kOtherDriver,  // than the twin was built with
  kNotBuilt,
  kNotLoaded,
  kInCallback,  // before the twin was loaded, or while another thread used it
  kUnknownArgument,
  kConditions,
  kMayBeInvalid,
  kNotEnqueued,
};
inline constexpr std::size_t kRefusals = static_cast<std::size_t>(Refusal::kNotEnqueued) + 1;

// What became of the launches of a contract's kernel, in one process.
struct Usage {
  std::uint64_t tuned = 0;
  std::array<std::uint64_t, kRefusals> refused{};
  std::uint64_t failed_condition = 0;  // from 1, in the last tier: of the first launch that was refused so
  std::uint64_t other_driver = 0;      // a hash of the one that had no twin
  std::uint64_t checked = 0;           // launches whose copies were run and read
  std::uint64_t unchecked = 0;         // and those of the sample for which that failed
  // The binaries that the program has fetched from the contract's source, and may load in a later run.
  std::array<std::uint64_t, 4> fetched_binaries{};
};

struct CheckRecord {
  // What an argument covers after the launch. A later copy is empty if it is the same as the first.
  struct Result {
    std::size_t argument = 0;
    MemoryRecord shape;
    std::string original;
    std::string repeated;  // by the original once more
    std::string tuned;
    CLGAUGE_SERIALIZABLE(argument, shape, original, repeated, tuned)
  };

  std::size_t entry = 0;  // in the plan
  std::size_t tier = 0;
  std::uint64_t launch = 0;  // from 1, among those that the contract allows
  std::vector<Result> results;
  CLGAUGE_SERIALIZABLE(entry, tier, launch, results)
};

}  // namespace clgauge::layer
