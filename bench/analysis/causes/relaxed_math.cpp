#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/compiler_option.h"
#include "analysis/experiments/gain.h"

namespace clgauge::analysis::causes::relaxed_math {
namespace {

Experiments Propose(const Subject& subject) {
  if (subject.counts != nullptr && CountsOf(subject).TotalArithmetic().flops() == 0) return {};
  return WithOption(subject, "relaxed_math", "-cl-fast-relaxed-math");
}

void Explain(const Subject& /*subject*/, const Trial& /*proof*/, Finding& finding) {
  finding.seen = "The compiler may not reorder sums or use faster, rougher functions.";
  finding.advice = "Allow that if you can do without NaNs, infinities and the last bits.";
}

}  // namespace

Cause Describe() {
  return {
      .id = "relaxed_math",
      .title = "Strict floating-point rules",
      .symptom = "strict floating-point rules hold the compiler back",
      .cure = "Build with -cl-fast-relaxed-math, if you can do without NaNs, infinities and the last bits.",
      .family = "math",
      .least_figure = kSmallestGain,
      .experiments = Propose,
      .explain = Explain};
}

}  // namespace clgauge::analysis::causes::relaxed_math
