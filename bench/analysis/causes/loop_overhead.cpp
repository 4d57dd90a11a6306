#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/rewrites.h"

namespace clgauge::analysis::causes::loop_overhead {
namespace {

Experiments Propose(const Subject& subject) {
  constexpr double kWorthUnrolling = 4;
  return PassesOf(subject) >= kWorthUnrolling ? UnrollLoops(subject) : Experiments();
}

void Explain(const Subject& /*subject*/, const Trial& /*proof*/, Finding& finding) {
  finding.seen =
      "Each pass of this loop pays for its test, and waits for its own loads before the next pass starts "
      "any.";
  finding.advice = "Unroll it.";
  finding.example = "#pragma unroll 8\nfor (int k = 0; k < n; ++k) ...";
}

}  // namespace

Cause Describe() {
  return {.id = "loop_overhead",
          .title = "A loop that is not unrolled",
          .symptom = "a loop is not unrolled",
          .cure = "Put #pragma unroll before the loop.",
          .family = "matmul",
          .cures = UnrollLoops,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::loop_overhead
