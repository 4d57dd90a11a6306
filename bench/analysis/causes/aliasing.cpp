#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/rewrites.h"

namespace clgauge::analysis::causes::aliasing {
namespace {

// With one access to each buffer there is nothing for a compiler to reorder.
bool HasAccessesToReorder(const Subject& subject) {
  double accesses = 0;
  for (const LineCounts& line : CountsOf(subject).lines) {
    for (const AccessCounts& access : line.accesses) {
      if (access.site.space == source::Space::kGlobal) accesses += access.executions;
    }
  }
  return accesses > CountsOf(subject).work_items * static_cast<double>(CountsOf(subject).buffers.size());
}

Experiments Propose(const Subject& subject) {
  // With an accumulator, the same experiment proves that.
  return HasAccessesToReorder(subject) && Accumulators(subject).empty() ? RestrictPointers(subject)
                                                                        : Experiments();
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  if (const auto line = BusiestLine(subject)) finding.place = line;
  finding.seen =
      "The compiler must assume that a store may change what another pointer reads, so it keeps all accesses "
      "in order.";
  finding.advice = "Declare the pointers restrict, if their buffers never overlap.";
  finding.example = "kernel void k(global const float* restrict in, global float* restrict out)";
}

}  // namespace

Cause Describe() {
  return {.id = "aliasing",
          .title = "Pointers that may overlap",
          .symptom = "its pointers may overlap, so its accesses stay in order",
          .cure = "Declare the pointers restrict, if their buffers never overlap.",
          .family = "aliasing",
          .cures = RestrictPointers,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::aliasing
