#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "analysis/experiments/experiment.h"
#include "contract/contract.h"
#include "source/ablations.h"
#include "source/client.h"

// Applies the ablations of source/ablations/. All of these throw Unsupported where the front end declines.
namespace clgauge::analysis {

template <typename Value>
Value OrUnsupported(source::Answer<Value> answer) {
  if (const auto* declined = std::get_if<source::Declined>(&answer))
    throw Unsupported("{}", declined->reason);
  return std::get<Value>(std::move(answer));
}

source::KernelFacts FactsOf(source::FrontEnd& front_end, const Workload& workload, const std::string& kernel);

// As a contract has them. None if Clang cannot read the source.
std::vector<contract::Parameter> ParametersOf(source::FrontEnd& front_end, const Workload& workload,
                                              const std::string& kernel);

// The same workload, with the macros of the kernel's program expanded.
Workload Expanded(source::FrontEnd& front_end, Workload workload, const std::string& kernel);

struct Ablated {
  Workload workload;  // which no longer keeps the result
  std::optional<source::Room> room;
  std::optional<source::Line> place;
};

Ablated Ablate(source::FrontEnd& front_end, const Workload& workload, const source::RewriteRequest& request);

// Only the last work-group of the kernel's launches runs, and one in `every` of the others.
Workload SomeGroups(source::FrontEnd& front_end, const Workload& workload, const std::string& kernel,
                    std::size_t every);

// An ablation of the subject's kernel that needs no change to its launches.
Experiment Ablation(const Subject& subject, const source::RewriteRequest& request,
                    const std::string& summary);

template <typename Parameters>
Experiment Ablation(const Subject& subject, const Parameters& parameters, const std::string& summary) {
  return Ablation(subject, source::RequestOf(subject.kernel, parameters), summary);
}

// Whether the experiment can be made of the subject. It costs a parse, and no build.
bool Applies(const Experiment& experiment, const Subject& subject);

}  // namespace clgauge::analysis
