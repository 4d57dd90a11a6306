#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "support/units.h"

namespace clgauge::analysis::causes::divergence {
namespace {

constexpr double kBusyEnough = 0.8;

// The steps that idle lanes could have made on this line.
double IdleSteps(const LineCounts& line) { return StepsOf(line) * (1 / line.active_share.value_or(1) - 1); }

double ActiveShare(const Subject& subject) {
  double steps = 0;
  double idle = 0;
  for (const LineCounts& line : CountsOf(subject).lines) {
    if (line.active_share.value_or(0) == 0) continue;
    steps += StepsOf(line);
    idle += IdleSteps(line);
  }
  return steps == 0 ? 1 : steps / (steps + idle);
}

Experiments Propose(const Subject& subject) {
  if (ActiveShare(subject) > kBusyEnough) return {};
  return {Ablation(subject, source::UniformBranches{subject.counts->warp_lanes},
                   "neighbours that agree at every branch")};
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  // Neighbours that agree also read the same data, which can gain more than idle lanes ever cost.
  finding.bound = std::min(*finding.bound, 1 / ActiveShare(subject));
  const LineCounts& worst = *HeaviestLine(subject, IdleSteps);
  finding.place = worst.line;
  finding.seen = fmt::format(
      "Neighbouring work-items take different branches, or different numbers of passes. Of {} that run in "
      "step, "
      "{} are active on this line.",
      subject.counts->warp_lanes, FormatPercent(*worst.active_share));
  finding.advice =
      "Sort or group the work, so that neighbours have the same branch and similar lengths; or let a whole "
      "group share each long item.";
  finding.example = "int i = order[get_global_id(0)];  // the items, sorted by their branch or length";
}

}  // namespace

Cause Describe() {
  return {.id = "divergence",
          .title = "Work-items that wait for each other",
          .symptom = "neighbouring work-items take different paths, and wait for each other",
          .cure = "Sort or group the work, so that neighbours take the same branches and as many passes.",
          .family = "divergence",
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::divergence
