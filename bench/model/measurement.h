#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/case.h"
#include "model/point.h"

// What was measured of one row, from the clock to the writer.
namespace clgauge {

// Why a row has no time.
struct RowError {
  enum class Kind {
    kUnsupported,  // the device cannot run it, so the row is skipped
    kBuildFailure,
    kWrongResult,
    kCrash,
    kTimeout,
    kOther,
  };

  Kind kind = Kind::kOther;
  std::string message;
  bool taints_process = false;  // its context may be dead or its memory overwritten

  bool is_skip() const { return kind == Kind::kUnsupported; }
  CLGAUGE_SERIALIZABLE(kind, message, taints_process)
};

enum class Clock { kDevice, kWall };

// The parts of one whole use, in order.
enum class Phase { kContext, kBuild, kAllocation, kUpload, kKernel, kDownload };
std::string_view ToString(Phase phase);
using PhaseSeconds = std::map<Phase, double>;

// Each time is that of one iteration: the mean of the middle half of them.
struct Repetition {
  std::size_t iterations = 0;
  Clock clock = Clock::kWall;
  double seconds = 0;  // by that clock
  double wall_seconds = 0;
  double cpu_seconds = 0;            // of all threads
  std::optional<double> busy_cores;  // for work on the CPU
  std::optional<double> spread;      // the iterations' interquartile range over their time
  PhaseSeconds phases;               // for the scopes that build or move data
  CLGAUGE_SERIALIZABLE(iterations, clock, seconds, wall_seconds, cpu_seconds, busy_cores, spread, phases)
};

// What a ceiling limits. The first four are in the order of Traffic.
enum class Resource { kRead, kWrite, kCopy, kTriad, kF32, kF64 };
std::string_view ToString(Resource resource);
constexpr Resource ResourceOf(Traffic traffic) { return static_cast<Resource>(traffic); }
constexpr Resource ResourceOf(Precision precision) {
  return precision == Precision::kF64 ? Resource::kF64 : Resource::kF32;
}

enum class Side { kDevice, kHost };

struct Ceiling {
  Side side = Side::kDevice;
  Resource resource = Resource::kCopy;

  bool is_memory() const { return resource < Resource::kF32; }
  std::string Name() const;  // "device_copy"

  auto operator<=>(const Ceiling&) const = default;
  CLGAUGE_SERIALIZABLE(side, resource)
};

// What one iteration asks of a ceiling.
struct Demand {
  Ceiling ceiling;
  double amount = 0;           // bytes or operations
  std::optional<double> rate;  // the ceiling, as measured in turns with the row
  bool is_steady = true;       // false where that moved too much to give the row a share
  CLGAUGE_SERIALIZABLE(ceiling, amount, rate, is_steady)
};

// What the driver tells of a built kernel.
struct KernelResources {
  std::size_t most_group_size = 0;
  std::size_t preferred_group_multiple = 1;
  std::size_t local_bytes = 0;
  std::size_t private_bytes = 0;
  CLGAUGE_SERIALIZABLE(most_group_size, preferred_group_multiple, local_bytes, private_bytes)
};

struct KernelTime {
  std::string kernel;
  std::size_t launches = 0;
  double seconds = 0;  // of all of its timed launches in one iteration
  CLGAUGE_SERIALIZABLE(kernel, launches, seconds)
};

struct LaunchFacts {
  std::string source_hash;
  std::string build_options;
  Extent global;  // of the largest launch
  Extent local;
  CLGAUGE_SERIALIZABLE(source_hash, build_options, global, local)
};

// What verifying a run has found, where it has passed.
struct Verdict {
  bool is_checked = false;  // there was a check to pass
  Remarks remarks;
  CLGAUGE_SERIALIZABLE(is_checked, remarks)
};

// One use in a new process, and what it gave.
struct ColdStart {
  std::size_t max_group_size = 0;  // for a family to describe its row with
  std::uint32_t novelty = 0;       // makes the source one that no cache has seen under another number
  CLGAUGE_SERIALIZABLE(max_group_size, novelty)
};

struct ColdSample {
  PhaseSeconds phases;
  Verdict verdict;
  bool built_from_source = true;
  CLGAUGE_SERIALIZABLE(phases, verdict, built_from_source)
};

struct Measurement {
  std::optional<RowError> error;  // with one, the rest says nothing
  std::vector<Repetition> repetitions;
  Work work;
  bool verified = false;
  std::vector<Demand> demands;
  std::optional<LaunchFacts> launch;
  std::vector<KernelTime> kernels;  // where several kernels are timed, the slowest first
  Remarks remarks;                  // of the method and of its checks
  double launch_seconds = 0;        // what as many launches take by the wall clock, if they do nothing

  // The repetition of median time.
  const Repetition& Typical() const;

  CLGAUGE_SERIALIZABLE(error, repetitions, work, verified, demands, launch, kernels, remarks, launch_seconds)
};

}  // namespace clgauge
