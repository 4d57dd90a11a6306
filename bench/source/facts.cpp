#include "source/facts.h"

#include <algorithm>

namespace clgauge::source {

bool KernelFacts::Calls(const std::string& built_in) const {
  return std::ranges::count(built_ins, built_in, &Mention::text) > 0;
}

}  // namespace clgauge::source
