#include "analysis/diagnose/diagnosis.h"

#include <algorithm>

namespace clgauge::analysis {

std::optional<double> Diagnosis::CeilingFraction() const {
  const auto [memory, arithmetic] = shares();
  return fits_in_cache ? arithmetic : std::max(memory, arithmetic);
}

}  // namespace clgauge::analysis
