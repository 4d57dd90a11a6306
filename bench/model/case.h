#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/buffer.h"
#include "model/check.h"
#include "model/device.h"
#include "model/program.h"
#include "model/step.h"
#include "support/errors.h"
#include "support/serializable.h"

// OpenCL's handles, without its headers.
struct _cl_command_queue;  // NOLINT(readability-identifier-naming)
struct _cl_program;        // NOLINT(readability-identifier-naming)
struct _cl_kernel;         // NOLINT(readability-identifier-naming)
struct _cl_mem;            // NOLINT(readability-identifier-naming)

// A case is one row as data: a problem, which the variants at a point share, and one variant's method.
// Describing one is cheap, since it allocates and computes nothing.
namespace clgauge {

// The device cannot run this row, which is skipped with this reason.
class Unsupported : public Error {
 public:
  using Error::Error;
};

// The strictest of the GPUs' watchdogs, i915's, resets the device after 0.64 s.
inline constexpr double kLongestGpuLaunch = 0.5;

void RequireFp64(const Device& device);

constexpr std::size_t DivideUp(std::size_t size, std::size_t part) { return (size + part - 1) / part; }
constexpr std::size_t RoundUp(std::size_t size, std::size_t part) { return DivideUp(size, part) * part; }

// The `stream` operation whose mix of reads and writes is nearest to a problem's.
enum class Traffic { kRead, kWrite, kCopy, kTriad };
enum class Precision { kF32, kF64 };
enum class Rate { kBytes, kFlops, kItems };

// The useful work of one iteration, the same for every variant. A count of zero claims no rate.
struct Work {
  double bytes = 0;
  double flops = 0;
  double items = 0;
  std::string item_name = "items";  // in the plural
  std::optional<Rate> shown;  // the rate that people see; by default the first of those three with a count
  // The ceilings that bound it. The memory's applies once its buffers reach BeyondCacheBytes().
  std::optional<Traffic> traffic;
  std::optional<Precision> precision;
  bool sets_ceiling = false;  // for `stream` and `flops`: the best rate of such rows is that ceiling

  double Count(Rate rate) const;
  std::optional<Rate> Shown() const;  // nothing if it claims no rate
  CLGAUGE_SERIALIZABLE(bytes, flops, items, item_name, shown, traffic, precision, sets_ceiling)
};

// Buffers of this many bytes in all do not stay in the device's caches.
std::size_t BeyondCacheBytes(const Device& device);

struct Problem {
  std::vector<Buffer> buffers;
  Oracle oracle;  // only a user's kernel may go without, and its rows then say UNVERIFIED
  Work work;
  std::size_t oracle_bytes = 0;  // host memory that the oracle takes, where that is much
};

// --- Steps

// Waits on the host until the device has finished.
struct Wait {};

// Copies between a buffer placed on the host and one on the device, in either direction.
struct Transfer {
  std::string from;
  std::string to;
  bool by_mapping = false;  // map, memcpy and unmap, in place of a read or write command
};

// Work on the CPU. A method with such a step has all of its buffers on the host, and uses no OpenCL.
struct OnHost {
  std::function<void(const Arrays& buffers)> run;
  bool timed = true;
};

// What a family's own OpenCL calls work with. Each handle lives as long as the calls do.
struct DriverObjects {
  _cl_command_queue* queue = nullptr;
  _cl_program* program = nullptr;           // built, if it was asked for
  std::map<std::string, _cl_mem*> buffers;  // those on the device
  // A new kernel of the program with the launch's arguments set, for the caller to release.
  std::function<_cl_kernel*(const Launch& launch)> bind;
  Arrays on_host;  // those that the method places on the host
};

// OpenCL calls that no other step stands for, such as a library's. `prepare` runs once, outside the timer,
// and returns what is timed. That must wait for any queue of its own making.
struct DriverCalls {
  std::function<std::function<void()>(const DriverObjects& objects)> prepare;
  bool uses_program = false;
  bool timed = true;
};

using Step = std::variant<Launch, FillBuffer, CopyBuffer, Upload, Download, RepeatWhile, Wait, Transfer,
                          OnHost, DriverCalls>;

// --- Methods

// What one iteration's time covers.
enum class Scope {
  kSteps,        // by the device's clock if all of them are launches, else by the wall's
  kStepsByWall,  // from the first enqueue until the host knows that the last step has ended
  kRoundTrip,    // upload, steps and download
  // Each iteration of these takes a new process. Their rows give the time of each phase.
  kFirstResult,  // build and steps, once the context and the driver's compiler have started
  kWholeUse,     // context, build, allocation, upload, steps and download
};

// Where such a new process gets its program.
enum class Origin { kSource, kDriverCache, kBinaryCache };

enum class HostMemory { kPageable, kPinned };

struct Method {
  Program program;
  std::map<std::string, Program> other_programs;
  std::vector<Buffer> buffers;  // its own, beside the problem's: mostly Scratch()
  std::vector<Step> steps;
  Scope scope = Scope::kSteps;
  Origin origin = Origin::kSource;
  // Uses of the steps for each wait, each on its own copy of what it updates in place. Times are for one use.
  std::size_t batch = 1;
  std::map<std::string, HostMemory> placed_on_host;  // for Transfer and DriverCalls steps
  Oracle oracle;  // in place of the problem's, for a variant that promises another accuracy
  std::map<std::string, std::string> final_names;  // the buffer that a check reads, where steps swap names
  std::optional<double> traffic_bytes;  // the traffic that it must make, if it reuses data across steps
  bool has_ceiling = true;              // false where no measured one applies, as on matrix units
  std::string label;                    // a remark for the row, such as "zero-copy"

  std::vector<const Launch*> Launches() const;
  bool IsOnHost() const;
  bool UsesProgram() const;
  bool TakesNewProcess() const { return scope == Scope::kFirstResult || scope == Scope::kWholeUse; }
};

// A method of one OnHost step.
Method HostMethod(std::function<void(const Arrays& buffers)> run, std::vector<Buffer> scratch = {});

struct Case {
  Problem problem;
  Method method;

  std::vector<Buffer> AllBuffers() const;
};

}  // namespace clgauge
