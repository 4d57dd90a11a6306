#include <algorithm>
#include <set>
#include <utility>
#include <variant>

#include "counts/counted_run.h"
#include "counts/counts.h"
#include "runner/client.h"
#include "source/client.h"

namespace clgauge::analysis {
namespace {

// The counters take registers, and NVIDIA's compiler does not know that a group must fit into 65536 of them.
std::string RegisterLimit(const Program& program, const std::string& kernel, const Procedure& procedure,
                          const Device& device) {
  if (!device.Has("cl_nv_compiler_options") || program.options.find("maxrregcount") != std::string::npos)
    return "";
  std::size_t group = 1;
  for (const WorkloadStep& step : procedure.steps) {
    const auto* launch = std::get_if<Launch>(&step);
    if (launch != nullptr && launch->kernel == kernel) group = std::max(group, Volume(launch->local));
  }
  return group <= 256 ? "" : fmt::format(" -cl-nv-maxrregcount={}", group <= 512 ? 128 : 64);
}

// Leaves out those kernels that Clang or the device's compiler does not take.
InstrumentedKernels InstrumentAll(Worker& worker, source::FrontEnd& front_end, const Procedure& procedure,
                                  std::vector<Omission>& omissions) {
  InstrumentedKernels kernels;
  std::set<InstrumentedKernels::key_type> seen;
  for (const WorkloadStep& step : procedure.steps) {
    const auto* launch = std::get_if<Launch>(&step);
    if (launch == nullptr || !seen.emplace(launch->program, launch->kernel).second) continue;
    const Program& program =
        launch->program.empty() ? procedure.program : procedure.other_programs.at(launch->program);
    source::Answer<source::Instrumented> answer = front_end.Instrument(program, launch->kernel);
    if (const auto* declined = std::get_if<source::Declined>(&answer)) {
      omissions.push_back({.kernel = launch->kernel, .reason = "Clang cannot read it: " + declined->reason});
      continue;
    }
    auto& kernel = std::get<source::Instrumented>(answer);
    kernel.program.options += RegisterLimit(kernel.program, launch->kernel, procedure, worker.device());
    const ValueOrError<BuiltProgram> built = worker.Build(kernel.program);
    if (const auto* error = std::get_if<RowError>(&built)) {
      omissions.push_back(
          {.kernel = launch->kernel, .reason = "its instrumented copy does not build: " + error->message});
      continue;
    }
    for (const auto& [what, line] : kernel.left_out)
      omissions.push_back({launch->kernel, line, what + " is not counted"});
    kernels[{launch->program, launch->kernel}] = std::move(kernel);
  }
  return kernels;
}

}  // namespace

Counts Count(Worker& worker, source::FrontEnd& front_end, const Workload& workload) {
  std::vector<Omission> omissions;
  InstrumentedKernels kernels = InstrumentAll(worker, front_end, workload.procedure, omissions);
  if (kernels.empty()) return {.omissions = std::move(omissions)};
  const CountedRun run(workload, std::move(kernels), worker.device());
  const ValueOrError<BufferContents> buffers = worker.Execute(run.workload(), run.BuffersToRead());
  if (const auto* error = std::get_if<RowError>(&buffers)) {
    omissions.push_back({.reason = "the instrumented run failed: " + error->message});
    return {.omissions = std::move(omissions)};
  }
  Counts counts = run.Read(std::get<BufferContents>(buffers));
  counts.omissions = std::move(omissions);
  return counts;
}

}  // namespace clgauge::analysis
