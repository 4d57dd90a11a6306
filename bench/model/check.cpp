#include "model/check.h"

#include <algorithm>
#include <atomic>

#include "reference/parallel.h"

namespace clgauge {

void Remarks::Add(const Remarks& more) {
  if (!more.label.empty()) label = more.label;
  for (const auto& [key, figure] : more.figures) figures[key] = figure;
  warnings.insert(warnings.end(), more.warnings.begin(), more.warnings.end());
}

std::optional<std::size_t> FindFirst(
    std::size_t count, const std::function<std::optional<std::size_t>(std::size_t, std::size_t)>& first_in) {
  std::atomic<std::size_t> first = count;
  reference::ForRanges(count, 1, [&](std::size_t begin, std::size_t end) {
    if (begin > first) return;
    const std::size_t found = first_in(begin, end).value_or(count);
    for (std::size_t known = first; found < known && !first.compare_exchange_weak(known, found);) {
    }
  });
  return first < count ? std::optional<std::size_t>(first) : std::nullopt;
}

void ThrowMismatch(std::string_view buffer, std::size_t index, double got, Expected expected) {
  throw WrongResult("wrong result: {}[{}] is {:.10g}{}, wanted {:.10g}{}", buffer, index, got,
                    std::isnan(got) ? " (never written?)" : "", expected.value,
                    expected.tolerance > 0 ? fmt::format(" ± {:.2g}", expected.tolerance) : "");
}

}  // namespace clgauge
