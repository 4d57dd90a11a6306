#pragma once

#include <span>

#include "reference/cache.h"

namespace clgauge::reference::black_scholes {

// All options share these, per year.
inline constexpr float kRate = 0.02F;
inline constexpr float kVolatility = 0.3F;

// Arrays of one length, aligned to a cache line. All inputs are positive.
struct Options {
  std::span<const float> spots;
  std::span<const float> strikes;
  std::span<const float> years;
  std::span<float> calls;
  std::span<float> puts;
};

template <typename Real>
struct Prices {
  Real call;
  Real put;
};

// With the exact normal distribution, where the others use a polynomial for it.
Prices<double> Oracle(double spot, double strike, double years);

// How far a price in floats may lie from the oracle's.
double Tolerance(double spot, double strike);

void Serial(const Options& options);
void Tbb(const Options& options, Stores stores);

}  // namespace clgauge::reference::black_scholes
