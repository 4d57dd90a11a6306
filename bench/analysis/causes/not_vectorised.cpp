#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/rewrites.h"

namespace clgauge::analysis::causes::not_vectorised {
namespace {

Experiments Cures(const Subject& subject) {
  return subject.device.is_cpu() ? CoarsenWorkItems(subject) : Experiments();
}

// Most drivers put work-items into vectors, unless these have a long loop.
Experiments Propose(const Subject& subject) {
  constexpr double kLongLoop = 8;
  return PassesOf(subject) >= kLongLoop ? Cures(subject) : Experiments();
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  if (const auto line = BusiestLine(subject)) finding.place = line;
  finding.seen = fmt::format(
      "The driver runs one work-item through this loop at a time, and so uses one of the {} lanes of the "
      "CPU's vectors.",
      subject.device.float_vector_width);
  finding.advice =
      "Give each work-item several neighbouring elements, and take them through the loop together.";
  finding.example =
      "float16 x = vload16(get_global_id(0), in), sum = 0;\nfor (int k = 0; k < n; ++k) sum = sum * x + "
      "weights[k];";
}

}  // namespace

Cause Describe() {
  return {.id = "not_vectorised",
          .title = "A loop that is not vectorised",
          .symptom = "a loop leaves the CPU's vector units unused",
          .cure = "Give each work-item several neighbouring elements, in a vector type such as float16.",
          .family = "flops",
          .cures = Cures,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::not_vectorised
