#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"
#include "support/units.h"

namespace clgauge::analysis::causes::bank_conflicts {
namespace {

constexpr double kManyPasses = 1.5;

std::vector<const AccessCounts*> Conflicting(const Subject& subject) {
  return Heaviest(subject, [](const AccessCounts& access, const Pattern& pattern) {
    const bool conflicts = access.site.space == source::Space::kLocal &&
                           access.site.use != source::Use::kAtomic && pattern.bank_passes >= kManyPasses;
    return conflicts ? access.executions / pattern.lanes * (pattern.bank_passes - 1) : 0;
  });
}

// A CPU's local memory is ordinary memory, without banks.
Experiments Cures(const Subject& subject) {
  return subject.device.is_cpu() ? Experiments() : PadLocalArrays(subject);
}

Experiments Propose(const Subject& subject) {
  if (subject.device.is_cpu()) return {};
  const std::vector<const AccessCounts*> conflicting = Conflicting(subject);
  if (conflicting.empty()) return {};
  return Joined({Cures(subject),
                 {Ablation(subject, source::SeparateBanks{SitesOf(subject, conflicting)},
                           "a bank for each work-item")}});
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  finding.seen = "Work-items in step ask one bank of local memory for different addresses, and take turns.";
  finding.advice =
      "Make the distance between neighbouring work-items an odd number of words, such as by one more column.";
  finding.example = "local float tile[32][32 + 1];";
  if (subject.counts == nullptr) return;
  const AccessCounts& worst = *Conflicting(subject).front();
  finding.place = worst.site.line;
  finding.seen += fmt::format(" {} takes {} passes in place of one.", worst.site.text,
                              FormatNumber(worst.pattern->bank_passes));
}

}  // namespace

Cause Describe() {
  return {.id = "bank_conflicts",
          .title = "Bank conflicts in local memory",
          .symptom = "its work-items take turns at one bank of local memory",
          .cure = "Pad the array, so that neighbouring work-items are an odd number of words apart.",
          .family = "banks",
          .cures = Cures,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::bank_conflicts
