#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "description/description.h"
#include "model/measurement.h"
#include "model/run.h"
#include "model/workload.h"

namespace clgauge {

template <typename Value>
using ValueOrError = std::variant<Value, RowError>;

struct WorkerSettings {
  std::string device;  // as for --device
  std::filesystem::path kernel_dir;
  double timeout_seconds = 60;  // for one step of its work, such as a build or a repetition
  bool flushes_cache = false;   // before each iteration
  CLGAUGE_SERIALIZABLE(device, kernel_dir, timeout_seconds, flushes_cache)
};

// Paired runs: in each round every workload gets one repetition, in random order.
struct Rounds {
  std::size_t count = 1;
  double seconds = 0.02;  // for each repetition; it has at least one iteration
  // A workload whose launches take longer in its first, verified run keeps that run as its only repetition.
  double give_up_seconds = std::numeric_limits<double>::infinity();
  CLGAUGE_SERIALIZABLE(count, seconds, give_up_seconds)
};

struct BuiltProgram {
  std::string log;
  std::map<std::string, KernelResources> kernels;
  CLGAUGE_SERIALIZABLE(log, kernels)
};

using BufferContents = std::map<std::string, std::vector<std::byte>>;

// The process that does all OpenCL work, as its supervisor sees it. It keeps its context, its builds and the
// last problem's inputs and wanted results between requests. After a crash or a hang the request gets an
// error, and the next one gets a new process. Members throw UsageError for what the user must mend, and
// Interrupted after Ctrl-C.
class Worker {
 public:
  explicit Worker(WorkerSettings settings);
  ~Worker();

  const Machine& machine() const;
  const Device& device() const { return machine().device; }

  void SetTimeout(double seconds);

  // Builds the variant's program, to learn its arguments' types.
  ValueOrError<Workload> Resolve(const Description& description, const Point& at, const std::string& variant);

  ValueOrError<BuiltProgram> Build(const Program& program);

  // Runs it once, verifies that, and reads these buffers back.
  ValueOrError<BufferContents> Execute(const Workload& workload, const std::vector<std::string>& buffers);

  // One measurement for each, verified before and after. One that fails costs the others nothing.
  std::vector<Measurement> Sample(const std::vector<Workload>& workloads, const Rounds& rounds);

  // In bytes or operations a second, measured now.
  ValueOrError<double> MeasureCeiling(Ceiling ceiling);

  // Why timings so far may be off. Each reason is given once.
  std::vector<std::string> TakeWarnings();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clgauge
