#include "analysis/causes/all.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"

namespace clgauge::analysis::causes::work_per_item {
namespace {

// An earlier cause that has a sign in the counts, and that the same experiment cures, gets the credit for it.
Experiments Cures(const Subject& subject) {
  return Joined({ReduceInGroups(subject), WorkInTiles(subject), CoarsenWorkItems(subject)});
}

void Explain(const Subject& /*subject*/, const Trial& /*proof*/, Finding& finding) {
  finding.seen =
      "Each work-item has too little to do at once to cover its own start and its waits for memory.";
  finding.advice = "Give each work-item several elements.";
  finding.example = "vstore4(2 * vload4(get_global_id(0), in), get_global_id(0), out);";
}

}  // namespace

Cause Describe() {
  return {.id = "work_per_item",
          .title = "Too little work for each work-item",
          .symptom = "each work-item has too little to do",
          .cure = "Give each work-item several elements.",
          .family = "stream",
          .cures = Cures,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::work_per_item
