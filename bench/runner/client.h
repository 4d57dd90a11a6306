#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "runner/protocol.h"
#include "support/process.h"

namespace clgauge {

template <typename Value>
using ValueOrError = std::variant<Value, RowError>;

// The process that does all OpenCL work, as its supervisor sees it. It keeps its context, its builds and the
// last problem's inputs and wanted results between requests. After a crash or a hang the request gets an
// error, and the next one gets a new process. Members throw UsageError for what the user must mend, and
// Interrupted after Ctrl-C.
class Worker {
 public:
  explicit Worker(WorkerSettings settings, const std::filesystem::path& program = OwnExecutable(),
                  Environment environment = {});
  ~Worker();

  const Machine& machine() const;
  const Device& device() const { return machine().device; }

  void SetTimeout(double seconds);

  // Another process for the same device, whose driver sees these variables.
  Worker With(Environment environment) const;

  // Builds the variant's program, to learn its arguments' types.
  ValueOrError<Workload> Resolve(const Description& description, const Point& at, const std::string& variant);

  ValueOrError<BuiltProgram> Build(const Program& program);

  // Runs it once, verifies that, and reads these buffers back.
  ValueOrError<BufferContents> Execute(const Workload& workload, const std::vector<std::string>& buffers);

  // One measurement for each, verified before and after. One that fails costs the others nothing.
  std::vector<Measurement> Sample(const std::vector<Workload>& workloads, const Rounds& rounds);

  // Measures the rows as Google Benchmark decides. Tells of each as work on it begins or resumes, and gives
  // its measurement as it ends. A ceiling that fails costs no row: it is taken from `ceilings`, with a
  // warning.
  void Benchmark(std::vector<RowToMeasure> rows, std::set<Ceiling>& ceilings,
                 const std::function<void(std::size_t row)>& on_begin,
                 const std::function<void(std::size_t row, Measurement measurement)>& on_end);

  // Returns whether the process has come through.
  bool Precompile(std::vector<RowToMeasure> rows);

  ValueOrError<ColdSample> StartCold(const RowToMeasure& row, const ColdStart& start);

  // In bytes or operations a second, measured now.
  ValueOrError<double> MeasureCeiling(Ceiling ceiling);

  // Why timings so far may be off. Ask when the measuring is done.
  std::vector<std::string> TakeWarnings();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A selector for each device that is no simulator.
std::vector<std::string> AllDevices();

}  // namespace clgauge
