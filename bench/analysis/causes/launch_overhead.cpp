#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/diagnose/diagnosis.h"
#include "support/units.h"

namespace clgauge::analysis::causes::launch_overhead {
namespace {

std::vector<Finding> Observe(const Workload& /*workload*/, const Diagnosis& diagnosis) {
  const Overheads& around = diagnosis.overheads;
  if (!around.is_launch_bound) return {};
  double launches = 0;
  for (const KernelReport& kernel : diagnosis.kernels) launches += static_cast<double>(kernel.time.launches);
  Finding finding{.seen = fmt::format("Enqueueing and waiting take {}, and a launch itself {}.",
                                      FormatSeconds(around.launch_overhead_seconds),
                                      FormatSeconds(diagnosis.seconds / launches)),
                  .advice = "Give each launch more work, and enqueue many before you wait."};
  if (around.batch_gain) {
    finding.advice += fmt::format(" With {} for each wait, a use is {} as fast.", kBatchSize,
                                  FormatRatio(*around.batch_gain));
  }
  // One use of a negligible kernel is all build, which a gain over many uses must not outrank.
  if (!around.is_negligible) finding.speedup = around.batch_gain;
  return {finding};
}

}  // namespace

Cause Describe() {
  return {.id = "launch_overhead",
          .title = "Launches that cost more than their work",
          .symptom = "launching it takes longer than running it",
          .cure = "Give each launch more work, and enqueue many before you wait.",
          .family = "launch",
          .is_in_kernel = false,
          .observe = Observe};
}

}  // namespace clgauge::analysis::causes::launch_overhead
