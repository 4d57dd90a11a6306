#include <algorithm>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/diagnose/diagnosis.h"
#include "support/units.h"

namespace clgauge::analysis::causes::compile_time {
namespace {

// Each build is timed once, so only a gain that no noise explains counts.
constexpr double kClearGain = 2;
constexpr double kClearSeconds = 0.01;

// Most drivers keep what they have built. A cache of the program's own must beat that, and not the first
// build.
std::vector<Finding> Observe(const Workload& /*workload*/, const Diagnosis& diagnosis) {
  const Overheads& around = diagnosis.overheads;
  if (!around.cached_use) return {};
  const double again = around.second_use->build_seconds;
  const double cached = around.cached_use->build_seconds;
  if (again < kClearGain * cached || again - cached <= std::max(kClearSeconds, diagnosis.seconds)) return {};
  Finding finding{
      .seen = fmt::format("The first build takes {}. In later runs of the program it still takes {}, as long "
                          "as {} runs of the kernel.",
                          FormatSeconds(around.first_use->build_seconds), FormatSeconds(again),
                          FormatNumber(again / diagnosis.seconds)),
      .advice = fmt::format("If you run it fewer times, cache the program's binary: loading that takes {}.",
                            FormatSeconds(cached))};
  // A cache speeds up the first use alone. So its gain is ranked only where the kernel has none to offer.
  if (around.is_negligible) finding.speedup = again / cached;
  return {finding};
}

}  // namespace

Cause Describe() {
  return {.id = "compile_time",
          .title = "The build",
          .symptom = "building it takes longer than running it",
          .cure = "Keep the program's binary between runs.",
          .family = "compile",
          .is_in_kernel = false,
          .observe = Observe};
}

}  // namespace clgauge::analysis::causes::compile_time
