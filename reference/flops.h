#pragma once

#include <cstddef>
#include <limits>
#include <span>

namespace clgauge::reference::flops {

// Arithmetic with nothing to wait for. Each seed starts kChains chains, at seed, seed + 1 and so on. Each
// chain takes kSteps steps x = x * kFactor + kTerm, and the result is the sum of their ends.
template <typename Real>
struct Chains {
  // Two multiply-add units with a latency of up to six cycles need 12, which still fit in 16 registers.
  static constexpr std::size_t kChains = 12;
  static constexpr std::size_t kSteps = 1024;
  static constexpr std::size_t kFlopsPerSeed = 2 * kChains * kSteps;

  // A step adds 3%, so leaving out a single one moves the sum by more than kTolerance.
  static constexpr auto kFactor = static_cast<Real>(1.03);
  static constexpr auto kTerm = static_cast<Real>(0.01);

  // Relative, and covers the sum too. With positive seeds nothing cancels, so each of a step's two roundings
  // adds at most half an epsilon.
  static constexpr double kTolerance = (kSteps + kChains) * std::numeric_limits<Real>::epsilon();

  // The result for one seed, from the closed form of a geometric series.
  static double Oracle(Real seed);

  static void Tbb(std::span<const Real> seeds, std::span<Real> sums);
};

}  // namespace clgauge::reference::flops
