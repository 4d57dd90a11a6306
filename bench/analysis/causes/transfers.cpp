#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/diagnose/diagnosis.h"
#include "support/units.h"

namespace clgauge::analysis::causes::transfers {
namespace {

std::vector<Finding> Observe(const Workload& /*workload*/, const Diagnosis& diagnosis) {
  const std::optional<WholeUse>& use = diagnosis.overheads.first_use;
  if (!use || use->transfer_seconds <= diagnosis.seconds) return {};
  return {
      {.seen = fmt::format("Upload and download take {}, as long as {} runs of the kernel.",
                           FormatSeconds(use->transfer_seconds),
                           FormatNumber(use->transfer_seconds / diagnosis.seconds)),
       .advice = "If you run it fewer times on the same data, keep the data on the device between kernels."}};
}

}  // namespace

Cause Describe() {
  return {.id = "transfers",
          .title = "Transfers",
          .symptom = "moving its data takes longer than running it",
          .cure = "Keep the data on the device between kernels.",
          .family = "transfer",
          .is_in_kernel = false,
          .observe = Observe};
}

}  // namespace clgauge::analysis::causes::transfers
