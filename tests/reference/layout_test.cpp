#include "reference/layout.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/reference/aligned_values.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::layout {
namespace {

RC_GTEST_PROP(Layout, TbbMultipliesInEachInstructionSet, (bool streaming)) {
  const auto n = *rc::gen::inRange<std::size_t>(1, 5000);
  const AlignedFloats masses(n, 1, 2);
  const AlignedFloats speeds(n, 1, 3);
  ForEachInstructionSet([&] {
    const AlignedFloats momenta(n);
    Tbb(masses.span(), speeds.span(), momenta.span(), streaming ? Stores::kStreaming : Stores::kCached);
    for (std::size_t i = 0; i < n; ++i) RC_ASSERT(momenta[i] == masses[i] * speeds[i]);
  });
}

}  // namespace
}  // namespace clgauge::reference::layout
