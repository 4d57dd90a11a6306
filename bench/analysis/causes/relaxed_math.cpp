#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/compiler_option.h"
#include "analysis/experiments/gain.h"

namespace clgauge::analysis::causes::relaxed_math {
namespace {

Experiments Cures(const Subject& subject) {
  return WithOption(subject, "relaxed_math", "-cl-fast-relaxed-math");
}

Experiments Propose(const Subject& subject) {
  return CountsOf(subject).TotalArithmetic().flops() > 0 ? Cures(subject) : Experiments();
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
      .cures = Cures,
      .proofs = Propose,
      .explain = Explain};
}

}  // namespace clgauge::analysis::causes::relaxed_math
