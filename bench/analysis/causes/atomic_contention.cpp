#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::analysis::causes::atomic_contention {
namespace {

constexpr double kFewAtomics = 256;  // so few cost nothing, wherever they meet
constexpr std::size_t kLineBytes = 128;
constexpr std::size_t kLargestStride = 16384;

std::vector<const AccessCounts*> Atomics(const Subject& subject) {
  return Heaviest(subject, [&](const AccessCounts& access, const Pattern& pattern) {
    if (access.site.use != source::Use::kAtomic || access.executions < kFewAtomics) return 0.;
    // A CPU runs a group on one core, so atomics in local memory never meet.
    const bool may_meet =
        access.site.space == source::Space::kGlobal || (!subject.device.is_cpu() && pattern.collisions >= 2);
    return may_meet ? access.executions : 0;
  });
}

// On a CPU the cores contend for cache lines, and each runs whole groups. On a GPU all work-items contend.
Changed Spread(const Subject& subject, const source::ChosenSites& sites, const Workload& workload) {
  const source::SpreadAtomics how = subject.device.is_cpu()
                                        ? source::SpreadAtomics{.sites = sites,
                                                                .is_by_group = true,
                                                                .places = 256,
                                                                .stride = kLargestStride + kLineBytes}
                                        : source::SpreadAtomics{.sites = sites, .places = 1 << 16};
  auto [spread, needed, place] = Ablate(subject.source, workload, source::RequestOf(subject.kernel, how));
  WorkloadBuffer room{.name = "clgauge_spread",
                      .role = Role::kInOut,
                      .type = *BuiltInType("uchar"),
                      .contents = std::vector<FieldFill>()};
  for (Launch* launch : LaunchesOf(spread, subject.kernel)) {
    Argument& argument = launch->arguments.at(needed.value().parameter);
    room.count = std::max(room.count, BytesOf(workload, argument) + needed->bytes);
    argument = room.name;
  }
  spread.own_buffers.push_back(room);
  return {{"atomics that never meet"}, spread};
}

Experiments Cures(const Subject& subject) {
  return Joined({CombineAtomics(subject), GatherAtomics(subject)});
}

Experiments Propose(const Subject& subject) {
  const std::vector<const AccessCounts*> atomics = Atomics(subject);
  if (atomics.empty()) return {};
  if (atomics.front()->site.space == source::Space::kLocal) {
    Experiment separate =
        Ablation(subject, source::SeparateBanks{SitesOf(subject, atomics)}, "local atomics that never meet");
    separate.name = "separate_atomics";
    return {separate};
  }
  const Experiment spread{.name = source::SpreadAtomics::kName,
                          .kernel = subject.kernel,
                          .effect = Effect::kGivesBound,
                          .apply = std::bind_front(Spread, subject, SitesOf(subject, {atomics.front()}))};
  return Joined({Cures(subject), {spread}});
}

std::string Addresses(double count) {
  return count < 1.5 ? "one address" : fmt::format("about {} addresses", std::round(count));
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  finding.seen = "Atomics meet at few addresses, and take turns there.";
  finding.advice = "Gather them in local memory first, and let each group add its totals once.";
  finding.example =
      "atomic_inc(&group_counts[key]);\n"
      "barrier(CLK_LOCAL_MEM_FENCE);\n"
      "for (int i = get_local_id(0); i < BINS; i += get_local_size(0)) atomic_add(&counts[i], "
      "group_counts[i]);";
  if (subject.counts == nullptr) return;
  const auto& [site, executions, pattern] = *Atomics(subject).front();
  finding.place = site.line;
  finding.seen = fmt::format(
      "{} atomics on {} meet at {} and take turns there.", Trim(FormatScaled(executions, "")), site.name,
      pattern->shared_addresses ? Addresses(*pattern->shared_addresses) : "few addresses");
  if (site.text.find("cmpxchg") != std::string::npos) {
    finding.family = "contention";
    finding.seen += " Each compare-exchange that loses must be tried again.";
    finding.advice =
        "Sum within each group first, in registers and local memory, and let one work-item add the group's "
        "sum.";
    finding.example.clear();
  } else if (site.space == source::Space::kLocal) {
    finding.advice = "Keep several copies of the counters, or sum in a register first.";
    finding.example = "atomic_inc(&counts[key * COPIES + get_local_id(0) % COPIES]);";
  }
}

}  // namespace

Cause Describe() {
  return {.id = "atomic_contention",
          .title = "Atomics that contend",
          .symptom = "its atomics take turns at a few addresses",
          .cure = "Combine the values within each work-group first, and let each group make one atomic.",
          .family = "atomics",
          .cures = Cures,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::atomic_contention
