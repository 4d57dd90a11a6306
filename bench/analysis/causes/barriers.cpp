#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"
#include "support/units.h"

namespace clgauge::analysis::causes::barriers {
namespace {

constexpr double kManyBarriers = 4;  // for each work-item
constexpr double kFewStepsBetween = 32;

double StepsOfKernel(const Subject& subject) {
  double steps = 0;
  for (const LineCounts& line : CountsOf(subject).lines) steps += StepsOf(line);
  return steps / CountsOf(subject).work_items;
}

// Where much is done between two barriers, the cures gain for other reasons.
bool MostlyMeets(const Subject& subject) {
  const double barriers = BarriersOf(subject);
  return barriers >= kManyBarriers && StepsOfKernel(subject) <= kFewStepsBetween * barriers;
}

Experiments Propose(const Subject& subject) {
  if (BarriersOf(subject) < kManyBarriers) return {};
  const Experiment without_trees = Ablation(subject, source::WithoutTrees(), "no tree of partial results");
  const Experiment ablation = Applies(without_trees, subject)
                                  ? without_trees
                                  : Ablation(subject, source::WithoutBarriers(), "no barriers");
  return Joined({MostlyMeets(subject) ? CuresOfGroups(subject) : Experiments(), {ablation}});
}

// Fewer barriers, each for the elements of several groups.
Experiments ReduceAndMerge(const Subject& subject) {
  if (!MostlyMeets(subject)) return {};
  Experiments experiments = MergeGroups(subject);
  for (Experiment& merge : experiments) merge = Stacked(ReduceInGroups(subject).front(), merge);
  return experiments;
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  finding.seen = "At a barrier, each work-item waits for the slowest of its group.";
  finding.advice =
      "Let each work-item work through many elements in a register first, so that a group meets once for all "
      "of them; and keep only the barriers between a write and another work-item's read.";
  finding.example =
      "float sum = 0;\nfor (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];\n"
      "parts[get_local_id(0)] = sum;  // and only now the tree";
  const LineCounts* worst = HeaviestLine(subject, BarriersOn);
  if (worst == nullptr) return;
  finding.place = worst->line;
  finding.seen += fmt::format(" Each comes to {} of them, with {} steps of work between two.",
                              FormatNumber(BarriersOf(subject)),
                              FormatNumber(StepsOfKernel(subject) / BarriersOf(subject)));
}

}  // namespace

Cause Describe() {
  return {.id = "barriers",
          .title = "Barriers with little work between them",
          .symptom = "its work-groups spend their time meeting at barriers",
          .cure = "Let each work-item work through many elements in a register before its group meets.",
          .family = "reduction",
          .proofs = Propose,
          .combinations = ReduceAndMerge,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::barriers
