#include "analysis/causes/all.h"
#include "analysis/experiments/gain.h"
#include "analysis/experiments/rewrites.h"

namespace clgauge::analysis::causes::work_group_size {
namespace {

void Explain(const Subject& /*subject*/, const Trial& /*proof*/, Finding& finding) {
  finding.seen = "The size or shape of the work-groups suits this device badly.";
}

}  // namespace

Cause Describe() {
  return {.id = "work_group_size",
          .title = "The size of the work-groups",
          .symptom = "the size of its work-groups suits this device badly",
          .cure = "Launch it with the local size that diagnose has measured.",
          .family = "occupancy",
          .least_figure = kSmallestGain,
          .cures = ChooseLocalSizes,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::work_group_size
