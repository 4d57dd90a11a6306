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
                                  std::size_t every, std::vector<Omission>& omissions) {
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
    if (every > 1) kernel.program.options += fmt::format(" -DCLG_EVERY={}", every);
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

ValueOrError<Counts> RunCounted(Worker& worker, const Workload& workload,
                                const InstrumentedKernels& kernels) {
  const CountedRun run(workload, kernels, worker.device());
  const ValueOrError<BufferContents> buffers = worker.Execute(run.workload(), run.BuffersToRead());
  if (const auto* error = std::get_if<RowError>(&buffers)) return *error;
  return run.Read(std::get<BufferContents>(buffers));
}

void ScaleToWhole(const Workload& workload, const Launch& launch, KernelCounts& counts) {
  const double factor = static_cast<double>(Volume(launch.global)) / counts.work_items;
  counts.work_items *= factor;
  for (auto& [name, traffic] : counts.buffers) {
    const auto bytes = static_cast<double>(FindBuffer(workload.problem.buffers, name)->bytes());
    traffic = {std::min(bytes, factor * traffic.read_bytes), std::min(bytes, factor * traffic.written_bytes)};
  }
  for (LineCounts& line : counts.lines) {
    line.executions *= factor;
    line.arithmetic.Add(source::Arithmetic(line.arithmetic), factor - 1);
    for (auto& [name, calls] : line.built_ins) calls *= factor;
    for (AccessCounts& access : line.accesses) access.executions *= factor;
  }
}

}  // namespace

Counts Count(Worker& worker, source::FrontEnd& front_end, const Workload& workload, std::size_t every) {
  // A later launch would miss the results of the groups that are left out.
  const std::vector<WorkloadStep>& steps = workload.procedure.steps;
  const Launch* only = steps.size() == 1 ? std::get_if<Launch>(steps.data()) : nullptr;
  if (only == nullptr) every = 1;
  std::vector<Omission> omissions;
  InstrumentedKernels kernels = InstrumentAll(worker, front_end, workload.procedure, every, omissions);
  if (kernels.empty()) return {.omissions = std::move(omissions)};
  ValueOrError<Counts> counted = RunCounted(worker, workload, kernels);
  // PoCL's optimiser, and its usual loops over a group, can break the copy of a kernel with barriers under a
  // condition. The counts are the source's, so they are the same without those.
  if (const auto* error = std::get_if<RowError>(&counted);
      error != nullptr && error->kind == RowError::Kind::kCrash) {
    for (auto& [name, kernel] : kernels) kernel.program.options += " -cl-opt-disable";
    Worker careful = worker.With({{"POCL_WORK_GROUP_METHOD", "cbs"}});
    counted = RunCounted(careful, workload, kernels);
  }
  if (const auto* error = std::get_if<RowError>(&counted)) {
    omissions.push_back({.reason = "the instrumented run failed: " + error->message});
    return {.omissions = std::move(omissions)};
  }
  Counts counts = std::get<Counts>(std::move(counted));
  if (every > 1 && only != nullptr && !counts.kernels.empty()) {
    ScaleToWhole(workload, *only, counts.kernels.front());
    omissions.push_back(
        {.kernel = only->kernel,
         .reason = fmt::format("only one work-group in {} was counted and checked for its bounds (--budget)",
                               every)});
  }
  counts.omissions = std::move(omissions);
  return counts;
}

}  // namespace clgauge::analysis
