#include "reference/fusion.h"

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/fusion.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::fusion::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using vectors::HWY_NAMESPACE::All;
using vectors::HWY_NAMESPACE::kFloats;
using vectors::HWY_NAMESPACE::kLanes;
using vectors::HWY_NAMESPACE::Store;

void TakeSteps(const float* in, float* out, std::size_t count, Stores stores) {
  std::size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const auto rectified = hn::Max(hn::MulAdd(All(kFactor), hn::Load(kFloats, in + i), All(kOffset)), All(0));
    Store(hn::Mul(rectified, rectified), out + i, stores);
  }
  for (; i < count; ++i) out[i] = Steps(in[i]);
  hwy::FlushStream();
}

}  // namespace clgauge::reference::fusion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::fusion {

HWY_EXPORT(TakeSteps);

void Tbb(std::span<const float> in, std::span<float> out, Stores stores) {
  ForEvenShares(in.size(), 1024, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(TakeSteps)(&in[begin], &out[begin], end - begin, stores);
  });
}

}  // namespace clgauge::reference::fusion
#endif
