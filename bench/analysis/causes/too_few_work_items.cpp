#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/diagnose/diagnosis.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"
#include "support/text.h"

namespace clgauge::analysis::causes::too_few_work_items {
namespace {

// The least that keeps every part of a device busy.
struct Needs {
  std::size_t items = 1;
  std::size_t groups = 1;
};

Needs NeedsOf(const Device& device) {
  constexpr std::size_t kFewWarps = 128;
  const std::size_t parts = Multiprocessors(device);
  return {device.type == DeviceType::kGpu ? kFewWarps * parts : parts, parts};
}

// What the kernel's largest timed launch has too few of, as "64 work-items".
std::optional<std::string> Shortage(const Workload& workload, const std::string& kernel,
                                    const Device& device) {
  const Launch& largest = *std::ranges::max(LaunchesOf(workload, kernel), {}, [](const Launch* launch) {
    return launch->timed ? Volume(launch->global) : 0;
  });
  const Needs needs = NeedsOf(device);
  const std::size_t items = Volume(largest.global);
  const std::size_t groups = largest.local.empty() ? items : items / Volume(largest.local);
  if (items < needs.items) return Counted(items, "work-item");
  if (groups < needs.groups) return Counted(groups, "work-group");
  return std::nullopt;
}

void PutInWords(const std::string& shortage, const Device& device, Finding& finding) {
  const Needs needs = NeedsOf(device);
  finding.seen = fmt::format("Its largest launch has {}, which cannot fill {} compute units.", shortage,
                             device.compute_units);
  finding.advice =
      fmt::format("Share the work among at least {} work-items in {} groups, and better many times that.",
                  needs.items, needs.groups);
}

// A device with idle parts does the same launch many times at once in little more time than one. The copies
// lie along a new dimension, which the kernel does not ask about.
Changed SideBySide(const std::string& kernel, const Device& device, const Workload& workload) {
  constexpr std::size_t kMostCopies = 32;
  const std::size_t fills = device.is_cpu() ? 2 : 8;  // times what the device needs at least
  const Needs needs = NeedsOf(device);
  Changed change{{}, workload};
  if (LaunchesOf(workload, kernel).size() != workload.procedure.steps.size())
    throw Unsupported("other steps come between its launches");
  const Launch& first = *LaunchesOf(workload, kernel).front();
  const std::size_t items = Volume(first.global);
  const std::size_t groups = first.local.empty() ? items : DivideUp(items, Volume(first.local));
  const std::size_t copies = std::clamp<std::size_t>(
      std::max(DivideUp(fills * needs.items, items), DivideUp(fills * needs.groups, groups)), 2, kMostCopies);
  for (Launch* launch : LaunchesOf(change.workload, kernel)) {
    launch->global.resize(3, 1);
    if (launch->global[2] > 1) throw Unsupported("its launch has no dimension to spare");
    launch->global[2] = copies;
    if (!launch->local.empty()) launch->local.resize(3, 1);
    if (!launch->offset.empty()) launch->offset.resize(3, 0);
  }
  change.workload.keeps_result = false;
  change.summary = fmt::format("{} copies of the launch side by side", copies);
  change.work = static_cast<double>(copies);
  return change;
}

// Copies would take the same places of a queue or a list, and run past its end.
bool CanRunTwice(const Subject& subject) {
  const auto atomics = [](const AccessCounts& access, const Pattern&) {
    return access.site.use == source::Use::kAtomic && access.site.space == source::Space::kGlobal ? 1. : 0.;
  };
  return Heaviest(subject, atomics).empty() &&
         FactsOf(subject.source, subject.workload, subject.kernel).dimensions < 3;
}

Experiments Cures(const Subject& subject) {
  const bool is_short = Shortage(subject.workload, subject.kernel, subject.device).has_value();
  return Joined({UnstrideLoop(subject), is_short ? ShareSums(subject) : Experiments()});
}

Experiments Propose(const Subject& subject) {
  Experiments experiments = Cures(subject);
  if (Shortage(subject.workload, subject.kernel, subject.device) && CanRunTwice(subject)) {
    experiments.push_back({.name = "side_by_side",
                           .kernel = subject.kernel,
                           .effect = Effect::kGivesBound,
                           .apply = std::bind_front(SideBySide, subject.kernel, subject.device)});
  }
  return experiments;
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  PutInWords(Shortage(subject.workload, subject.kernel, subject.device)
                 .value_or("only a few work-items for its loop"),
             subject.device, finding);
}

std::vector<Finding> Observe(const Workload& workload, const Diagnosis& diagnosis) {
  if (diagnosis.kernels.empty() || diagnosis.IsAtCeiling()) return {};
  Finding finding{.kernel = diagnosis.kernels.front().time.kernel};
  const std::optional<std::string> shortage = Shortage(workload, finding.kernel, diagnosis.device);
  if (!shortage) return {};
  PutInWords(*shortage, diagnosis.device, finding);
  return {finding};
}

}  // namespace

Cause Describe() {
  return {.id = "too_few_work_items",
          .title = "Too few work-items",
          .symptom = "its launch is too small to fill the device",
          .cure = "Share the work among more work-items and more groups.",
          .family = "occupancy",
          .cures = Cures,
          .proofs = Propose,
          .explain = Explain,
          .observe = Observe};
}

}  // namespace clgauge::analysis::causes::too_few_work_items
