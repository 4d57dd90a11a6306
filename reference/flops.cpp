#include "reference/flops.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/flops.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::flops::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Real>
void RunVector(Real* lanes) {
  using Work = Chains<Real>;
  const hn::ScalableTag<Real> reals;
  const auto factor = hn::Set(reals, Work::kFactor);
  const auto term = hn::Set(reals, Work::kTerm);

  hn::Vec<decltype(reals)> chains[Work::kChains];
  for (std::size_t i = 0; i < Work::kChains; ++i) {
    chains[i] = hn::Add(hn::Load(reals, lanes), hn::Set(reals, static_cast<Real>(i)));
  }
  for (std::size_t step = 0; step < Work::kSteps; ++step) {
    for (auto& x : chains) x = hn::MulAdd(x, factor, term);
  }
  auto sum = hn::Zero(reals);
  for (const auto& x : chains) sum = hn::Add(sum, x);
  hn::Store(sum, reals, lanes);
}

template <typename Real>
void Run(std::span<const Real> seeds, std::span<Real> sums) {
  constexpr std::size_t kLanes = hn::MaxLanes(hn::ScalableTag<Real>());
  for (std::size_t i = 0; i < seeds.size(); i += kLanes) {
    const std::size_t count = std::min(kLanes, seeds.size() - i);
    HWY_ALIGN Real lanes[kLanes] = {};
    std::copy_n(&seeds[i], count, lanes);
    RunVector(lanes);
    std::copy_n(lanes, count, &sums[i]);
  }
}

// Highway dispatches to plain functions only.
void RunFloats(std::span<const float> seeds, std::span<float> sums) { Run(seeds, sums); }
void RunDoubles(std::span<const double> seeds, std::span<double> sums) { Run(seeds, sums); }

}  // namespace
}  // namespace clgauge::reference::flops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::flops {
namespace {

HWY_EXPORT(RunFloats);
HWY_EXPORT(RunDoubles);

}  // namespace

template <typename Real>
double Chains<Real>::Oracle(Real seed) {
  static const long double growth = std::pow(static_cast<long double>(kFactor), kSteps);
  const long double mean_start = seed + (kChains - 1) / 2.0L;
  return static_cast<double>(kChains * (mean_start * growth + kTerm * (growth - 1) / (kFactor - 1)));
}

template <typename Real>
void Chains<Real>::Tbb(std::span<const Real> seeds, std::span<Real> sums) {
  constexpr std::size_t kSeedsPerTask = 64;
  ForRanges(seeds.size(), kSeedsPerTask, [&](std::size_t begin, std::size_t end) {
    if constexpr (std::is_same_v<Real, float>) {
      HWY_DYNAMIC_DISPATCH(RunFloats)(seeds.subspan(begin, end - begin), sums.subspan(begin));
    } else {
      HWY_DYNAMIC_DISPATCH(RunDoubles)(seeds.subspan(begin, end - begin), sums.subspan(begin));
    }
  });
}

template struct Chains<float>;
template struct Chains<double>;

}  // namespace clgauge::reference::flops
#endif
