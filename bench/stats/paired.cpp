#include "stats/paired.h"

#include <algorithm>
#include <cmath>

#include "stats/sample.h"

namespace clgauge::stats {

Estimate EstimatePaired(const std::vector<double>& old_seconds, const std::vector<double>& new_seconds,
                        double error_rate) {
  std::vector<double> changes(old_seconds.size());
  std::ranges::transform(old_seconds, new_seconds, changes.begin(),
                         [](double before, double after) { return std::log(after / before); });
  std::ranges::sort(changes);

  const auto trimmed = (std::ssize(changes) - 2) / 5;  // from each end: a fifth, and none of very few
  const std::vector<double> kept(changes.begin() + trimmed, changes.end() - trimmed);
  for (double& change : changes) change = std::clamp(change, kept.front(), kept.back());
  const auto count = static_cast<double>(changes.size());
  const auto kept_count = static_cast<double>(kept.size());
  const double error = StandardDeviation(changes) * std::sqrt((count - 1) / (kept_count * (kept_count - 1)));

  // The two times are set about their common level, so that their ratio is the estimate.
  const double level = std::sqrt(Median(old_seconds) * Median(new_seconds));
  const double half_change = std::exp(Mean(kept) / 2);
  return {.old_seconds = level / half_change,
          .new_seconds = level * half_change,
          .margin = StudentLimit(kept_count - 1, error_rate) * error};
}

}  // namespace clgauge::stats
