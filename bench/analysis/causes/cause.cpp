#include "analysis/causes/cause.h"

namespace clgauge::analysis {

const std::vector<Cause>& Causes() {
  static const std::vector<Cause> causes;
  return causes;
}

}  // namespace clgauge::analysis
