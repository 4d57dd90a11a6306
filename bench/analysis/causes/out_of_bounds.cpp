#include <string>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/diagnose/diagnosis.h"

namespace clgauge::analysis::causes::out_of_bounds {
namespace {

std::string Destination(const OutOfBounds& access) {
  const std::string buffer = access.buffer.empty() ? "every buffer" : access.buffer;
  if (!access.offset) return "outside " + buffer;

  return fmt::format("to byte {} of {}, which has {} bytes", *access.offset, buffer, access.buffer_bytes);
}

std::vector<Finding> Observe(const Workload& /*workload*/, const Diagnosis& diagnosis) {
  std::vector<Finding> findings;
  for (const OutOfBounds& access : diagnosis.counts.out_of_bounds) {
    const auto [x, y, z] = access.global_id;
    findings.push_back(
        {.kernel = access.kernel,
         .place = access.site.line,
         .seen = fmt::format("{} {} out of bounds {}. In work-item ({}, {}, {}) it goes {}.",
                             access.site.text, access.site.use == source::Use::kRead ? "reads" : "writes",
                             access.count == 1 ? "once" : fmt::format("{:.0f} times", access.count), x, y, z,
                             Destination(access)),
         .advice =
             "Check the index and the size of the buffer, and that work-items beyond the data do nothing."});
  }
  return findings;
}

}  // namespace

Cause Describe() {
  return {.id = "out_of_bounds",
          .title = "An access out of bounds",
          .symptom = "an access leaves its buffer or array",
          .cure = "Check the index, the size of the buffer, and that work-items beyond the data do nothing.",
          .is_fault = true,
          .observe = Observe};
}

}  // namespace clgauge::analysis::causes::out_of_bounds
