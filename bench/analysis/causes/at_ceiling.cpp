#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/diagnose/diagnosis.h"
#include "support/units.h"

namespace clgauge::analysis::causes::at_ceiling {
namespace {

std::vector<Finding> Observe(const Workload& /*workload*/, const Diagnosis& diagnosis) {
  if (!diagnosis.IsAtCeiling()) return {};
  const bool is_arithmetic = diagnosis.CeilingFraction() == diagnosis.shares().arithmetic;
  return {{.family = is_arithmetic ? "flops" : "stream",
           .seen = fmt::format("It runs at {} of the device's ceiling for {}.",
                               FormatPercent(*diagnosis.CeilingFraction()),
                               is_arithmetic ? "arithmetic" : "memory"),
           .advice = is_arithmetic ? "Only fewer operations can make it much faster."
                                   : "Only fewer bytes can make it much faster: smaller types, or one kernel "
                                     "in place of several."}};
}

}  // namespace

Cause Describe() {
  return {.id = "at_ceiling",
          .title = "At the device's ceiling",
          .symptom = "it runs about as fast as the device's memory or arithmetic allows",
          .cure = "Only fewer bytes or fewer operations can make it much faster.",
          .family = "stream",
          .observe = Observe};
}

}  // namespace clgauge::analysis::causes::at_ceiling
