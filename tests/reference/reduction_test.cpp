#include "reference/reduction.h"

#include <cmath>
#include <numeric>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/reference/aligned_values.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::reduction {
namespace {

RC_GTEST_PROP(Reduction, TbbAddsEveryValueInEachInstructionSet, ()) {
  const AlignedFloats values(*rc::gen::inRange<std::size_t>(1, 20000), 1, 60);
  const std::span<float> all = values.span();
  for (float& value : all) value = std::round(value);
  const double sum = std::accumulate(all.begin(), all.end(), 0.0);
  RC_ASSERT(Oracle(all) == sum);
  ForEachInstructionSet([&] { RC_ASSERT(Tbb(all) == sum); });
}

}  // namespace
}  // namespace clgauge::reference::reduction
