#include "reference/black_scholes.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "reference/parallel.h"

#ifndef HWY_TARGET_INCLUDE  // the first reading
namespace clgauge::reference::black_scholes {
namespace {

constexpr float kDrift = kRate + 0.5F * kVolatility * kVolatility;

// The normal distribution's tail beyond |d| is exp(-d^2 / 2) k P(k), where k = 1 / (1 + kTailScale |d|):
// Abramowitz and Stegun 26.2.17, with the density's factor folded into P. Highest powers come first.
constexpr float kTailScale = 0.2316419F;
constexpr std::array kTailPolynomial{0.530702714F, -0.726576013F, 0.710706871F, -0.142248368F, 0.127414796F};
constexpr double kTailError = 7.5e-8;

}  // namespace
}  // namespace clgauge::reference::black_scholes
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/black_scholes.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::black_scholes::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vectors::HWY_NAMESPACE::All;
using vectors::HWY_NAMESPACE::Floats;
using vectors::HWY_NAMESPACE::kFloats;
using vectors::HWY_NAMESPACE::kLanes;
using vectors::HWY_NAMESPACE::Store;

constexpr hn::ScalableTag<std::int32_t> kInts;
constexpr int kMantissaBits = 23;
constexpr float kLog2E = std::numbers::log2e_v<float>;

template <std::size_t Count>
HWY_INLINE Floats Polynomial(Floats x, const std::array<float, Count>& coefficients) {
  Floats sum = All(coefficients[0]);
  for (std::size_t i = 1; i < Count; ++i) sum = hn::MulAdd(sum, x, All(coefficients[i]));
  return sum;
}

// These two leave out the special cases of exp and log, which cannot occur here. kernels/black_scholes.cl
// explains them.
HWY_INLINE Floats PowerOfTwo(Floats x) {
  x = hn::Max(x, All(-125));
  const Floats rounder = All(0x1.8p23F);
  const Floats rounded = x + rounder;
  const Floats power =
      Polynomial(x - (rounded - rounder),
                 std::array{0.00132647715F, 0.00967152844F, 0.0555073378F, 0.240222418F, 0.693146977F, 1.0F});
  return hn::BitCast(kFloats,
                     hn::BitCast(kInts, power) + hn::ShiftLeft<kMantissaBits>(hn::BitCast(kInts, rounded)));
}

HWY_INLINE Floats Log2OfRatio(Floats a, Floats b) {
  const auto half = hn::Set(kInts, 1 << (kMantissaBits - 1));
  const auto exponent = hn::ShiftRight<kMantissaBits>(hn::BitCast(kInts, a) - hn::BitCast(kInts, b) + half);
  const Floats near_b = hn::BitCast(kFloats, hn::BitCast(kInts, a) - hn::ShiftLeft<kMantissaBits>(exponent));
  const Floats z = (near_b - b) / (near_b + b);
  return hn::MulAdd(z, Polynomial(z * z, std::array{0.608764045F, 0.961120059F, 2.88539367F}),
                    hn::ConvertTo(kFloats, exponent));
}

// amount * N(d), given density = amount * exp(-d^2 / 2).
HWY_INLINE Floats ShareOf(Floats amount, Floats d, Floats density) {
  const Floats k = All(1) / hn::MulAdd(All(kTailScale), hn::Abs(d), All(1));
  const Floats tail = density * k * Polynomial(k, kTailPolynomial);
  return hn::IfThenElse(d > All(0), amount - tail, tail);
}

struct Terms {
  Floats spot, present_strike, d1, d2;
};

HWY_INLINE Terms TermsAt(const Options& options, std::size_t i) {
  const Floats spot = hn::Load(kFloats, &options.spots[i]);
  const Floats strike = hn::Load(kFloats, &options.strikes[i]);
  const Floats years = hn::Load(kFloats, &options.years[i]);
  const Floats spread = All(kVolatility) * hn::Sqrt(years);
  const Floats d1 =
      hn::MulAdd(All(std::numbers::ln2_v<float>), Log2OfRatio(spot, strike), All(kDrift) * years) / spread;
  return {spot, strike * PowerOfTwo(All(-kRate * kLog2E) * years), d1, d1 - spread};
}

HWY_INLINE Prices<Floats> PricesOf(const Terms& terms) {
  const Floats density = terms.spot * PowerOfTwo(All(-0.5F * kLog2E) * terms.d1 * terms.d1);  // of both terms
  const Floats call =
      ShareOf(terms.spot, terms.d1, density) - ShareOf(terms.present_strike, terms.d2, density);
  return {.call = call, .put = call - terms.spot + terms.present_strike};
}

// Prices one whole line or more. The start of each vector overlaps the end of the last, to hide their
// latency. A line is stored in one go, since streaming stores that leave it half written are slow.
void PriceVectors(Options options, std::size_t begin, std::size_t end, Stores stores) {
  constexpr std::size_t kVectors = 16 / kLanes;
  Terms terms = TermsAt(options, begin);
  for (std::size_t line = begin; line < end; line += kVectors * kLanes) {
    std::array<Prices<Floats>, kVectors> prices;
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < kVectors; ++k) {
      const Terms next = TermsAt(options, std::min<std::size_t>(line + (k + 1) * kLanes, end - kLanes));
      prices[k] = PricesOf(terms);
      terms = next;
    }
    for (std::size_t k = 0; k < kVectors; ++k)
      Store(prices[k].call, &options.calls[line + k * kLanes], stores);
    for (std::size_t k = 0; k < kVectors; ++k) Store(prices[k].put, &options.puts[line + k * kLanes], stores);
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace clgauge::reference::black_scholes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::black_scholes {
namespace {

template <typename Real, typename Distribution>
Prices<Real> Price(Real spot, Real strike, Real years, Distribution normal_cdf) {
  const Real volatility = kVolatility;
  const Real spread = volatility * std::sqrt(years);
  const Real d1 = (std::log(spot / strike) + (kRate + volatility * volatility / 2) * years) / spread;
  const Real present_strike = strike * std::exp(-kRate * years);
  const Real cdf1 = normal_cdf(d1);
  const Real cdf2 = normal_cdf(d1 - spread);
  return {.call = spot * cdf1 - present_strike * cdf2,
          .put = present_strike * (1 - cdf2) - spot * (1 - cdf1)};
}

float PolynomialCdf(float d) {
  const float k = 1 / (1 + kTailScale * std::abs(d));
  float factor = 0;
  for (const float coefficient : kTailPolynomial) factor = (factor + coefficient) * k;
  const float tail = std::exp(-0.5F * d * d) * factor;
  return d > 0 ? 1 - tail : tail;
}

void PriceEachFrom(std::size_t begin, const Options& options) {
  for (std::size_t i = begin; i < options.spots.size(); ++i) {
    const auto [call, put] = Price(options.spots[i], options.strikes[i], options.years[i], PolynomialCdf);
    options.calls[i] = call;
    options.puts[i] = put;
  }
}

}  // namespace

HWY_EXPORT(PriceVectors);

Prices<double> Oracle(double spot, double strike, double years) {
  return Price(spot, strike, years, [](double d) { return std::erfc(-d / std::numbers::sqrt2) / 2; });
}

// A price is the difference of a share of the spot and a share of the strike. Each share has the polynomial's
// error, and that of some eight steps in floats, of which OpenCL's exp alone may be 3 units in the last
// place.
double Tolerance(double spot, double strike) {
  return (spot + strike) * (kTailError + 8 * std::numeric_limits<float>::epsilon());
}

void Serial(const Options& options) { PriceEachFrom(0, options); }

void Tbb(const Options& options, Stores stores) {
  constexpr std::size_t kLine = 16;
  constexpr std::size_t kGrain = 4096;  // a few microseconds: any less is not worth waking a thread for
  const std::size_t whole_lines = options.spots.size() / kLine * kLine;
  ForEvenShares(whole_lines, kGrain, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(PriceVectors)(options, begin, end, stores);
  });
  PriceEachFrom(whole_lines, options);
}

}  // namespace clgauge::reference::black_scholes
#endif
