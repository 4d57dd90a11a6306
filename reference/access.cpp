#include "reference/access.h"

#include "reference/parallel.h"

// Highway compiles the part up to HWY_ONCE again for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/access.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::access::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void Scale(const float* in, float* out, std::size_t count) {
  const hn::ScalableTag<float> d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    hn::Stream(hn::MulAdd(hn::Load(d, in + i), hn::Set(d, 2), hn::Set(d, 1)), d, out + i);
  }
  for (; i < count; ++i) out[i] = 2 * in[i] + 1;
  hwy::FlushStream();
}

}  // namespace clgauge::reference::access::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::access {

HWY_EXPORT(Scale);

void Tbb(std::span<const float> in, std::span<float> out) {
  ForEvenShares(in.size(), 1024, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(Scale)(&in[begin], &out[begin], end - begin);
  });
}

}  // namespace clgauge::reference::access
#endif
