// A libFuzzer target: any bytes are either refused, or are a clgauge.toml whose numbers are in range.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "support/errors.h"
#include "tracking/settings/settings_file.h"

namespace clgauge::tracking {

// The patterns of `ignore` are left alone: regcomp() may rightly take minutes over nested repeats.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const Settings settings = ParseSettings(std::string(data, data + size), "input");
  const double threshold = settings.threshold.empty() ? 0 : ParseThreshold(settings.threshold);
  const bool is_in_range = threshold >= 0 && settings.timeout_seconds >= 0 && settings.budget_seconds >= 0;
  if (!is_in_range) std::abort();
  return 0;
} catch (const UsageError&) {
  return 0;
}

}  // namespace clgauge::tracking
