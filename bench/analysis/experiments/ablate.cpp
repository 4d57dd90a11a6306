#include "analysis/experiments/ablate.h"

#include <algorithm>
#include <array>
#include <vector>

#include "analysis/experiments/launches.h"

namespace clgauge::analysis {

source::KernelFacts FactsOf(source::FrontEnd& front_end, const Workload& workload,
                            const std::string& kernel) {
  const std::vector<source::KernelFacts> all = OrUnsupported(front_end.Kernels(ProgramOf(workload, kernel)));
  const auto found = std::ranges::find(all, kernel, &source::KernelFacts::name);
  if (found == all.end()) throw Unsupported("Clang sees no kernel {}", kernel);
  return *found;
}

std::vector<contract::Parameter> ParametersOf(source::FrontEnd& front_end, const Workload& workload,
                                              const std::string& kernel) try {
  using enum contract::Parameter::Kind;
  constexpr std::array kKinds{kValue, kBuffer, kImage, kSampler};  // in the order of the source's
  std::vector<contract::Parameter> parameters;
  for (const source::Parameter& facts : FactsOf(front_end, workload, kernel).parameters) {
    const bool is_local = facts.space == source::Space::kLocal;
    parameters.push_back({.name = facts.name,
                          .kind = is_local ? kLocalMemory : kKinds.at(static_cast<std::size_t>(facts.kind)),
                          .element_bytes = facts.element_bytes,
                          .is_written = facts.is_written && !is_local});
    for (const source::NamedField& named : facts.fields) parameters.back().fields.push_back(named.field);
  }
  return parameters;
} catch (const Unsupported&) {
  return {};
}

Workload Expanded(source::FrontEnd& front_end, Workload workload, const std::string& kernel) {
  Program& program = ProgramOf(workload, kernel);
  program = OrUnsupported(front_end.Expand(program));
  return workload;
}

Ablated Ablate(source::FrontEnd& front_end, const Workload& workload, const source::RewriteRequest& request) {
  Workload ablated = Expanded(front_end, workload, request.kernel);
  Program& program = ProgramOf(ablated, request.kernel);
  const source::Rewritten rewritten = OrUnsupported(front_end.Rewrite(program, request));
  program = source::Edited(program, rewritten.edits);
  ablated.keeps_result = false;
  // The result now means nothing, so a loop that waits for one might run to its limit.
  const auto waits = [](const WorkloadStep& step) { return std::holds_alternative<RepeatWhile>(step); };
  if (std::ranges::any_of(ablated.procedure.steps, waits)) {
    throw Unsupported("the number of launches depends on the result");
  }
  return {ablated, rewritten.room, rewritten.change.line};
}

Workload SomeGroups(source::FrontEnd& front_end, const Workload& workload, const std::string& kernel,
                    std::size_t every) {
  return Ablate(front_end, workload, source::RequestOf(kernel, source::SomeGroups{every})).workload;
}

Experiment Ablation(const Subject& subject, const source::RewriteRequest& request,
                    const std::string& summary) {
  return {.name = request.name,
          .kernel = subject.kernel,
          .effect = Effect::kGivesBound,
          .apply = [&front_end = subject.source, request, summary](const Workload& workload) {
            Ablated ablated = Ablate(front_end, workload, request);
            return Changed{{summary, ablated.place}, std::move(ablated.workload)};
          }};
}

bool Applies(const Experiment& experiment, const Subject& subject) try {
  experiment.apply(subject.workload);
  return true;
} catch (const Unsupported&) {
  return false;
}

}  // namespace clgauge::analysis
