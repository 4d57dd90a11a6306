#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"
#include "support/units.h"

namespace clgauge::analysis::causes::global_accumulator {
namespace {

Experiments Propose(const Subject& subject) {
  if (Accumulators(subject).empty()) return {};
  return Joined({KeepSumsInRegisters(subject), RestrictPointers(subject)});
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  finding.seen =
      "A loop reads and writes one element of global memory in every pass, since another pointer might lead "
      "to it.";
  finding.advice =
      "Keep the value in a variable, and store it once after the loop; or declare the pointers restrict.";
  finding.example =
      "float sum = out[i];\nfor (int k = 0; k < n; ++k) sum += in[k * width + i];\nout[i] = sum;";
  if (subject.counts == nullptr) return;
  const AccessCounts& worst = *Accumulators(subject).front();
  finding.place = worst.site.line;
  finding.seen += fmt::format(" Each work-item stores {} {} times.", worst.site.text,
                              FormatNumber(worst.executions / CountsOf(subject).work_items));
}

}  // namespace

Cause Describe() {
  return {.id = "global_accumulator",
          .title = "A sum kept in global memory",
          .symptom = "a loop keeps its sum in global memory",
          .cure = "Keep the sum in a variable, and store it once after the loop.",
          .family = "aliasing",
          .cures = KeepSumsInRegisters,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::global_accumulator
