#include "reference/aliasing.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/aliasing.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::aliasing::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using vectors::HWY_NAMESPACE::All;
using vectors::HWY_NAMESPACE::Floats;
using vectors::HWY_NAMESPACE::Index;
using vectors::HWY_NAMESPACE::kFloats;
using vectors::HWY_NAMESPACE::kLanes;

constexpr Index kVectors = 8;

// A window of inputs slides along in registers, as kernels/aliasing.cl explains.
HWY_INLINE void FilterBlock(const float* in, const float* weights, Index taps, float* out) {
  std::array<Floats, kVectors> sums;
  HWY_UNROLL(8)
  for (Index j = 0; j < kVectors; ++j) sums[j] = All(0);
  for (Index first = 0; first < std::min(taps, kLanes); ++first) {
    std::array<Floats, kVectors> window;
    HWY_UNROLL(8)
    for (Index j = 1; j < kVectors; ++j) window[j] = hn::LoadU(kFloats, in + first + (j - 1) * kLanes);
    for (Index k = first; k < taps; k += kLanes) {
      HWY_UNROLL(8)
      for (Index j = 1; j < kVectors; ++j) window[j - 1] = window[j];
      window.back() = hn::LoadU(kFloats, in + k + (kVectors - 1) * kLanes);
      HWY_UNROLL(8)
      for (Index j = 0; j < kVectors; ++j) sums[j] = hn::MulAdd(All(weights[k]), window[j], sums[j]);
    }
  }
  HWY_UNROLL(8)
  for (Index j = 0; j < kVectors; ++j) hn::StoreU(sums[j], kFloats, out + j * kLanes);
}

void Filter(const float* in, std::span<const float> weights, std::span<float> out) {
  constexpr std::size_t kBlock = kVectors * kLanes;
  std::size_t i = 0;
  for (; i + kBlock <= out.size(); i += kBlock)
    FilterBlock(in + i, weights.data(), std::ssize(weights), &out[i]);
  for (; i < out.size(); ++i) out[i] = std::inner_product(weights.begin(), weights.end(), in + i, 0.0F);
}

}  // namespace clgauge::reference::aliasing::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::aliasing {

HWY_EXPORT(Filter);

constexpr std::size_t kGrain = 1024;

std::vector<double> Oracle(std::span<const float> in, std::span<const float> weights) {
  std::vector<double> out(in.size() - weights.size());
  ForRanges(out.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      out[i] = std::transform_reduce(weights.begin(), weights.end(), &in[i], 0.0, std::plus(),
                                     std::multiplies<double>());
    }
  });
  return out;
}

void Tbb(std::span<const float> in, std::span<const float> weights, std::span<float> out) {
  ForEvenShares(out.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(Filter)(&in[begin], weights, out.subspan(begin, end - begin));
  });
}

}  // namespace clgauge::reference::aliasing
#endif
