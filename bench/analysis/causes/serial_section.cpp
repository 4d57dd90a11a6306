#include <algorithm>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"

namespace clgauge::analysis::causes::serial_section {
namespace {

constexpr double kFewLanes = 0.26;
constexpr double kLongSection = 4;  // executions

// The steps for which a warp's other lanes stand by on this line.
double StandingSteps(const LineCounts& line) {
  const double active = line.active_share.value_or(1);
  return active > 0 && active <= kFewLanes ? StepsOf(line) / active : 0;
}

// The sample of warps can miss the one work-item of a whole launch, and then the line has no share.
bool IsSerial(const LineCounts& line) {
  return line.executions >= kLongSection && (!line.active_share || StandingSteps(line) > 0);
}

Experiments Propose(const Subject& subject) {
  if (std::ranges::none_of(CountsOf(subject).lines, IsSerial)) return {};
  const Experiment ablation = Ablation(subject, source::ShortSections(), "one pass of the serial loop");
  if (!Applies(ablation, subject)) return {};
  return Joined({BarriersOf(subject) > 0 ? CuresOfGroups(subject) : Experiments(), {ablation}});
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  finding.place = Ablation(subject, source::ShortSections(), "").apply(subject.workload).line;
  finding.seen = "One work-item, or a few, run this loop while the others have nothing to do.";
  finding.advice = "Give each work-item some of the loop's passes, and combine their results in a tree.";
  finding.example =
      "parts[me] = term(me);\nfor (int gap = size / 2; gap > 0; gap /= 2) {\n  "
      "barrier(CLK_LOCAL_MEM_FENCE);\n"
      "  if (me < gap) parts[me] += parts[me + gap];\n}";
}

}  // namespace

Cause Describe() {
  return {.id = "serial_section",
          .title = "A loop that one work-item runs alone",
          .symptom = "one work-item runs a loop while the others wait",
          .cure = "Share the loop's passes among the work-items, and combine their results in a tree.",
          .family = "reduction",
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::serial_section
