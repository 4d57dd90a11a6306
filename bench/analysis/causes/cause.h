#pragma once

#include <string_view>
#include <vector>

#include "analysis/causes/finding.h"
#include "analysis/experiments/experiment.h"

namespace clgauge::analysis {

struct Diagnosis;
struct Trial;

// One reason for which a kernel can be slow. Each is defined in the file of its id.
struct Cause {
  std::string_view id;        // as "uncoalesced"
  std::string_view title;     // as "Scattered accesses to global memory"
  std::string_view symptom;   // a clause for a headline, as "its accesses to global memory are scattered"
  std::string_view cure;      // for `clgauge explain`
  std::string_view family;    // the built-in one that shows it
  bool is_in_kernel = true;   // or else in what a program does around it
  bool is_fault = false;      // it makes the kernel wrong, and not slow
  double least_figure = 1.2;  // for a finding

  using Proposal = Experiments (*)(const Subject&);

  // The changes that could cure it on this device, whatever the kernel. The best guess comes first.
  Proposal cures = [](const Subject&) { return Experiments(); };
  // What would prove it in a kernel that has counts: none if they rule it out. Null if that is the cures.
  Proposal proofs = nullptr;
  // Several cures at once. Only `diagnose` tries these, since `tune` stacks them by itself.
  Proposal combinations = [](const Subject&) { return Experiments(); };
  // Completes the finding that this trial has proved: its line, and its words.
  void (*explain)(const Subject&, const Trial& proof, Finding&) = nullptr;
  // For a cause that shows without an experiment. The diagnosis has the findings of the causes before it.
  std::vector<Finding> (*observe)(const Workload&, const Diagnosis&) = nullptr;

  // Those that are worth their time in this kernel.
  Experiments ExperimentsOn(const Subject& subject) const {
    return subject.counts != nullptr && proofs != nullptr ? proofs(subject) : cures(subject);
  }
};

// Those that tend to cost most come first.
const std::vector<Cause>& Causes();

}  // namespace clgauge::analysis
