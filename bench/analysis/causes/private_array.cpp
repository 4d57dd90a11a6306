#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"
#include "support/units.h"

namespace clgauge::analysis::causes::private_array {
namespace {

// The accesses with a varying index to the array that has most of them.
std::vector<const AccessCounts*> Indexed(const Subject& subject) {
  std::vector<const AccessCounts*> accesses =
      Heaviest(subject, [](const AccessCounts& access, const Pattern& pattern) {
        return access.site.space == source::Space::kPrivate ? access.executions * pattern.addresses : 0;
      });
  const std::string array = accesses.empty() ? "" : accesses.front()->site.name;
  std::erase_if(accesses, [&](const AccessCounts* access) { return access->site.name != array; });
  return accesses;
}

// A CPU's stack is as near as any memory that it has.
Experiments Cures(const Subject& subject) {
  return subject.device.is_cpu() ? Experiments() : MovePrivateArrays(subject);
}

Experiments Propose(const Subject& subject) {
  if (subject.device.is_cpu()) return {};
  const std::vector<const AccessCounts*> indexed = Indexed(subject);
  if (indexed.empty()) return {};
  const std::string summary = fmt::format("{} as one element", indexed.front()->site.name);
  return Joined(
      {Cures(subject), {Ablation(subject, source::ShrinkPrivateArray{SitesOf(subject, indexed)}, summary)}});
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  finding.seen = "Registers cannot be indexed, so an array with a varying index lives in global memory.";
  finding.advice =
      "Move it to local memory, with a column for each work-item; or unroll its loops until every index is a "
      "constant.";
  finding.example = "local uint table[LENGTH][GROUP_SIZE];\ntable[index][get_local_id(0)] += value;";
  if (subject.counts == nullptr) return;
  const AccessCounts& worst = *Indexed(subject).front();
  finding.place = worst.site.line;
  finding.seen += fmt::format(" Each work-item goes to {} {} times.", worst.site.text,
                              FormatNumber(worst.executions / CountsOf(subject).work_items));
}

}  // namespace

Cause Describe() {
  return {.id = "private_array",
          .title = "A private array outside the registers",
          .symptom = "a private array lives in global memory, since its index varies",
          .cure = "Move the array to local memory, or unroll its loops until every index is a constant.",
          .family = "arrays",
          .cures = Cures,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::private_array
