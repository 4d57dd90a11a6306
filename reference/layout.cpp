#include "reference/layout.h"

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/layout.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::layout::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using vectors::HWY_NAMESPACE::kFloats;
using vectors::HWY_NAMESPACE::kLanes;
using vectors::HWY_NAMESPACE::Store;

void Multiply(const float* masses, const float* speeds, float* momenta, std::size_t count, Stores stores) {
  std::size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    Store(hn::Mul(hn::LoadU(kFloats, masses + i), hn::LoadU(kFloats, speeds + i)), momenta + i, stores);
  }
  for (; i < count; ++i) momenta[i] = masses[i] * speeds[i];
  hwy::FlushStream();
}

}  // namespace clgauge::reference::layout::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::layout {

HWY_EXPORT(Multiply);

void Tbb(std::span<const float> masses, std::span<const float> speeds, std::span<float> momenta,
         Stores stores) {
  ForEvenShares(momenta.size(), 1024, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(Multiply)(&masses[begin], &speeds[begin], &momenta[begin], end - begin, stores);
  });
}

}  // namespace clgauge::reference::layout
#endif
