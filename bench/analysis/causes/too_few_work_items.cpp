#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/diagnose/diagnosis.h"
#include "analysis/experiments/launches.h"
#include "analysis/rewrites.h"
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

Experiments Propose(const Subject& subject) {
  const bool is_short = Shortage(subject.workload, subject.kernel, subject.device).has_value();
  return Joined({UnstrideLoop(subject), is_short ? ShareSums(subject) : Experiments()});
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
          .family = "occupancy",
          .experiments = Propose,
          .explain = Explain,
          .observe = Observe};
}

}  // namespace clgauge::analysis::causes::too_few_work_items
