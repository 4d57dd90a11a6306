#include "analysis/tune/captured_workload.h"

#include <set>
#include <utility>

#include <fmt/format.h>

#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"

namespace clgauge::analysis {

void AppendLaunches(Workload more, Workload& workload) {
  const std::string suffix = fmt::format("_of_launch_{}", workload.procedure.steps.size() + 1);
  for (WorkloadBuffer& buffer : more.problem.buffers) {
    buffer.name += suffix;
    if (buffer.view) buffer.view->parent += suffix;
    workload.problem.buffers.push_back(std::move(buffer));
  }
  for (const std::string& name : more.procedure.written) workload.procedure.written.insert(name + suffix);
  for (Launch* launch : LaunchesOf(more)) {
    for (Argument& argument : launch->arguments) {
      if (auto* name = std::get_if<std::string>(&argument)) *name += suffix;
    }
    workload.procedure.steps.emplace_back(std::move(*launch));
  }
}

void PoisonOutputs(source::FrontEnd& front_end, Workload& workload) {
  std::set<std::string> kept;
  for (const WorkloadBuffer& buffer : workload.problem.buffers) {
    if (buffer.view) kept.insert({buffer.name, buffer.view->parent});
  }
  for (const Launch* launch : LaunchesOf(workload)) {
    const source::KernelFacts facts = FactsOf(front_end, workload, launch->kernel);
    for (std::size_t index = 0; index < launch->arguments.size(); ++index) {
      const source::Parameter& parameter = facts.parameters.at(index);
      const auto* name = std::get_if<std::string>(&launch->arguments[index]);
      if (name != nullptr && (!parameter.is_written || (parameter.is_read && !parameter.is_written_first)))
        kept.insert(*name);
    }
  }
  for (WorkloadBuffer& buffer : workload.problem.buffers) {
    if (kept.contains(buffer.name)) continue;
    buffer.role = Role::kOutput;
    buffer.contents = Poisoned();
  }
}

bool FillFloats(const std::string& expression, Workload& workload) {
  bool has_floats = false;
  for (WorkloadBuffer& buffer : workload.problem.buffers) {
    if (!buffer.is_filled() || buffer.view || buffer.type.is_struct()) continue;
    const Field& field = buffer.type.fields.at("");
    if (!field.number.is_floating()) continue;
    buffer.contents = std::vector{FieldFill{field, {expression}}};
    has_floats = true;
  }
  return has_floats;
}

}  // namespace clgauge::analysis
